"""Tables and constraints."""

from ratings.models.appearance import Appearance
from ratings.models.contests import Access, Contest, Order, Pairing, Results, State
from ratings.models.files import File, ShownFile
from ratings.models.housekeeping import CachedResult, Installation, RateLimitBucket, Submission
from ratings.models.items import Group, Item, ItemReport, Status, System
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
    "Appearance",
    "CachedResult",
    "Choice",
    "Clearing",
    "Contest",
    "ContestCounters",
    "File",
    "Group",
    "Installation",
    "Item",
    "ItemReport",
    "Job",
    "Leased",
    "MatchHistory",
    "Order",
    "Pairing",
    "RateLimitBucket",
    "Rating",
    "Results",
    "ShownFile",
    "State",
    "Status",
    "Submission",
    "System",
    "Vote",
    "VoteImport",
    "Voter",
]
