"""An owner's changes to which votes count, and how. Each can be reversed."""

from collections.abc import Callable
from functools import partial

from django.db.models import Q

from ratings.models import Contest, Ledger, Voter
from ratings.results.votes import void_voters
from ratings.voting.claims import Claim, Progress, claimed, quietly
from ratings.voting.replay import recompute


def set_k(contest: Contest, fixed_k: float | None, progress: Progress = quietly) -> None:
    with claimed(contest, progress) as claim:
        replay_with(claim, fixed_k)


def replay_with(claim: Claim, fixed_k: float | None) -> None:
    void = partial(void_voters, claim.contest)
    recompute(claim, fixed_k=fixed_k, void_voters=void, publish=lambda _: None)


def set_excluded(
    contest: Contest, voter_ids: list[int], excluded: bool, progress: Progress = quietly
) -> None:
    with claimed(contest, progress) as claim:
        set_flag(claim, Q(pk__in=voter_ids), "excluded", excluded, contest.ledger.fixed_k)


def clear_votes(contest: Contest, last_voter: int, progress: Progress = quietly) -> None:
    """Void the votes cast on the site by voters up to `last_voter`, who then start afresh."""
    testers = Q(pk__lte=last_voter, imported=False, cleared=False, last_serial__gt=0)

    def reseat(ledger: Ledger) -> None:
        leaving = contest.voters.filter(cleared=True, key__isnull=False)
        invitations = list(
            leaving.filter(invited=True).values("key", "name", "revoked", "excluded")
        )
        leaving.update(key=None)
        Voter.objects.bulk_create(
            Voter(contest=contest, invited=True, **invitation) for invitation in invitations
        )

    with claimed(contest, progress) as claim:
        # Fixed now, or someone who arrives meanwhile would be cleared but still counted.
        chosen = list(contest.voters.filter(testers).values_list("pk", flat=True))
        set_flag(claim, Q(pk__in=chosen), "cleared", True, contest.ledger.fixed_k, reseat)


def restore_cleared(contest: Contest, progress: Progress = quietly) -> None:
    """An invitation is one voter. So a guest who has voted afresh keeps the new votes instead."""
    guests = contest.voters.filter(invited=True)
    with claimed(contest, progress) as claim:
        seats = dict(guests.filter(key__isnull=False, votes=0).values_list("name", "pk"))
        earlier = guests.filter(cleared=True, votes__gt=0).order_by("pk")
        returning = {name: pk for name, pk in earlier.values_list("name", "pk") if name in seats}

        def reseat(ledger: Ledger) -> None:
            for name, pk in returning.items():
                seat = guests.filter(pk=seats[name])
                invitation = seat.values("key", "revoked").get()
                seat.update(key=None)
                guests.filter(pk=pk).update(**invitation)

        which = Q(cleared=True, invited=False) | Q(pk__in=returning.values())
        set_flag(claim, which, "cleared", False, contest.ledger.fixed_k, reseat)


def set_flag(
    claim: Claim,
    which: Q,
    flag: str,
    value: bool,
    fixed_k: float | None,
    also: Callable[[Ledger], None] = lambda _: None,
) -> None:
    """Change one of `Voter.VOID_FLAGS` on some voters, together with the ratings that follow."""
    voters = claim.contest.voters
    void = Q(*[(other, True) for other in Voter.VOID_FLAGS if other != flag], _connector=Q.OR)
    void |= Q((flag, True)) | which if value else Q((flag, True)) & ~which

    def publish(ledger: Ledger) -> None:
        voters.filter(which).update(**{flag: value})
        also(ledger)

    recompute(
        claim,
        fixed_k=fixed_k,
        void_voters=lambda: set(voters.filter(void).values_list("pk", flat=True)),
        publish=publish,
    )
