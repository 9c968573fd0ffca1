"""Elo's rating system. This module is on the vote path, so it does without NumPy."""

import math
from collections.abc import Iterable
from enum import IntEnum

START = 1500.0
SCALE = 400.0
POINTS_PER_LOGIT = SCALE / math.log(10)
SMALLEST_K, LARGEST_K = 0.01, 1000.0

# 10 ** 300 still fits a float, and the expected score is 0 to within rounding long before that.
_LARGEST_EXPONENT = 300.0


class Outcome(IntEnum):
    """How a vote ended. The value is the left item's score in half points."""

    RIGHT = 0
    TIE = 1
    LEFT = 2


def expected(rating: float, opponent: float, scale: float = SCALE) -> float:
    """The score that `rating` is expected to take from `opponent`: 1 / (1 + 10^(d/400))."""
    exponent = (opponent - rating) / scale
    if exponent > _LARGEST_EXPONENT:
        return 0.0
    odds_against: float = 10.0**exponent
    return 1.0 / (1.0 + odds_against)


def k_factor(votes: int, fixed_k: float | None = None) -> float:
    """The most that one vote can move an item that has had `votes` votes."""
    if fixed_k is not None:
        return fixed_k
    settling = 1280.0 / (8 + votes)
    return settling if settling > 4.0 else 4.0


def rate(
    left: float,
    right: float,
    left_votes: int,
    right_votes: int,
    outcome: int,
    fixed_k: float | None = None,
) -> tuple[float, float]:
    """Both ratings after one vote."""
    surprise = outcome / 2 - expected(left, right)
    return (
        left + k_factor(left_votes, fixed_k) * surprise,
        right - k_factor(right_votes, fixed_k) * surprise,
    )


class Table:
    """Ratings and vote counts of items numbered from 0, moved on one vote at a time."""

    def __init__(self, size: int, fixed_k: float | None = None) -> None:
        self.fixed_k = fixed_k
        self.elo = [START] * size
        self.votes = [0] * size

    def grow(self, size: int) -> None:
        missing = size - len(self.elo)
        self.elo += [START] * missing
        self.votes += [0] * missing

    def play(self, votes: Iterable[tuple[int, int, int]]) -> list[float]:
        """Apply (left, right, outcome) votes. Returns the two new ratings of each, flattened."""
        elo, counts, fixed_k = self.elo, self.votes, self.fixed_k
        trace: list[float] = []
        for left, right, outcome in votes:
            elo[left], elo[right] = after = rate(
                elo[left], elo[right], counts[left], counts[right], outcome, fixed_k
            )
            counts[left] += 1
            counts[right] += 1
            trace += after
        return trace
