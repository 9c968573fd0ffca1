"""Results that need the whole log: made on the spot for a small contest, else by the worker.

The worker's reach the web processes through the database, as MessagePack with arrays in NumPy's
own `.npy` form.
"""

import io
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np
from django.db import OperationalError

from ratings.jobs import queue
from ratings.models import CachedResult, Contest, ContestCounters, Job, Vote
from ratings.models.database import locked
from ratings.request_slots import release_slot

T = TypeVar("T")

FORMAT = 3
"""Raise it when a result's fields or their meaning change. Other formats are computed again."""

_SMALL_ITEMS = 500
_SMALL_VOTES = 10_000
_SHORTEST_LIFE = 1.0
_LIFE_PER_SECOND_SPENT = 8
"""Keeps the share of a core that goes on one result bounded, however fast the votes come."""
_MOST_HELD = 50


@dataclass(frozen=True)
class Snapshot(Generic[T]):
    value: T
    votes: int
    """How many counted votes it reaches to."""
    version: int
    items_stamp: int
    refresh_after: float

    def is_current(self, counters: ContestCounters) -> bool:
        return (self.version, self.items_stamp) == (counters.version, counters.items_stamp)


_held: dict[tuple[int, str], Snapshot[Any]] = {}
"""By contest id and kind."""
_computing = threading.RLock()


def is_small(counters: ContestCounters) -> bool:
    if counters.last_competitor > _SMALL_ITEMS or counters.votes > _SMALL_VOTES:
        return False
    # Skips and void votes count for nothing, but they too must be read.
    return not Vote.objects.filter(contest=counters.pk).values("pk")[2 * _SMALL_VOTES :][:1]


@dataclass(frozen=True)
class Cached(Generic[T]):
    kind: Job.Kind
    shape: type[Snapshot[T]]
    compute: Callable[[Contest], T]

    def get(self, contest: Contest, *, polling: bool = False) -> Snapshot[T] | None:
        """The newest result, or None while a large contest's first is being made.

        A small contest's is always current, except that `polling` accepts one a moment old.
        """
        key, counters = (contest.pk, self.kind), contest.counters
        held = _held.get(key)
        if held and (held.is_current(counters) or (polling and time.time() < held.refresh_after)):
            return held
        if is_small(counters):
            with _computing:
                newest = _held.get(key)
                if newest and newest is not held and newest.version >= counters.version:
                    return newest
                return _hold(key, self._snapshot(contest))

        stored = CachedResult.objects.filter(contest=contest, kind=self.kind, format=FORMAT)
        newer = stored.filter(version__gt=held.version) if held else stored
        for data in newer.values_list("data", flat=True):
            held = _hold(key, msgspec.msgpack.decode(data, type=self.shape, dec_hook=_read_array))
        if held is None or (not held.is_current(counters) and time.time() >= held.refresh_after):
            # On a full disk nothing can be queued, and the result that we have must do.
            with suppress(OperationalError):
                queue.request(contest, self.kind)
        return held

    def wait_for(self, contest: Contest, seconds: float) -> Snapshot[T] | None:
        """As `get`, but gives the worker some time to reach the present."""
        deadline, version = time.monotonic() + seconds, contest.counters.version
        while True:
            snapshot = self.get(contest)
            if (snapshot and snapshot.version >= version) or time.monotonic() > deadline:
                return snapshot
            with release_slot():
                time.sleep(0.1)

    def refresh(self, contest: Contest) -> None:
        if is_small(contest.counters):
            return
        snapshot = self._snapshot(contest)
        data = msgspec.msgpack.encode(snapshot, enc_hook=_write_array)
        with locked(contest):
            CachedResult.objects.filter(contest=contest, kind=self.kind).delete()
            CachedResult.objects.create(
                contest=contest, kind=self.kind, format=FORMAT, version=snapshot.version, data=data
            )

    def _snapshot(self, contest: Contest) -> Snapshot[T]:
        started = time.monotonic()
        # Read first, so that a result never claims to be newer than it is.
        contest = Contest.with_deleted.select_related("counters").get(pk=contest.pk)
        value = self.compute(contest)
        life = max(_SHORTEST_LIFE, _LIFE_PER_SECOND_SPENT * (time.monotonic() - started))
        return Snapshot(
            value,
            votes=contest.counters.votes,
            version=contest.counters.version,
            items_stamp=contest.counters.items_stamp,
            refresh_after=time.time() + life,
        )


def _hold(key: tuple[int, str], snapshot: Snapshot[T]) -> Snapshot[T]:
    if len(_held) > _MOST_HELD:
        _held.clear()
    _held[key] = snapshot
    return snapshot


def _write_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    file = io.BytesIO()
    np.save(file, value, allow_pickle=False)
    return file.getvalue()


def _read_array(shape: type, data: bytes) -> Any:
    return np.load(io.BytesIO(data), allow_pickle=False)
