"""Setting test votes aside, and bringing them back.

A clearing takes whole voters, so quotas and judged pairs go and come back with their votes. A
person has one row that is not cleared, so only one set of their votes counts at a time.
"""

from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.utils import timezone

from ratings.errors import Refusal
from ratings.jobs.progress import Progress, no_progress
from ratings.models import Clearing, Contest, ContestCounters, Vote, Voter
from ratings.voting.counting import CLEARED, EXCLUDED, HAS_ANSWERED, void_voters
from ratings.voting.replay import recompute
from ratings.voting.staging import staged_change


class Contents(NamedTuple):
    voters: int
    votes: int
    excluded_votes: int


def contents_of(clearing: Clearing) -> Contents:
    totals = clearing.voters.aggregate(
        people=Count("pk"),
        cast=Sum("votes", default=0),
        void=Sum("votes", filter=EXCLUDED, default=0),
    )
    return Contents(voters=totals["people"], votes=totals["cast"], excluded_votes=totals["void"])


def clear(contest: Contest, last_vote: int, progress: Progress = no_progress) -> Contents | None:
    """Set aside those who had voted on the site by `last_vote`, if any. They then start afresh."""
    answers = Vote.objects.filter(voter=OuterRef("pk"), ballot__isnull=False, pk__lte=last_vote)
    testers = ~CLEARED & HAS_ANSWERED & Q(Exists(answers))
    # A row that nobody has answered with says no more than the count of onlookers does.
    idle = contest.voters.filter(~HAS_ANSWERED, invited=False, imported=False)

    def publish(counters: ContestCounters) -> Contents:
        clearing = _set_aside(contest, testers, counters.onlookers + idle_count)
        counters.onlookers = 0
        invitees = clearing.voters.filter(invited=True).values("key", "name", "revoked", "excluded")
        Voter.objects.bulk_create(Voter(contest=contest, invited=True, **row) for row in invitees)
        return contents_of(clearing)

    with staged_change(contest, progress) as change:
        if not contest.voters.filter(testers).exists():
            return None
        idle_count = idle.count()
        change.delete(idle)
        void = void_voters(cleared=CLEARED | testers)
        return recompute(change, fixed_k=contest.counters.fixed_k, void=void, publish=publish)


def bring_back(
    contest: Contest, clearing_id: int, progress: Progress = no_progress
) -> tuple[Contents, Contents | None]:
    """Reverse one clearing. What its voters have cast since is set aside as a new one.

    Returns what came back, and what was set aside.
    """
    voters, returning = contest.voters, Q(clearing=clearing_id)
    since = ~CLEARED & Q(key__in=voters.filter(returning, key__isnull=False).values("key"))

    def publish(counters: ContestCounters) -> tuple[Contents, Contents | None]:
        clearing = contest.clearings.get(pk=clearing_id)
        returned = contents_of(clearing)
        voters.filter(since & ~HAS_ANSWERED).delete()
        replaced = _set_aside(contest, since) if voters.filter(since).exists() else None
        voters.filter(returning).update(clearing=None)
        counters.onlookers += clearing.onlookers
        clearing.delete()
        return returned, contents_of(replaced) if replaced else None

    with staged_change(contest, progress) as change:
        if not contest.clearings.filter(pk=clearing_id).exists():
            raise Refusal("Those votes have been brought back already.")
        void = void_voters(cleared=(CLEARED & ~returning) | since)
        return recompute(change, fixed_k=contest.counters.fixed_k, void=void, publish=publish)


def _set_aside(contest: Contest, which: Q, onlookers: int = 0) -> Clearing:
    clearing = contest.clearings.create(created=timezone.now(), onlookers=onlookers)
    contest.voters.filter(which).update(clearing=clearing)
    return clearing
