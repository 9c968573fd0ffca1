"""Lets one long change at a time work on a contest, in short steps, while people vote."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import Error
from django.db.models import QuerySet, Sum

from ratings.models import Contest, Ledger
from ratings.models.database import locked

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and of how much, if that is known."""

LAPSE_SECONDS = 10.0
"""A claim that has not been renewed for this long belongs to a dead process."""

_DELETE_BATCH = 2000
_LONGEST_REST = 0.5


def quietly(doing: str, done: int, total: int | None) -> None:
    """The `Progress` that tells nobody."""


class Overtaken(Exception):
    def __init__(self) -> None:
        super().__init__("Another import or recompute took over. Nothing changed: try again.")


class Pace:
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


class Claim:
    def __init__(self, contest: Contest, generation: int, progress: Progress) -> None:
        self.contest = contest
        self.generation = generation
        """The generation of ratings that this claim may write."""
        self.progress = progress
        self._pace = Pace()

    @contextmanager
    def step(self) -> Iterator[Ledger]:
        """One short transaction."""
        with locked(self.contest) as ledger:
            started, version = time.monotonic(), ledger.version
            if ledger.claim != self.generation:
                raise Overtaken
            yield ledger
            ledger.claim_renewed = time.time()
        self._pace.rest(time.monotonic() - started, ledger.version - version)

    def renew(self) -> None:
        """For long stretches of work that write nothing."""
        if time.time() - self.contest.ledger.claim_renewed > LAPSE_SECONDS / 5:
            with self.step():
                pass
        else:
            self._pace.rest()

    def delete(self, rows: QuerySet[Any], key: str = "pk") -> None:
        """Delete rows a range of `key` at a time."""
        keys = rows.order_by(key).values_list(key, flat=True)
        while batch := list(keys[:_DELETE_BATCH]):
            with self.step():
                rows.filter(**{f"{key}__range": (batch[0], batch[-1])}).delete()
            keys = (
                rows.order_by(key).values_list(key, flat=True).filter(**{f"{key}__gt": batch[-1]})
            )


def _activity() -> int:
    """A number that changes with every vote on the site."""
    return int(Ledger.objects.aggregate(total=Sum("version"))["total"] or 0)


@contextmanager
def claimed(contest: Contest, progress: Progress = quietly) -> Iterator[Claim]:
    while not (generation := _try_to_claim(contest)):
        progress("Waiting for another import or recompute", 0, None)
        time.sleep(0.25)
    try:
        yield Claim(contest, generation, progress)
    finally:
        # If the database is what failed, the claim lapses by itself.
        with suppress(Error, Ledger.DoesNotExist), locked(contest) as ledger:
            if ledger.claim == generation:
                ledger.claim_renewed = 0


def _try_to_claim(contest: Contest) -> int | None:
    with locked(contest) as ledger:
        if abs(time.time() - ledger.claim_renewed) < LAPSE_SECONDS:
            return None
        ledger.claim += 1
        ledger.claim_renewed = time.time()
        return ledger.claim
