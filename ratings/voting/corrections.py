"""An owner's changes to whose votes count, and how much. Each can be reversed."""

from django.db.models import Q

from ratings.jobs.progress import Progress, no_progress
from ratings.models import Contest, ContestCounters
from ratings.models.database import id_list
from ratings.voting.counting import EXCLUDED, void_voters
from ratings.voting.replay import recompute
from ratings.voting.staging import staged_change


def set_k(contest: Contest, fixed_k: float | None, progress: Progress = no_progress) -> None:
    with staged_change(contest, progress) as change:
        recompute(change, fixed_k=fixed_k, void=void_voters(), publish=lambda _: None)


def set_excluded(
    contest: Contest, voter_ids: list[int], excluded: bool, progress: Progress = no_progress
) -> None:
    named = Q(pk__in=id_list(voter_ids))
    chosen = named | Q(key__in=contest.voters.filter(named, key__isnull=False).values("key"))
    imported = contest.voters.filter(named, imported=True).exclude(name="")
    chosen |= Q(imported=True, name__in=imported.values("name"))
    void = void_voters(excluded=EXCLUDED | chosen if excluded else EXCLUDED & ~chosen)

    def publish(counters: ContestCounters) -> None:
        contest.voters.filter(chosen).update(excluded=excluded)

    with staged_change(contest, progress) as change:
        recompute(change, fixed_k=contest.counters.fixed_k, void=void, publish=publish)
