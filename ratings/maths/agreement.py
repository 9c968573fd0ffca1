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
    group, sizes = _groups(scores)
    return (np.cumsum(sizes) - sizes + 1)[group]


def top_overlap(first: ArrayLike, second: ArrayLike, top: int = TOP) -> float:
    """Items that tie across the last place share it, so the answer may be a fraction."""
    return float(np.minimum(_share_of_top(first, top), _share_of_top(second, top)).sum())


def kendall_tau(first: ArrayLike, second: ArrayLike) -> float | None:
    """Kendall's τ-b: 1 for the same order, −1 for its reverse, None if either is all ties.

    SciPy has this too, in a module that takes longer to import than a page may take to load.
    """
    (x, x_sizes), (y, y_sizes) = _groups(first), _groups(second)
    pairs = math.comb(len(x), 2)
    x_ties, y_ties = _pairs_within(x_sizes), _pairs_within(y_sizes)
    if pairs in (x_ties, y_ties):
        return None
    untied = pairs - x_ties - y_ties + _pairs_within(_groups(x * len(y) + y)[1])
    opposed = _inversions(y[np.lexsort((y, x))])
    return (untied - 2 * opposed) / math.sqrt((pairs - x_ties) * (pairs - y_ties))


def pairs_right(first: ArrayLike, second: ArrayLike) -> float:
    """τ as the share of pairs in the same order. A ranking of ties does as well as a coin."""
    return (1 + (kendall_tau(first, second) or 0.0)) / 2


def _groups(scores: ArrayLike) -> tuple[Ints, Ints]:
    """Each item's group of equal scores, numbered from the best, and each group's size."""
    _, group, sizes = np.unique(-np.asarray(scores), return_inverse=True, return_counts=True)
    return group, sizes


def _share_of_top(scores: ArrayLike, top: int) -> Floats:
    group, sizes = _groups(scores)
    places_left = top - (np.cumsum(sizes) - sizes)
    return np.clip(places_left / sizes, 0.0, 1.0)[group]


def _pairs_within(sizes: Ints) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def _inversions(values: Ints) -> int:
    """Pairs out of order, counted as a merge sort would: between the halves of doubling blocks."""
    size = len(values)
    places = np.arange(size)
    count = 0
    for level in range((size - 1).bit_length()):
        block, late = places >> (level + 1), (places >> level) % 2 == 1
        # Adding the block's offset lets one search serve every block at once.
        keys = block * size + values
        early = np.sort(keys[~late])
        block_ends = (block[late] + 1) << level
        count += int((block_ends - np.searchsorted(early, keys[late], side="right")).sum())
    return count
