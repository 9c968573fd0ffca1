"""How far two rankings of the same items agree. A higher score is better, and none is NaN."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ratings.maths.log import Floats, Ints

TOP = 10


@dataclass(frozen=True)
class Agreement:
    tau: float | None
    shared: float
    """How many of the first `top` places the two have in common."""
    top: int


def between(first: ArrayLike, second: ArrayLike) -> Agreement:
    """With ten items or fewer any two top tens are the same, so the top halves are compared."""
    items = np.size(first)
    top = TOP if items > TOP else items // 2
    return Agreement(kendall_tau(first, second), top_overlap(first, second, top), top)


def ranks(scores: ArrayLike) -> Ints:
    """Equal scores share a place: 1, 2, 2, 4."""
    tie_set, sizes = _tie_sets(scores)
    return (np.cumsum(sizes) - sizes + 1)[tie_set]


def top_overlap(first: ArrayLike, second: ArrayLike, top: int = TOP) -> float:
    """Items that tie across the last place share it, so the answer may be a fraction."""
    return float(np.minimum(_share_of_top(first, top), _share_of_top(second, top)).sum())


def kendall_tau(first: ArrayLike, second: ArrayLike) -> float | None:
    """Kendall's τ-b: 1 for the same order, −1 for its reverse, None if either is all ties."""
    # It takes over half a second, and only the pages that compare rankings need it.
    from scipy.stats import kendalltau

    if np.size(first) < 2:
        return None
    tau = float(kendalltau(np.asarray(first), np.asarray(second)).statistic)
    return None if math.isnan(tau) else tau


def pairs_right(first: ArrayLike, second: ArrayLike) -> float:
    """τ as the share of pairs in the same order. A ranking of ties does as well as a coin."""
    return (1 + (kendall_tau(first, second) or 0.0)) / 2


def _tie_sets(scores: ArrayLike) -> tuple[Ints, Ints]:
    """Each item's set of equal scores, numbered from the best, and each set's size."""
    _, tie_set, sizes = np.unique(-np.asarray(scores), return_inverse=True, return_counts=True)
    return tie_set, sizes


def _share_of_top(scores: ArrayLike, top: int) -> Floats:
    tie_set, sizes = _tie_sets(scores)
    places_left = top - (np.cumsum(sizes) - sizes)
    return np.clip(places_left / sizes, 0.0, 1.0)[tie_set]
