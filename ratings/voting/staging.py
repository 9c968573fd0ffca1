"""Long changes to a contest: written unseen in short steps, while people vote, then published."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from django.db import Error
from django.db.models import F, Max, QuerySet

from ratings.errors import Refusal
from ratings.jobs import lease
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.jobs.throttle import Throttle
from ratings.models import Contest, ContestCounters, MatchHistory, Rating, SortingStep, Status
from ratings.models.database import id_list, locked, rows_of
from ratings.storage import space
from ratings.voting.counting import STAGED

_ABANDONED_SECONDS = 600.0
"""Much longer than a lease, since tidying up is no reason to stop a process that is only slow."""
_CLEAN, _FAILED = 0, 1
"""What a released lease is marked with. Any mark but the first means that rows were left behind."""

_DELETE_BATCH = 2000


class StagedChange:
    def __init__(self, contest: Contest, held: lease.Lease, progress: Progress) -> None:
        self.contest = contest
        self.generation = held.number
        """The generation of ratings that this change may write."""
        self.progress = progress
        self._lease = held
        self._throttle = Throttle()

    @contextmanager
    def step(self) -> Iterator[ContestCounters]:
        """One short transaction."""
        with locked(self.contest) as counters:
            started, version = time.monotonic(), counters.version
            self._lease.renew()
            yield counters
            # Again, or a slow step would commit with its lease already lapsed.
            self._lease.renew()
        self._throttle.rest(time.monotonic() - started, counters.version - version)

    def adding(self) -> AbstractContextManager[ContestCounters]:
        """A step that adds many rows."""
        if not space.make_room_for_rows():
            raise space.DiskNearlyFull
        return self.step()

    def keep_alive(self, activity: Activity, done: int, total: int | None) -> None:
        """The `Progress` for long stretches of work that write nothing."""
        if self._lease.needs_renewing:
            self._lease.renew()
        self._throttle.rest()
        self.progress(activity, done, total)

    def delete(self, rows: QuerySet[Any], key: str = "pk") -> None:
        """Delete rows a range of `key` at a time."""
        remaining = keys = rows.order_by(key).values_list(key, flat=True)
        while batch := list(remaining[:_DELETE_BATCH]):
            space.make_room_for_rows()
            with self.step():
                rows.filter(**{f"{key}__range": (batch[0], batch[-1])}).delete()
            remaining = keys.filter(**{f"{key}__gt": batch[-1]})

    def discard_ratings(self, *, keep: int | None) -> None:
        """All generations but `keep`."""
        for model in (Rating, MatchHistory):
            # Never a later one: that would be the work of a change that has taken over from this.
            rows = model.objects.filter(contest=self.contest, generation__lte=self.generation)
            for generation in set(rows.values_list("generation", flat=True).distinct()) - {keep}:
                self.delete(rows.filter(generation=generation), key="competitor")

    def discard_votes(self) -> None:
        """For a contest that is being erased."""
        self.delete(self.contest.votes.all())
        self.delete(SortingStep.objects.filter(contest=self.contest))
        self.delete(self.contest.voters.all())
        self.discard_ratings(keep=None)

    def discard_unpublished(self) -> None:
        contest = self.contest
        with self.step() as counters:
            published = counters.generation
        if (voters := contest.voters.filter(STAGED)).exists():
            self.delete(contest.votes.filter(voter__staged=True))
            # Before the voters, so that a kill in between leaves a reason to look again.
            named = contest.votes.filter(group__isnull=False).values("group")
            held = contest.items.filter(group__isnull=False).values("group")
            used = {number for (number,) in rows_of(named.union(held))}
            self.delete(
                contest.groups.filter(prompt="", file=None).exclude(number__in=id_list(used))
            )
            self.delete(voters)
        self.discard_ratings(keep=published)
        if (items := contest.items.filter(status=Status.STAGED)).exists():
            self.delete(items, key="number")
            with self.step() as counters:
                counters.last_item = contest.items.aggregate(last=Max("number"))["last"] or 0
        if (systems := contest.systems.filter(status=Status.STAGED)).exists():
            with self.step() as counters:
                systems.delete()
                counters.last_system = contest.systems.aggregate(last=Max("number"))["last"] or 0
                if not counters.last_system:
                    contest.items.update(competitor=F("number"))
                counters.note_changed_items()


@contextmanager
def staged_change(contest: Contest, progress: Progress = no_progress) -> Iterator[StagedChange]:
    """One at a time in a contest. What a failed one wrote is removed at once, or by the next."""
    while True:
        with locked(contest) as earlier:
            held = lease.acquire(earlier)
        if held:
            break
        progress(Activity.WAITING, 0, None)
        time.sleep(0.25)
    change, mark = StagedChange(contest, held, progress), _FAILED
    try:
        if earlier.lease_renewed_at != _CLEAN:
            change.discard_unpublished()
        yield change
        mark = _CLEAN
    except Exception:
        with suppress(Error, Refusal):
            change.discard_unpublished()
            mark = _CLEAN
        raise
    finally:
        # If the database is what failed, the lease lapses by itself.
        with suppress(Error):
            held.release(mark)


def discard_abandoned() -> None:
    """Remove what killed changes wrote, without waiting for their contests' next."""
    long_ago = (_FAILED, time.time() - _ABANDONED_SECONDS)
    for contest in Contest.objects.filter(counters__lease_renewed_at__range=long_ago):
        with staged_change(contest):
            pass
