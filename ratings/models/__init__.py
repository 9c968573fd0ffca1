"""Tables and constraints."""

from ratings.models.contests import Access, Contest, Order, Pairing, Results, State
from ratings.models.housekeeping import (
    CachedResult,
    Installation,
    PendingPicture,
    RateLimitBucket,
    Submission,
)
from ratings.models.items import Item, ItemReport, Status
from ratings.models.jobs import Job, Leased
from ratings.models.votes import (
    Choice,
    Clearing,
    ContestCounters,
    MatchHistory,
    Rating,
    Vote,
    VoteImport,
    Voter,
)

__all__ = [
    "Access",
    "CachedResult",
    "Choice",
    "Clearing",
    "Contest",
    "ContestCounters",
    "Installation",
    "Item",
    "ItemReport",
    "Job",
    "Leased",
    "MatchHistory",
    "Order",
    "Pairing",
    "PendingPicture",
    "RateLimitBucket",
    "Rating",
    "Results",
    "State",
    "Status",
    "Submission",
    "Vote",
    "VoteImport",
    "Voter",
]
