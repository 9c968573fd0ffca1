"""The times in a vote log. They tell one vote from another, but never decide their order."""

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
from ratings.wording import counted

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
# Smaller numbers are durations or spreadsheet day counts, and no log dates from before 1973.
_UNIX_TIME = re.compile(r"[0-9]{9,19}(\.[0-9]*)?")
_CLOCK = re.compile(
    r"(\d\d?)(:\d\d[:.\d]*)\s*(?:([ap])\.?m\.?)?\s*(Z|[A-Z]{3,4})?\s*([-+][\d:]+)?$", re.I
)
_ZONES = {"Z": "Z", "UTC": "Z", "GMT": "Z", "BST": "+01", "CET": "+01", "CEST": "+02"}
_ZONES |= {"EST": "-05", "EDT": "-04", "CST": "-06", "CDT": "-05", "MST": "-07", "MDT": "-06"}
_ZONES |= {"PST": "-08", "PDT": "-07"}
"""As Google Forms names them. Any other is taken as UTC."""
_ABSENT = ("", "na", "n/a", "nan", "nat", "null", "none", "-")

_PLAIN_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_ORDERS = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}


class Times:
    """Reads times as Unix seconds both ways round, since only the whole column can tell which."""

    def __init__(self) -> None:
        self._seconds = {order: array("d") for order in _ORDERS}
        self._unreadable: dict[str, list[str]] = {order: [] for order in _ORDERS}
        self._zone_assumed = False

    def add(self, dates: Sequence[str], times: Sequence[str]) -> None:
        cells = times or dates
        if dates and times:
            cells = [
                f"{day} {time}" if _CLOCK.match(time.strip()) else time or day
                for day, time in zip(dates, times, strict=True)
            ]
        quick = self._read_quickly(cells) if any(cells) else np.full(len(cells), math.nan)
        for order, seconds in self._seconds.items():
            if quick is not None:
                seconds.frombytes(quick.tobytes())
                continue
            for cell in cells:
                try:
                    seconds.append(self._read(cell.strip()[:100], order))
                except ValueError:
                    seconds.append(math.nan)
                    self._unreadable[order].append(cell[:100])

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
            offset = re.sub(r"^([-+])(\d)\b", r"\g<1>0\2", offset) or _ZONES.get(zone.upper(), "")
            cell, time = cell[: clock.start()], f"{hours:02}{rest}{offset}"
        if not (day := _date(cell, order)):
            raise ValueError(cell)
        moment = datetime.fromisoformat(f"{day}T{time if clock else '00:00'}")
        self._zone_assumed |= moment.tzinfo is None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if not 0 <= seconds <= _LATEST:
            raise ValueError(cell)
        return seconds

    def seconds(self, size: int, reading: Reading) -> Floats:
        """Of every row. NaN where unknown."""
        ways = {order: np.frombuffer(seconds) for order, seconds in self._seconds.items()}
        order, other = sorted(ways, key=lambda each: len(self._unreadable[each]))
        is_level = len(self._unreadable[order]) == len(self._unreadable[other])
        if is_level and not np.array_equal(ways[order], ways[other], equal_nan=True):
            answers = {"day-first": "1 February", "month-first": "2 January"}
            answers["none"] = "Leave the times out"
            order = reading.ask("dates", "Which day is 01/02 in this log?", answers)
        if order == "none" or not len(ways[order]):
            return np.full(size, math.nan)
        if unreadable := self._unreadable[order]:
            reading.notes.append(
                f"Left out {counted(len(unreadable), 'time')} that cannot be read, such as "
                f"{quoted(unreadable[0])}. Their votes count."
            )
        if self._zone_assumed:
            reading.notes.append("Took times that name no time zone as UTC.")
        return ways[order]


@lru_cache(maxsize=4096)
def _date(text: str, order: str) -> date | None:
    words = " ".join(re.findall(r"\d+|[^\W\d_]{3,}", text))
    if len(words) == 8 and words.isdecimal():
        words = f"{words[:4]} {words[4:6]} {words[6:]}"
    for pattern in (*_PLAIN_DATES, *_ORDERS[order]) if words.count(" ") == 2 else ():
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()
    return None
