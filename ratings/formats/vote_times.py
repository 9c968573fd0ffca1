"""The times in a vote log. They never decide the order of votes, so they never move a rating."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import repeat
from operator import sub

import numpy as np

from ratings.errors import quoted
from ratings.maths.log import Floats

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LATEST = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
# Smaller numbers are durations or spreadsheet day counts, and no log dates from before 1973.
_UNIX_TIME = re.compile(r"[0-9]{9,19}(\.[0-9]*)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]+(\d\d?)(:.*?))?\s*(UTC|GMT)?")
_ABSENT = ("", "na", "n/a", "nan", "nat", "null", "none", "-")


class Times:
    """Reads a log's times as Unix seconds, a batch at a time, and remembers what to tell."""

    def __init__(self, row_word: str) -> None:
        self._row_word = row_word
        self._zone_assumed = False
        self.unreadable = ""
        """Where the first unreadable time is. The rest are then suspect, and none is kept."""

    def read(self, cells: Sequence[str], first_row: int) -> Floats:
        if self.unreadable or not any(cells):
            return np.full(len(cells), math.nan)
        # ISO 8601 with a zone, as we export it, is read without a Python call for each cell.
        with suppress(ValueError, TypeError):
            since_epoch = map(sub, map(datetime.fromisoformat, cells), repeat(_EPOCH))
            seconds = np.fromiter(map(timedelta.total_seconds, since_epoch), float, len(cells))
            if seconds.min() >= 0 and seconds.max() <= _LATEST:
                return seconds
        seconds = np.full(len(cells), math.nan)
        for index, cell in enumerate(cells):
            try:
                seconds[index] = self._read_one(cell.strip())
            except ValueError:
                self.unreadable = f"{quoted(cell)} in {self._row_word} {first_row + index:,}"
                break
        return seconds

    def _read_one(self, cell: str) -> float:
        if cell.lower() in _ABSENT:
            return math.nan
        if _UNIX_TIME.fullmatch(cell):
            seconds = float(cell)
            while seconds > _LATEST:  # Milliseconds, microseconds or nanoseconds.
                seconds /= 1000
            return seconds
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            moment = datetime.fromisoformat(_as_iso(cell))
        if moment.tzinfo is None:
            self._zone_assumed = True
            moment = moment.replace(tzinfo=UTC)
        if not 0 <= (seconds := moment.timestamp()) <= _LATEST:
            raise ValueError(cell)
        return seconds

    def notes(self) -> list[str]:
        if self.unreadable:
            return [
                f"Left out the times, because {self.unreadable} is not a date with its year "
                "first, such as 2024-03-01 14:30. The ratings do not depend on them."
            ]
        return ["Took times that name no time zone as UTC."] if self._zone_assumed else []


def _as_iso(cell: str) -> str:
    match = _YEAR_FIRST.fullmatch(cell[:100])
    if not match:
        raise ValueError(cell)
    year, month, day, hour, rest, zone = match.groups("")
    return f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{'Z' if zone else ''}"
