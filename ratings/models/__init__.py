"""Tables and constraints."""

from ratings.models.contests import Access, Contest, Order, Pairing, Results, State
from ratings.models.housekeeping import Allowance, Installation, Job, Report
from ratings.models.items import Complaint, Item, Status
from ratings.models.votes import Choice, History, Ledger, Rating, Vote, VoteImport, Voter

__all__ = [
    "Access",
    "Allowance",
    "Choice",
    "Complaint",
    "Contest",
    "History",
    "Installation",
    "Item",
    "Job",
    "Ledger",
    "Order",
    "Pairing",
    "Rating",
    "Report",
    "Results",
    "State",
    "Status",
    "Vote",
    "VoteImport",
    "Voter",
]
