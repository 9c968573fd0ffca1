"""Tables and constraints."""

from ratings.models.contests import Access, Contest, Order, Pairing, Results, State
from ratings.models.housekeeping import (
    Allowance,
    Installation,
    Job,
    PendingPicture,
    Report,
    Submission,
)
from ratings.models.items import Complaint, Item, Status
from ratings.models.votes import Choice, Clearing, History, Ledger, Rating, Vote, VoteImport, Voter

__all__ = [
    "Access",
    "Allowance",
    "Choice",
    "Clearing",
    "Complaint",
    "Contest",
    "History",
    "Installation",
    "Item",
    "Job",
    "Ledger",
    "Order",
    "Pairing",
    "PendingPicture",
    "Rating",
    "Report",
    "Results",
    "State",
    "Status",
    "Submission",
    "Vote",
    "VoteImport",
    "Voter",
]
