"""Lets one long change at a time work on a contest, in short steps, while people vote."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import Error, transaction
from django.db.models import Max, QuerySet, Sum

from ratings.errors import Refusal
from ratings.jobs.progress import Progress, no_progress
from ratings.models import Contest, ContestCounters, MatchHistory, Rating, Status
from ratings.models.database import locked
from ratings.storage import space

_ABANDONED_SECONDS = 600.0
"""Much longer, because tidying up is no reason to overtake a process that is only slow."""
_ENDED, _GAVE_UP = 0, 1
"""For `lease_renewed_at`. The second is so long ago that its leftovers are due at once."""

_DELETE_BATCH = 2000
_LONGEST_REST = 0.5


class LeaseLost(Refusal):
    def __init__(self) -> None:
        super().__init__("Another import or recompute took over. Nothing changed: try again.")


class Throttle:
    """Makes long work rest, but only while people are voting somewhere on the site."""

    def __init__(self) -> None:
        self._activity, self._rested = _activity(), time.monotonic()

    def rest(self, locked_for: float = 0, own_changes: int = 0) -> None:
        """In proportion to the work since the last rest, and more so if it held the write lock."""
        worked = time.monotonic() - self._rested
        before, self._activity = self._activity, _activity()
        if self._activity != before + own_changes:
            time.sleep(min(2 * worked + 3 * locked_for, _LONGEST_REST))
        self._rested = time.monotonic()


class StagedChange:
    def __init__(self, contest: Contest, generation: int, progress: Progress) -> None:
        self.contest = contest
        self.generation = generation
        """The generation of ratings that this claim may write."""
        self.progress = progress
        self._throttle = Throttle()

    @contextmanager
    def step(self) -> Iterator[ContestCounters]:
        """One short transaction."""
        with locked(self.contest) as counters:
            started, version = time.monotonic(), counters.version
            if counters.lease_number != self.generation:
                raise LeaseLost
            yield counters
            counters.lease_renewed_at = time.time()
        self._throttle.rest(time.monotonic() - started, counters.version - version)

    def adding(self) -> AbstractContextManager[ContestCounters]:
        """A step that adds many rows."""
        if not space.make_room_for_rows():
            raise space.DiskNearlyFull
        return self.step()

    def renew(self) -> None:
        """For long stretches of work that write nothing."""
        if time.time() - self.contest.counters.lease_renewed_at > settings.LEASE_SECONDS / 5:
            with self.step():
                pass
        else:
            self._throttle.rest()

    def delete(self, rows: QuerySet[Any], key: str = "pk") -> None:
        """Delete rows a range of `key` at a time."""
        keys = rows.order_by(key).values_list(key, flat=True)
        while batch := list(keys[:_DELETE_BATCH]):
            space.make_room_for_rows()
            with self.step():
                rows.filter(**{f"{key}__range": (batch[0], batch[-1])}).delete()
            keys = (
                rows.order_by(key).values_list(key, flat=True).filter(**{f"{key}__gt": batch[-1]})
            )

    def discard_unused_ratings(self) -> None:
        for model in (Rating, MatchHistory):
            ratings = model.objects.filter(contest=self.contest)
            # Never a later one: that would be the work of a claim that has overtaken this one.
            unused = ratings.filter(generation__lte=self.generation).exclude(
                generation=self.contest.counters.generation
            )
            for generation in unused.values_list("generation", flat=True).distinct():
                self.delete(ratings.filter(generation=generation), key="number")

    def discard_remaining_pairs(self) -> None:
        """Remove what an import or recompute wrote but never published."""
        contest = self.contest
        # Also brings the counters up to date, whatever the failure left in memory.
        with self.step():
            pass
        if (voters := contest.voters.filter(staged=True)).exists():
            self.delete(contest.votes.filter(voter__staged=True))
            self.delete(voters)
        self.discard_unused_ratings()
        if (items := contest.items.filter(status=Status.STAGED)).exists():
            self.delete(items, key="number")
            with self.step() as counters:
                counters.last_item = contest.items.aggregate(last=Max("number"))["last"] or 0


def _activity() -> int:
    """A number that changes with every vote on the site."""
    return int(ContestCounters.objects.aggregate(total=Sum("version"))["total"] or 0)


@contextmanager
def staged_change(contest: Contest, progress: Progress = no_progress) -> Iterator[StagedChange]:
    """Work that fails has its leftovers removed at once, or else by the next claim."""
    while (earlier := _try_to_claim(contest)) is None:
        progress("Waiting for another import or recompute", 0, None)
        time.sleep(0.25)
    change, ending = StagedChange(contest, contest.counters.lease_number, progress), _GAVE_UP
    try:
        if earlier != _ENDED:
            change.discard_remaining_pairs()
        yield change
        ending = _ENDED
    except Exception:
        with suppress(Error, Refusal):
            change.discard_remaining_pairs()
            ending = _ENDED
        raise
    finally:
        # If the database is what failed, the claim lapses by itself.
        with suppress(Error), transaction.atomic():
            ours = ContestCounters.objects.filter(pk=contest.pk, lease_number=change.generation)
            ours.update(lease_renewed_at=ending)


def _try_to_claim(contest: Contest) -> float | None:
    """Returns when the claim before was last renewed, or None if that one still holds."""
    with locked(contest) as counters:
        renewed = counters.lease_renewed_at
        if abs(time.time() - renewed) < settings.LEASE_SECONDS:
            return None
        counters.lease_number += 1
        counters.lease_renewed_at = time.time()
        return renewed


def discard_abandoned() -> None:
    """Remove the leftovers of work that was killed, without waiting for its contest's next."""
    long_ago = (_GAVE_UP, time.time() - _ABANDONED_SECONDS)
    for contest in Contest.objects.filter(counters__lease_renewed_at__range=long_ago):
        with staged_change(contest):
            pass
