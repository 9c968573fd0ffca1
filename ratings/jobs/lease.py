"""A lease gives one process the right to some work, for as long as it keeps renewing it.

Each lease on a row has the next number, which is its fencing token: a holder that was only paused
finds that it cannot renew, and stops.
"""

import time
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from ratings.errors import Refusal
from ratings.models import Leased


class LeaseLost(Refusal):
    def __init__(self) -> None:
        super().__init__("Another import or recompute took over. Nothing changed: try again.")


def lapsed() -> Q:
    """Rows that nobody holds. A time far ahead comes from a clock that has since been set back."""
    now, seconds = time.time(), settings.LEASE_SECONDS
    return ~Q(lease_renewed_at__range=(now - seconds, now + seconds))


def renewal_seconds() -> float:
    return float(min(1, settings.LEASE_SECONDS / 5))


class Lease:
    def __init__(self, row: QuerySet[Any], number: int) -> None:
        self.number = number
        self._row = row.filter(lease_number=number)
        self._renewed = time.monotonic()

    @property
    def needs_renewing(self) -> bool:
        return time.monotonic() > self._renewed + renewal_seconds()

    def renew(self, **changes: Any) -> None:
        with transaction.atomic(savepoint=False):
            is_held = self._row.update(lease_renewed_at=time.time(), **changes)
        if not is_held:
            raise LeaseLost
        self._renewed = time.monotonic()

    def release(self, mark: float = 0) -> None:
        """`mark` is left as the time of renewal, so it must be long ago."""
        with transaction.atomic():
            self._row.update(lease_renewed_at=mark)


def acquire(seen: Leased, **state: Any) -> Lease | None:
    """Of several processes that have seen a row, one gets it, unless it is held already.

    The row is given `state`, and the lease ends if it leaves that state.
    """
    row, number = type(seen)._default_manager.filter(pk=seen.pk), seen.lease_number + 1
    free = row.filter(lapsed(), lease_number=seen.lease_number)
    with transaction.atomic():
        is_ours = free.update(lease_number=number, lease_renewed_at=time.time(), **state)
    return Lease(row.filter(**state), number) if is_ours else None
