"""Rate limits, kept in the database so that they hold across workers and hosts.

A limit's whole state is one number: the time at which its source will be fully rested. Each
action pushes that later, and the source must wait once it lies a whole burst ahead.
"""

import math
import time
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from ratings.models import RateLimitBucket


class TooFast(Exception):
    def __init__(self, what: str, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"Too many {what}. Try again in {self.seconds} s.")


@dataclass(frozen=True)
class Limit:
    what: str
    burst: int
    per_hour: int

    def spend(self, refilled_at: float, now: float) -> float:
        """The state after one more action. Raises `TooFast` if it is one too many."""
        cost: float = 3600 / self.per_hour / settings.RATE_FACTOR
        owed = max(refilled_at - now, 0)
        wait = owed + cost - max(3600 * self.burst / self.per_hour, cost)
        if wait > 1e-6:
            raise TooFast(self.what, wait)
        return now + owed + cost

    def charge(self, contest_id: int, address: str) -> None:
        key = f"{self.what} {contest_id} {address}"
        with transaction.atomic():
            bucket, _ = RateLimitBucket.objects.select_for_update().get_or_create(
                key=key, defaults={"refilled_at": 0}
            )
            bucket.refilled_at = self.spend(bucket.refilled_at, time.time())
            bucket.save()


# For each voter. The page itself allows at most five clicks a second.
VOTES = Limit("votes", burst=60, per_hour=4 * 3600)

# For each network address in each contest. A hall full of people may share one.
NEW_VOTERS = Limit("new voters from your network", burst=600, per_hour=600)
ENTRIES = Limit("entries from your network", burst=600, per_hour=200)
REPORTS = Limit("reports from your network", burst=200, per_hour=60)
