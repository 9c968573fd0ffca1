"""Tables and constraints."""

from ratings.models.appearance import Appearance
from ratings.models.contests import Access, Aim, Contest, Order, Results, State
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
    SortingStep,
    Vote,
    VoteImport,
    Voter,
)

__all__ = [
    "Access",
    "Aim",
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
    "RateLimitBucket",
    "Rating",
    "Results",
    "ShownFile",
    "SortingStep",
    "State",
    "Status",
    "Submission",
    "System",
    "Vote",
    "VoteImport",
    "Voter",
]
