"""Sets of true ratings that the votes leave plausible, and what they say about ranks."""

import numpy as np

from ratings.maths.bradley_terry import Z_95, Fit
from ratings.maths.elo import START
from ratings.maths.log import Floats, Ints

MOST_ITEMS = 2000
"""No more items than this are drawn many times over. Larger fields are thinned first."""

_NUMBERS_DRAWN = 100_000
_FEWEST_DRAWS, _MOST_DRAWS = 500, 4000
_DRAWS_OF_A_LARGE_FIELD = 8
_PAIRS_SAMPLED = 30_000


class PosteriorSamples:
    """Monte Carlo draws from a fit's posterior.

    Methods take sorted item numbers from among `listed`.
    """

    def __init__(self, fit: Fit, listed: Ints) -> None:
        self._fit = fit
        self._voted = fit.component >= 0
        self._rating = np.where(self._voted, fit.rating, START)
        self._error = np.where(self._voted, fit.error, fit.spread)
        self._random = np.random.default_rng(0)
        self._listed = listed
        self._shared = self._draw(listed) if 0 < len(listed) <= MOST_ITEMS else None

    def rank_ranges(self, items: Ints) -> tuple[Ints, Ints]:
        """The best and worst rank that each item is likely to hold. Its fitted rank lies within."""
        if len(items) > MOST_ITEMS:
            # In a crowd, the rating that each rank takes hardly varies: only the item's own does.
            field = np.sort(self._draw(items, _DRAWS_OF_A_LARGE_FIELD), axis=1).mean(axis=0)
            margin = Z_95 * self._error[items]
            ends = self._rating[items] + np.stack([margin, -margin])
            best, worst = np.minimum(len(items) + 1 - np.searchsorted(field, ends), len(items))
        else:
            ranks = np.sort(_ranks(self._draws(items)), axis=0)
            tail = len(ranks) // 40
            best, worst = ranks[tail], ranks[-1 - tail]
        fitted = _ranks(self._rating[items])
        return np.minimum(best, fitted), np.maximum(worst, fitted)

    def first_chances(self, items: Ints) -> Floats:
        contenders = self._contenders(items)
        winners = contenders[self._draws(items[contenders]).argmax(axis=1)]
        return np.bincount(winners, minlength=len(items)) / len(winners)

    def top_found(self, items: Ints, size: int) -> float:
        """The expected share of the true top `size` that the fitted top `size` holds."""
        shown = np.argsort(np.where(self._voted[items], -self._rating[items], np.inf))[:size]
        contenders = np.union1d(self._contenders(items), shown)
        draws = self._draws(items[contenders])
        bar = np.partition(draws, -size, axis=1)[:, [-size]]
        on_the_board = np.searchsorted(contenders, shown[self._voted[items[shown]]])
        return float((draws[:, on_the_board] >= bar).sum() / (size * len(draws)))

    def pairs_right(self, items: Ints) -> float:
        """The expected share of pairs in the right order. With an unranked item it is a toss-up."""
        draws = (
            self._draws(items)
            if len(items) <= MOST_ITEMS
            else self._draw(items, _DRAWS_OF_A_LARGE_FIELD)
        )
        draw = np.arange(_PAIRS_SAMPLED) % len(draws)
        one = self._random.integers(len(items), size=_PAIRS_SAMPLED)
        other = (one + self._random.integers(1, len(items), size=_PAIRS_SAMPLED)) % len(items)
        rating = self._fit.rating[items]
        agreement = (rating[one] - rating[other]) * (draws[draw, one] - draws[draw, other])
        return 0.5 + float(np.mean(agreement > 0) - np.mean(agreement < 0)) / 2

    def _contenders(self, items: Ints) -> Ints:
        """The positions in `items` of those with the highest upper bounds."""
        upper = self._rating[items] + 3 * self._error[items]
        return np.sort(np.argsort(-upper)[:MOST_ITEMS])

    def _draws(self, items: Ints) -> Floats:
        if self._shared is None:
            return self._draw(items)
        return self._shared.take(np.searchsorted(self._listed, items), axis=1)

    def _draw(self, items: Ints, count: int | None = None) -> Floats:
        """One row for each draw, one column for each item."""
        count = count or min(max(_NUMBERS_DRAWN // len(items), _FEWEST_DRAWS), _MOST_DRAWS)
        noise = self._random.standard_normal((count, len(items)))
        offsets = noise * self._error[items]
        if self._fit.covariance is not None:
            voted = self._voted[items]
            rows = (np.cumsum(self._voted) - 1)[items[voted]]
            root = np.linalg.cholesky(self._fit.covariance[np.ix_(rows, rows)])
            offsets[:, voted] = noise[:, voted] @ root.T
        return self._rating[items] + offsets


def _ranks(ratings: Floats) -> Ints:
    """Ranks from 1 along the last axis."""
    order = np.argsort(-ratings, axis=-1)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(1, ratings.shape[-1] + 1), axis=-1)
    return ranks
