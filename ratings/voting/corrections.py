"""An owner's changes to which votes count, and how. Each can be reversed, and says what it did."""

from django.db.models import Q

from ratings.jobs.progress import Progress, no_progress
from ratings.models import Contest, ContestCounters
from ratings.models.database import id_list
from ratings.models.votes import CLEARED, EXCLUDED, STAGED, VOID
from ratings.voting.replay import recompute
from ratings.voting.staging import staged_change

_DONE = "The ratings are up to date."


def set_k(contest: Contest, fixed_k: float | None, progress: Progress = no_progress) -> str:
    with staged_change(contest, progress) as change:
        recompute(change, fixed_k=fixed_k, void=VOID)
    return _DONE


def set_excluded(
    contest: Contest, voter_ids: list[int], excluded: bool, progress: Progress = no_progress
) -> str:
    named = Q(pk__in=id_list(voter_ids))
    chosen = named | Q(key__in=contest.voters.filter(named, key__isnull=False).values("key"))
    void = CLEARED | STAGED | (EXCLUDED | chosen if excluded else EXCLUDED & ~chosen)

    def publish(counters: ContestCounters) -> None:
        contest.voters.filter(chosen).update(excluded=excluded)

    with staged_change(contest, progress) as change:
        recompute(change, fixed_k=contest.counters.fixed_k, void=void, publish=publish)
    return _DONE
