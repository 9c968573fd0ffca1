"""Rate limits, kept in the database so that they hold across workers and hosts.

Each is a token bucket, kept as the generic cell rate algorithm keeps it: as the time at which it
will be full again. Each action pushes that later, and is refused once it lies a whole burst ahead.
"""

import math
import time
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from ratings.errors import N_, Refusal
from ratings.models import RateLimitBucket


class TooFast(Refusal):
    """Its `values` say how many `seconds` to wait."""


@dataclass(frozen=True)
class Limit:
    name: str
    refusal: str
    burst: int
    per_hour: int

    def spend(self, refilled_at: float, now: float) -> float:
        """The state after one more action. Raises `TooFast` if it is one too many."""
        cost: float = 3600 / self.per_hour / settings.RATE_FACTOR
        owed = max(refilled_at - now, 0)
        wait = owed + cost - max(3600 * self.burst / self.per_hour, cost)
        if wait > 1e-6:
            raise TooFast(self.refusal, seconds=math.ceil(wait))
        return now + owed + cost

    def charge(self, contest_id: int, address: str) -> None:
        key = f"{self.name} {contest_id} {address}"
        with transaction.atomic():
            bucket, _ = RateLimitBucket.objects.select_for_update().get_or_create(
                key=key, defaults={"refilled_at": 0}
            )
            bucket.refilled_at = self.spend(bucket.refilled_at, time.time())
            bucket.save()


# For each voter. The page itself allows at most five clicks a second.
VOTES = Limit("votes", N_("Too many votes. Try again in %(seconds)s s."), burst=60, per_hour=14_400)

# For each network address in each contest. A hall full of people may share one.
NEW_VOTERS = Limit(
    "new voters",
    N_("Too many new voters from your network. Try again in %(seconds)s s."),
    burst=600,
    per_hour=600,
)
ENTRIES = Limit(
    "entries",
    N_("Too many entries from your network. Try again in %(seconds)s s."),
    burst=600,
    per_hour=200,
)
REPORTS = Limit(
    "reports",
    N_("Too many reports from your network. Try again in %(seconds)s s."),
    burst=200,
    per_hour=60,
)
