"""Makes long work rest, but only while people are voting somewhere on the site."""

import time

from django.db.models import Sum

from ratings.models import ContestCounters

_LONGEST_REST = 0.5


class Throttle:
    def __init__(self) -> None:
        self._activity, self._rested = _activity(), time.monotonic()

    def rest(self, locked_for: float = 0, own_changes: int = 0) -> None:
        """In proportion to the work since the last rest, and more so if it held the write lock."""
        worked = time.monotonic() - self._rested
        before, self._activity = self._activity, _activity()
        if self._activity != before + own_changes:
            time.sleep(min(2 * worked + 3 * locked_for, _LONGEST_REST))
        self._rested = time.monotonic()


def _activity() -> int:
    """A number that changes with every vote on the site."""
    return int(ContestCounters.objects.aggregate(total=Sum("version"))["total"] or 0)
