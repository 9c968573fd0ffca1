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
from ratings.models import Contest, Ledger, Report, Vote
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
class Dated:
    value: Any
    votes: int
    """How many counted votes it reaches to."""
    version: int
    items_stamp: int
    refresh_after: float

    def is_current(self, ledger: Ledger) -> bool:
        return (self.version, self.items_stamp) == (ledger.version, ledger.items_stamp)


_held: dict[tuple[int, str], Dated] = {}
_computing = threading.RLock()


def is_small(ledger: Ledger) -> bool:
    if ledger.last_number > _SMALL_ITEMS or ledger.votes > _SMALL_VOTES:
        return False
    # Skips and void votes count for nothing, but they too must be read.
    return not Vote.objects.filter(contest=ledger.pk).values("pk")[2 * _SMALL_VOTES :][:1]


def get(contest: Contest, kind: str, *, polling: bool = False) -> Dated | None:
    """The newest report, or None while a large contest's first is being made.

    A small contest's is always current, except that `polling` accepts one a moment old.
    """
    key, ledger = (contest.pk, kind), contest.ledger
    held = _held.get(key)
    if held and (held.is_current(ledger) or (polling and time.time() < held.refresh_after)):
        return held
    if is_small(ledger):
        with _computing:
            newest = _held.get(key)
            if newest and newest is not held and newest.version >= ledger.version:
                return newest
            return _hold(key, _compute(contest, kind))

    stored = Report.objects.filter(contest=contest, kind=kind, code=_code())
    newer = stored.filter(version__gt=held.version) if held else stored
    for pickled in newer.values_list("pickled", flat=True):
        held = _hold(key, pickle.loads(pickled))
    if held is None or (not held.is_current(ledger) and time.time() >= held.refresh_after):
        # On a full disk nothing can be queued, and the report that we have must do.
        with suppress(OperationalError):
            queue.request(contest, kind)
    return held


def wait_for(contest: Contest, kind: str, seconds: float) -> Dated | None:
    """As `get`, but gives the worker some time to reach the present."""
    deadline = time.monotonic() + seconds
    while True:
        report = get(contest, kind)
        if (report and report.version >= contest.ledger.version) or time.monotonic() > deadline:
            return report
        with release_slot():
            time.sleep(0.1)


def refresh(contest: Contest, kind: str) -> None:
    if is_small(contest.ledger):
        return
    report = _compute(contest, kind)
    pickled = pickle.dumps(report, pickle.HIGHEST_PROTOCOL)
    with locked(contest):
        Report.objects.filter(contest=contest, kind=kind).delete()
        Report.objects.bulk_create(
            [
                Report(
                    contest=contest,
                    kind=kind,
                    code=_code(),
                    version=report.version,
                    pickled=pickled,
                )
            ],
            ignore_conflicts=True,
        )


def _compute(contest: Contest, kind: str) -> Dated:
    compute = import_string(KINDS[kind])
    started = time.monotonic()
    # Read first, so that a report never claims to be newer than it is.
    contest = Contest.with_deleted.select_related("ledger").get(pk=contest.pk)
    value = compute(contest)
    life = max(_SHORTEST_LIFE, _LIFE_PER_SECOND_SPENT * (time.monotonic() - started))
    ledger = contest.ledger
    return Dated(value, ledger.votes, ledger.version, ledger.items_stamp, time.time() + life)


def _hold(key: tuple[int, str], report: Dated) -> Dated:
    if len(_held) > _MOST_HELD:
        _held.clear()
    _held[key] = report
    return report


@cache
def _code() -> int:
    """A checksum of the code that makes reports, so that no release reads another's pickles."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("results/*.py"), *package.glob("maths/*.py")])
    return zlib.crc32(b"".join(source.read_bytes() for source in sources))
