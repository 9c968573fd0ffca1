"""The formula on the window in The Social Network, and a failed repair of it, beside Elo's."""

from collections.abc import Callable
from enum import StrEnum, auto
from typing import NamedTuple

from ratings.maths import elo
from ratings.maths.elo import Outcome

POLE = -elo.SCALE / 10
"""The gap Rb − Ra at which the film's formula divides by zero."""

_SUM_TOLERANCE = 1e-9


class Formula(StrEnum):
    ELO = auto()
    FILM = auto()
    CARET = auto()


class Fault(StrEnum):
    """What can go wrong in one vote. Under Elo, nothing does."""

    IMPOSSIBLE = auto()
    UNDEFINED = auto()
    WINNER_LOST = auto()
    UNBALANCED = auto()


def film(rating: float, opponent: float) -> float | None:
    """1 / (1 + 10·d/400): a product where Elo has a power. None at the pole."""
    divisor = 1 + 10 * (opponent - rating) / elo.SCALE
    return 1 / divisor if divisor else None


def caret(rating: float, opponent: float) -> float:
    """1 / (1 + 10^d / 400): the power is back, but the 400 is still outside it."""
    try:
        power: float = 10.0 ** (opponent - rating)
    except OverflowError:
        return 0.0
    return 1 / (1 + power / elo.SCALE)


EXPECTED: dict[Formula, Callable[[float, float], float | None]] = {
    Formula.ELO: elo.expected,
    Formula.FILM: film,
    Formula.CARET: caret,
}


class Side(NamedTuple):
    """One item's part in one vote."""

    before: float
    k: float
    score: float
    expected: float | None
    after: float

    @property
    def impossible(self) -> bool:
        return self.expected is not None and not 0 <= self.expected <= 1

    @property
    def won_and_lost_points(self) -> bool:
        return self.score == 1 and self.after < self.before


class Step(NamedTuple):
    """One vote under one formula."""

    left: Side
    right: Side

    @property
    def total(self) -> float | None:
        """Ea + Eb."""
        left, right = self.left.expected, self.right.expected
        return None if left is None or right is None else left + right

    @property
    def favourite(self) -> Side | None:
        left, right = self.left.expected, self.right.expected
        if left is None or right is None or left == right:
            return None
        return self.left if left > right else self.right

    @property
    def faults(self) -> list[Fault]:
        left, right = self
        total = self.total
        if total is None:
            return [Fault.UNDEFINED]
        found = []
        if left.impossible or right.impossible:
            found.append(Fault.IMPOSSIBLE)
        if left.won_and_lost_points or right.won_and_lost_points:
            found.append(Fault.WINNER_LOST)
        if abs(total - 1) > _SUM_TOLERANCE:
            found.append(Fault.UNBALANCED)
        return found


def step(
    formula: Formula,
    left: float,
    right: float,
    left_votes: int,
    right_votes: int,
    outcome: int,
    fixed_k: float | None = None,
) -> Step:
    """Each side moves by its own expected score, unclamped. If either has none, neither moves."""
    expected = EXPECTED[formula]
    left_chance, right_chance = expected(left, right), expected(right, left)
    left_k, right_k = elo.k_factor(left_votes, fixed_k), elo.k_factor(right_votes, fixed_k)
    score = outcome / 2
    if formula is Formula.ELO:
        # The site's own update, so that a replay equals the stored ratings to the last bit.
        after = elo.rate(left, right, left_votes, right_votes, outcome, fixed_k)
    elif left_chance is None or right_chance is None:
        after = left, right
    else:
        after = left + left_k * (score - left_chance), right + right_k * (1 - score - right_chance)
    return Step(
        Side(left, left_k, score, left_chance, after[0]),
        Side(right, right_k, 1 - score, right_chance, after[1]),
    )


def streak(
    formula: Formula, left: float, right: float, outcome: Outcome, times: int, k: float
) -> list[Step]:
    """Two items that meet again and again, with the same outcome."""
    steps = []
    for votes in range(times):
        steps.append(step(formula, left, right, votes, votes, outcome, k))
        left, right = (side.after for side in steps[-1])
    return steps
