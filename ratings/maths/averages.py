"""Rankings built on averages: Laplace's rule, stars, and Randy Farmer's liquidity mean.

Every formula takes numbers or arrays, and an item with no average (NaN) keeps none.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ratings.maths.log import Floats

LOWEST_AVERAGE = 0.5
HIGHEST_AVERAGE = 5.0


@dataclass(frozen=True)
class Liquidity:
    """An item loses `adjustment` up to `floor` votes, and gains it `ceiling` votes later."""

    # `int` keeps whole numbers whole in a cached result.
    floor: int | float = 100
    ceiling: int | float = 1000
    adjustment: float = 0.2

    def __post_init__(self) -> None:
        if not self.ceiling > 0:
            raise ValueError(f"The ceiling must be above 0, not {self.ceiling}.")

    @classmethod
    def scaled_to(cls, median_votes: float) -> Self:
        """The usual 1 : 10 of floor to ceiling, placed so that the median item has no bump."""
        usual = cls()
        scale = median_votes / usual.break_even if median_votes > 0 else 0.0
        return cls(round(usual.floor * scale), max(1, round(usual.ceiling * scale)))

    @property
    def break_even(self) -> float:
        """The vote count at which the bump is zero."""
        return self.floor + self.ceiling / 2


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def laplace(successes: ArrayLike, trials: ArrayLike) -> Floats:
    """The chance of one more success, from a uniform prior: (y + 1) / (n + 2)."""
    return (_floats(successes) + 1) / (_floats(trials) + 2)


def average(win_chance: ArrayLike) -> Floats:
    """A chance of beating a random item, on the scale of 0.5 to 5 stars."""
    return LOWEST_AVERAGE + (HIGHEST_AVERAGE - LOWEST_AVERAGE) * _floats(win_chance)


def stars(average: ArrayLike) -> Floats:
    """The nearest half star. A quarter rounds up, where NumPy's rounding would go to even."""
    return np.floor(2 * _floats(average) + 0.5) / 2


def bump(votes: ArrayLike, liquidity: Liquidity) -> Floats:
    """What the liquidity mean adds to an average that rests on so many votes."""
    weight: Floats = np.clip((_floats(votes) - liquidity.floor) / liquidity.ceiling, 0, 1)
    return liquidity.adjustment * (2 * weight - 1)


def liquidity_mean(average: ArrayLike, votes: ArrayLike, liquidity: Liquidity) -> Floats:
    return _floats(average) + bump(votes, liquidity)
