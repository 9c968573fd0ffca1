"""Results that need the whole log: made on the spot for a small contest, else by the worker."""

import pickle
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.db import OperationalError
from django.utils.module_loading import import_string

from ratings.jobs import queue
from ratings.models import CachedResult, Contest, ContestCounters, Vote
from ratings.models.database import locked
from ratings.request_slots import release_slot

KINDS = {
    "standings": "ratings.results.standings.compute",
    "audit": "ratings.results.audit.compute",
    "formulas": "ratings.results.formulas.compute",
}
"""By name, since they import NumPy, which start-up and voting do without."""

_SMALL_ITEMS = 500
_SMALL_VOTES = 10_000
_SHORTEST_LIFE = 1.0
_LIFE_PER_SECOND_SPENT = 8
"""Keeps the share of a core that goes on one report bounded, however fast the votes come."""
_MOST_HELD = 50


@dataclass(frozen=True)
class Snapshot:
    value: Any
    votes: int
    """How many counted votes it reaches to."""
    version: int
    items_stamp: int
    refresh_after: float

    def is_current(self, counters: ContestCounters) -> bool:
        return (self.version, self.items_stamp) == (counters.version, counters.items_stamp)


_held: dict[tuple[int, str], Snapshot] = {}
_computing = threading.RLock()


def is_small(counters: ContestCounters) -> bool:
    if counters.last_item > _SMALL_ITEMS or counters.votes > _SMALL_VOTES:
        return False
    # Skips and void votes count for nothing, but they too must be read.
    return not Vote.objects.filter(contest=counters.pk).values("pk")[2 * _SMALL_VOTES :][:1]


def get(contest: Contest, kind: str, *, polling: bool = False) -> Snapshot | None:
    """The newest report, or None while a large contest's first is being made.

    A small contest's is always current, except that `polling` accepts one a moment old.
    """
    key, counters = (contest.pk, kind), contest.counters
    held = _held.get(key)
    if held and (held.is_current(counters) or (polling and time.time() < held.refresh_after)):
        return held
    if is_small(counters):
        with _computing:
            newest = _held.get(key)
            if newest and newest is not held and newest.version >= counters.version:
                return newest
            return _hold(key, _compute(contest, kind))

    stored = CachedResult.objects.filter(contest=contest, kind=kind, code=_code())
    newer = stored.filter(version__gt=held.version) if held else stored
    for pickled in newer.values_list("pickled", flat=True):
        held = _hold(key, pickle.loads(pickled))
    if held is None or (not held.is_current(counters) and time.time() >= held.refresh_after):
        # On a full disk nothing can be queued, and the report that we have must do.
        with suppress(OperationalError):
            queue.request(contest, kind)
    return held


def wait_for(contest: Contest, kind: str, seconds: float) -> Snapshot | None:
    """As `get`, but gives the worker some time to reach the present."""
    deadline = time.monotonic() + seconds
    while True:
        snapshot = get(contest, kind)
        if (
            snapshot and snapshot.version >= contest.counters.version
        ) or time.monotonic() > deadline:
            return snapshot
        with release_slot():
            time.sleep(0.1)


def refresh(contest: Contest, kind: str) -> None:
    if is_small(contest.counters):
        return
    snapshot = _compute(contest, kind)
    pickled = pickle.dumps(snapshot, pickle.HIGHEST_PROTOCOL)
    with locked(contest):
        CachedResult.objects.filter(contest=contest, kind=kind).delete()
        CachedResult.objects.bulk_create(
            [
                CachedResult(
                    contest=contest,
                    kind=kind,
                    code=_code(),
                    version=snapshot.version,
                    pickled=pickled,
                )
            ],
            ignore_conflicts=True,
        )


def _compute(contest: Contest, kind: str) -> Snapshot:
    compute = import_string(KINDS[kind])
    started = time.monotonic()
    # Read first, so that a report never claims to be newer than it is.
    contest = Contest.with_deleted.select_related("counters").get(pk=contest.pk)
    value = compute(contest)
    life = max(_SHORTEST_LIFE, _LIFE_PER_SECOND_SPENT * (time.monotonic() - started))
    counters = contest.counters
    return Snapshot(
        value, counters.votes, counters.version, counters.items_stamp, time.time() + life
    )


def _hold(key: tuple[int, str], snapshot: Snapshot) -> Snapshot:
    if len(_held) > _MOST_HELD:
        _held.clear()
    _held[key] = snapshot
    return snapshot


@cache
def _code() -> int:
    """A checksum of the code that makes reports, so that no release reads another's pickles."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("results/*.py"), *package.glob("maths/*.py")])
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))
