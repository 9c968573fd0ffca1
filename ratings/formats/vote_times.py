"""The times in a vote log. They never decide the order of votes, so they never move a rating."""

import math
import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import repeat
from operator import sub

import numpy as np

from ratings.errors import quoted
from ratings.formats.reading import Reading
from ratings.maths.log import Floats

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
# Smaller numbers are durations or spreadsheet day counts, and no log dates from before 1973.
_UNIX_TIME = re.compile(r"[0-9]{9,19}(\.[0-9]*)?")
_CLOCK = re.compile(
    r"(\d\d?)(:\d\d[:.\d]*)\s*(?:([ap])\.?m\.?)?\s*(UTC|GMT|Z)?\s*([-+][\d:]+)?$", re.I
)
_ABSENT = ("", "na", "n/a", "nan", "nat", "null", "none", "-")

_PLAIN_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_ORDERS = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}


class Times:
    """Reads times as Unix seconds both ways round, since only the whole column can tell which."""

    def __init__(self) -> None:
        self._seconds = {order: array("d") for order in _ORDERS}
        self._unreadable = ""
        self._zone_assumed = False

    def add(self, dates: Sequence[str], times: Sequence[str]) -> None:
        cells = times or dates
        if dates and times:
            cells = [
                f"{day} {time}" if _CLOCK.match(time.strip()) else time or day
                for day, time in zip(dates, times, strict=True)
            ]
        quick = self._read_quickly(cells) if any(cells) else np.full(len(cells), math.nan)
        for order, seconds in list(self._seconds.items()):
            if quick is not None:
                seconds.frombytes(quick.tobytes())
                continue
            for cell in cells:
                try:
                    seconds.append(self._read(cell.strip()[:100], order))
                except ValueError:
                    self._unreadable = cell
                    del self._seconds[order]
                    break

    def _read_quickly(self, cells: Sequence[str]) -> Floats | None:
        """ISO 8601 and Unix seconds are read without a Python call for each cell."""
        for epoch in (_EPOCH, _EPOCH.replace(tzinfo=None)):
            with suppress(ValueError, TypeError):
                since = map(sub, map(datetime.fromisoformat, cells), repeat(epoch))
                seconds = np.fromiter(map(timedelta.total_seconds, since), float, len(cells))
                self._zone_assumed |= epoch.tzinfo is None
                return seconds if seconds.min() >= 0 and seconds.max() <= _LATEST else None
        with suppress(ValueError):
            seconds = np.fromiter(map(float, cells), float, len(cells))
            return seconds if seconds.min() >= 1e8 and seconds.max() <= _LATEST else None
        return None

    def _read(self, cell: str, order: str) -> float:
        if cell.lower() in _ABSENT:
            return math.nan
        if _UNIX_TIME.fullmatch(cell):
            seconds = float(cell)
            while seconds > _LATEST:  # Milliseconds, microseconds or nanoseconds.
                seconds /= 1000
            return seconds
        if clock := _CLOCK.search(cell):
            hour, rest, half, zone, offset = clock.groups("")
            hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
            cell, time = cell[: clock.start()], f"{hours:02}{rest}{offset or ('Z' if zone else '')}"
        moment = datetime.fromisoformat(f"{_date(cell, order)}T{time if clock else '00:00'}")
        self._zone_assumed |= moment.tzinfo is None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if not 0 <= seconds <= _LATEST:
            raise ValueError(cell)
        return seconds

    def seconds(self, size: int, reading: Reading) -> Floats:
        """Of every row. NaN where unknown."""
        ways = {order: np.frombuffer(seconds) for order, seconds in self._seconds.items()}
        order = next(iter(ways), "none")
        if not ways:
            reading.notes.append(
                f"Left out the times, because {quoted(self._unreadable)} is not one. "
                "The ratings do not depend on them."
            )
        elif len(ways) > 1 and not np.array_equal(ways[order], ways["month-first"], equal_nan=True):
            answers = {"day-first": "1 February", "month-first": "2 January"}
            answers["none"] = "Leave the times out"
            order = reading.ask("dates", "Which day is 01/02 in this log?", answers, "none")
            if order == "none":
                reading.notes.append(
                    "Left out the times, because their days and months could be either way "
                    "round. The ratings do not depend on them."
                )
        if order == "none" or not len(ways[order]):
            return np.full(size, math.nan)
        if self._zone_assumed:
            reading.notes.append("Took times that name no time zone as UTC.")
        return ways[order]


@lru_cache(maxsize=4096)
def _date(text: str, order: str) -> date:
    words = " ".join(re.findall(r"\d+|[^\W\d_]{3,}", text))
    for pattern in (*_PLAIN_DATES, *_ORDERS[order]):
        # Without its separators, "%Y%m%d" would also take 2024111.
        if " " in pattern or len(words) == 8:
            with suppress(ValueError):
                return datetime.strptime(words, pattern).date()
    raise ValueError(text)
