"""One voter's votes beside the crowd's ratings."""

import numpy as np

from ratings.maths.elo import POINTS_PER_LOGIT, Outcome
from ratings.maths.log import Floats, Ints, Log
from ratings.maths.strengths import chance


def ratings_without(own: Log, rating: Floats, error: Floats, votes: Ints) -> Floats:
    """The fit as it would roughly be without `own`, by one Newton step for each item.

    Otherwise a voter would partly be agreeing with themselves. `votes` counts everyone's.
    An item that nobody else has judged gets NaN.
    """
    expected = chance((rating[own.left] - rating[own.right]) / POINTS_PER_LOGIT)
    surprise, weight = own.outcome / 2 - expected, expected * (1 - expected)
    items = np.concatenate([own.left, own.right])
    pull = np.bincount(items, np.concatenate([surprise, -surprise]), own.size)
    precision = (POINTS_PER_LOGIT / error) ** 2
    # The errors also hold doubt about the spread, so the difference alone could be too small.
    remaining = np.maximum(
        precision - np.bincount(items, np.tile(weight, 2), own.size), precision / 4
    )
    others: Floats = rating - POINTS_PER_LOGIT * pull / remaining
    return np.where(votes > np.bincount(items, minlength=own.size), others, np.nan)


def agreement(own: Log, crowd: Floats) -> tuple[int, int]:
    """How many picks went to the item that the crowd rates higher, and of how many."""
    gap = crowd[own.left] - crowd[own.right]
    is_comparable = (own.outcome != Outcome.TIE) & (np.abs(np.nan_to_num(gap)) > 0)
    agrees = (gap > 0) == (own.outcome == Outcome.LEFT)
    return int((agrees & is_comparable).sum()), int(is_comparable.sum())
