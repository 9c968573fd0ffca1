"""Setting test votes aside, and bringing them back.

A clearing takes whole voters, so quotas and judged pairs go and come back with their votes. A
person has one row that is not cleared, so only one set of their votes counts at a time.
"""

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from ratings.errors import Refusal
from ratings.jobs.progress import Progress, no_progress
from ratings.models import Clearing, Contest, ContestCounters, Vote, Voter
from ratings.models.votes import CLEARED, EXCLUDED, HAS_ANSWERED, STAGED, VOID
from ratings.voting.replay import recompute
from ratings.voting.staging import staged_change
from ratings.wording import counted


def clear(contest: Contest, last_vote: int, progress: Progress = no_progress) -> str:
    """Set aside those who had voted on the site by `last_vote`. They then start afresh."""
    answers = Vote.objects.filter(voter=OuterRef("pk"), ballot__isnull=False, pk__lte=last_vote)
    testers = ~CLEARED & HAS_ANSWERED & Q(Exists(answers))
    # A row that nobody has answered with says no more than the count of onlookers does.
    idle = contest.voters.filter(~HAS_ANSWERED, invited=False, imported=False)
    outcome = []

    def publish(counters: ContestCounters) -> None:
        clearing = _set_aside(contest, testers, counters.onlookers + idle_count)
        counters.onlookers = 0
        invitees = clearing.voters.filter(invited=True).values("key", "name", "revoked", "excluded")
        Voter.objects.bulk_create(Voter(contest=contest, invited=True, **row) for row in invitees)
        outcome.append(f"Set aside {clearing.contents()}.")

    with staged_change(contest, progress) as change:
        if contest.voters.filter(testers).exists():
            idle_count = idle.count()
            change.delete(idle)
            recompute(
                change, fixed_k=contest.counters.fixed_k, void=VOID | testers, publish=publish
            )
        else:
            outcome.append("That page showed no votes to clear.")
    return " ".join([*outcome, _now_counting(contest)])


def bring_back(contest: Contest, clearing_id: int, progress: Progress = no_progress) -> str:
    """Reverse one clearing. What its voters have cast since is set aside as a new one."""
    voters, returning = contest.voters, Q(clearing=clearing_id)
    since = ~CLEARED & Q(key__in=voters.filter(returning, key__isnull=False).values("key"))
    void = (CLEARED & ~returning) | EXCLUDED | STAGED | since
    outcome = []

    def publish(counters: ContestCounters) -> None:
        clearing = contest.clearings.get(pk=clearing_id)
        outcome.append(f"Brought back {clearing.contents()}.")
        voters.filter(since & ~HAS_ANSWERED).delete()
        if voters.filter(since).exists():
            outcome.append(
                "Nobody counts twice, so what the same people cast meanwhile is set aside: "
                f"{_set_aside(contest, since).contents()}."
            )
        voters.filter(returning).update(clearing=None)
        counters.onlookers += clearing.onlookers
        clearing.delete()

    with staged_change(contest, progress) as change:
        if not contest.clearings.filter(pk=clearing_id).exists():
            raise Refusal("Those votes have been brought back already.")
        recompute(change, fixed_k=contest.counters.fixed_k, void=void, publish=publish)
    return " ".join([*outcome, _now_counting(contest)])


def _set_aside(contest: Contest, which: Q, onlookers: int = 0) -> Clearing:
    clearing = contest.clearings.create(created=timezone.now(), onlookers=onlookers)
    contest.voters.filter(which).update(clearing=clearing)
    return clearing


def _now_counting(contest: Contest) -> str:
    return f"The ratings now rest on {counted(contest.counters.votes, 'vote')}."
