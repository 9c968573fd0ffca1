"""A contest's groups, as its pages list them."""

from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, F, Max, Min, Q, QuerySet

from ratings.models import Contest, Group, Item, Status
from ratings.models.database import rows_of
from ratings.wording import counted

UNGROUPED = 0
"""Stands for the items that have no group, where others have one."""


class Listing(NamedTuple):
    titles: dict[int, str]
    """Of those that have items in the contest, by number."""
    sizes: dict[int, int]
    unpaired: int
    """Items that no ballot can show, for want of a system or of a rival in their group."""


def listing(contest: Contest) -> Listing:
    counters = contest.counters
    if not (counters.has_groups or counters.last_system):
        return Listing({}, {}, 0)
    return _listing(contest.pk, counters.items_stamp)


@lru_cache(maxsize=16)
def _listing(contest_id: int, items_stamp: int) -> Listing:
    items = Item.objects.filter(contest=contest_id, status=Status.ACTIVE)
    counts = (
        items.filter(competitor__gt=0)
        .values_list("group")
        .order_by(F("group").asc(nulls_last=True))
    )
    rows = rows_of(counts.annotate(Count("pk"), Min("competitor"), Max("competitor")))
    titles = dict(rows_of(Group.objects.filter(contest=contest_id).values_list("number", "title")))
    alone = sum(size for _, size, lowest, highest in rows if lowest == highest)
    return Listing(
        titles={number or UNGROUPED: titles.get(number, "") for number, *_ in rows},
        sizes={number or UNGROUPED: size for number, size, *_ in rows},
        unpaired=alone + items.filter(competitor=0).count(),
    )


def ranked_apart(contest: Contest) -> dict[int, str]:
    """Those that each have a leaderboard."""
    return listing(contest).titles if contest.counters.ranks_by_group else {}


def items_of(contest: Contest, group: int) -> QuerySet[Item]:
    own = Q(group=group) if group else Q(group__isnull=True)
    return contest.items.filter(own, status=Status.ACTIVE)


def unpaired_warning(contest: Contest) -> str:
    if not (count := listing(contest).unpaired):
        return ""
    has_systems = contest.counters.last_system
    lacking = (
        "a system, or another system's item for its prompt"
        if has_systems
        else "a rival in its group"
    )
    return f"{counted(count, 'item')} cannot be put on a ballot: each lacks {lacking}."
