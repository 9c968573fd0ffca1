"""Setting test votes aside, and bringing them back.

A clearing takes whole voters, so quotas and judged pairs go and come back with their votes. A
person has one row that is not cleared, so only one set of their votes counts at a time.
"""

from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.utils import timezone

from ratings.errors import Refusal
from ratings.models import Clearing, Contest, Ledger, Vote, Voter
from ratings.models.votes import CLEARED, EXCLUDED, STAGED, VOID
from ratings.voting.claims import Progress, claimed, quietly
from ratings.voting.replay import recompute
from ratings.wording import counted

_HAS_ANSWERED = Q(answered_at__gt=0)


def clear(contest: Contest, last_vote: int, progress: Progress = quietly) -> str:
    """Set aside those who had voted on the site by `last_vote`. They then start afresh."""
    answers = Vote.objects.filter(voter=OuterRef("pk"), ballot__isnull=False, pk__lte=last_vote)
    testers = ~CLEARED & _HAS_ANSWERED & Q(Exists(answers))
    made: list[Clearing] = []

    def publish(ledger: Ledger) -> None:
        made.append(_set_aside(contest, testers, ledger.onlookers))
        ledger.onlookers = 0
        guests = made[0].voters.filter(invited=True).values("key", "name", "revoked", "excluded")
        Voter.objects.bulk_create(Voter(contest=contest, invited=True, **row) for row in guests)

    with claimed(contest, progress) as claim:
        if not contest.voters.filter(testers).exists():
            return "There were no votes to clear."
        recompute(claim, fixed_k=contest.ledger.fixed_k, void=VOID | testers, publish=publish)
    return f"Set aside {_described(made[0])}. {_now_counting(contest)}"


def bring_back(contest: Contest, clearing_id: int, progress: Progress = quietly) -> str:
    """Reverse one clearing. What its voters have cast since is set aside as a new one."""
    voters, returning = contest.voters, Q(clearing=clearing_id)
    since = ~CLEARED & Q(key__in=voters.filter(returning).values("key"))
    excluded_since = returning & Q(key__in=voters.filter(~CLEARED & EXCLUDED).values("key"))
    void = (CLEARED & ~returning) | EXCLUDED | STAGED | since | excluded_since
    made: list[Clearing] = []

    def publish(ledger: Ledger) -> None:
        voters.filter(excluded_since).update(excluded=True)
        voters.filter(since & ~_HAS_ANSWERED).delete()
        if voters.filter(since).exists():
            made.append(_set_aside(contest, since))
        _tally(clearing)
        voters.filter(returning).update(clearing=None)
        ledger.onlookers += clearing.onlookers
        clearing.delete()

    with claimed(contest, progress) as claim:
        if (found := contest.clearings.filter(pk=clearing_id).first()) is None:
            raise Refusal("Those votes have been brought back already.")
        clearing = found
        recompute(claim, fixed_k=contest.ledger.fixed_k, void=void, publish=publish)
    outcome = [f"Brought back {_described(clearing)}."]
    if made:
        outcome.append(
            "Nobody counts twice, so what the same people cast meanwhile is set aside: "
            f"{_described(made[0])}."
        )
    return " ".join([*outcome, _now_counting(contest)])


def _described(clearing: Clearing) -> str:
    return f"{counted(clearing.votes, 'vote')} of {counted(clearing.people, 'voter')}"


def _set_aside(contest: Contest, which: Q, onlookers: int = 0) -> Clearing:
    clearing = contest.clearings.create(created=timezone.now(), onlookers=onlookers)
    contest.voters.filter(which).update(clearing=clearing)
    _tally(clearing)
    clearing.save()
    return clearing


def _tally(clearing: Clearing) -> None:
    totals = clearing.voters.aggregate(
        people=Count("pk"), counted=Sum("votes", filter=~EXCLUDED, default=0)
    )
    clearing.people, clearing.votes = totals["people"], totals["counted"]


def _now_counting(contest: Contest) -> str:
    return f"The ratings now rest on {counted(contest.ledger.votes, 'vote')}."
