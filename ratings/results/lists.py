"""The lists of voters who sort, and the average place that they give each item."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef

from ratings.formats.folding import folded
from ratings.maths.log import Floats
from ratings.maths.sorting import Sorting
from ratings.models import Contest, SortingStep, Voter
from ratings.models.database import rows_of
from ratings.results import competitors
from ratings.voting import sorting
from ratings.voting.counting import void_voters


@dataclass(frozen=True)
class Lists:
    place: Floats
    """The average, by item number. NaN for an item that is on no list."""
    finished: int
    with_top: int
    """Those that are not finished, but have their top ten."""


def list_of(contest: Contest, voter: Voter) -> Sorting | None:
    """In step with the contest's items."""
    steps = SortingStep.objects.filter(contest=contest, voter=voter.pk).order_by("-step")
    if (stored := steps.values_list("state", flat=True).first()) is None:
        return None
    items = competitors.listed(contest)
    if voter.invited:
        items = items.exclude(author_key=folded(voter.name))
    own = sorting.unpacked(stored)
    own.keep_to({number for (number,) in rows_of(items.values_list("number"))})
    own.pair()
    return own


def average_places(contest: Contest, size: int, listed: set[int]) -> Lists:
    """Equals share the middle of their places, and so do all that come after a top ten."""
    steps = SortingStep.objects.filter(contest=contest)
    later = steps.filter(voter=OuterRef("voter"), step__gt=OuterRef("step"))
    counted = contest.voters.exclude(void_voters()).values("pk")
    total, count = np.zeros((2, size))
    finished = with_top = 0
    latest = steps.filter(~Exists(later), voter__in=counted).values_list("state", flat=True)
    for own in map(sorting.unpacked, latest.iterator(100)):
        if not own.has_top:
            continue
        finished, with_top = finished + own.is_finished, with_top + (not own.is_finished)
        rows = [*own.ranked(), *((size, item) for item in own.unplaced())]
        places, items = (
            np.array([row for row in rows if row[1] in listed], np.int64).reshape(-1, 2).T
        )
        middle = (
            np.searchsorted(places, places) + np.searchsorted(places, places, "right") + 1
        ) / 2
        total[items] += (middle - 1) / max(len(items) - 1, 1)
        count[items] += 1
    # A list that lacks items which others have, such as its author's own, is stretched to fit.
    place = (1 + total / np.maximum(count, 1) * (np.count_nonzero(count) - 1)).round(9)
    return Lists(np.where(count > 0, place, np.nan), finished, with_top)
