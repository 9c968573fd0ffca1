"""Bradley–Terry: Elo's model fitted to all votes at once, with 95% intervals."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from ratings.maths.elo import POINTS_PER_LOGIT, START, Outcome
from ratings.maths.log import Floats, Ints, Log
from ratings.maths.pair_totals import PairTotals
from ratings.maths.strengths import Solver

Z_95 = 1.959964

# Before any votes, a field's spread is taken to be near 200 points, give or take a factor of 2.
USUAL_SPREAD = 200.0
LOG_SPREAD_VARIANCE = math.log(2) ** 2

# The grid of spreads is logarithmic, from about 10 points to about 660. A lone voter who never
# wavers would push the spread up for ever.
_GRID_STEP = 0.3
_LOWEST_POINT, _HIGHEST_POINT = -10, 4

_MOST_VOTE_WEIGHT = 2.0


class Obstacle(Enum):
    DISCONNECTED = auto()
    UNBEATEN = auto()
    WINLESS = auto()
    NO_CONVERGENCE = auto()


class NoFit(ValueError):
    """No plain fit exists, because of these `items`."""

    def __init__(self, obstacle: Obstacle, items: list[int]) -> None:
        super().__init__(obstacle, items)
        self.obstacle = obstacle
        self.items = items


@dataclass(frozen=True)
class Fit:
    """Ratings on the Elo scale by item number, with mean 1500. Items without votes have NaN."""

    rating: Floats
    error: Floats
    """The standard error of each rating."""
    component: Ints
    """Of the graph of votes. 0 is the largest, and -1 stands for no votes."""
    spread: float
    """The standard deviation of the field's true ratings, and so of an item with no votes."""
    covariance: Floats | None
    """Between the items with votes, in order, given `spread`. None in large fields."""
    prompt_spread: float = 0.0
    """Where `prompt_effects` made the fit: that of a competitor's luck with a prompt."""
    prompt_share: float = 0.0
    """The share of a typical error variance that only more prompts can remove."""

    def part(self, items: Ints) -> "Fit":
        """Of these items alone, numbered afresh."""
        covariance = self.covariance
        if covariance is not None:
            rows = (np.cumsum(self.component >= 0) - 1)[items[self.component[items] >= 0]]
            covariance = covariance[np.ix_(rows, rows)]
        rating, error, component = self.rating[items], self.error[items], self.component[items]
        return replace(self, rating=rating, error=error, component=component, covariance=covariance)

    @property
    def low(self) -> Floats:
        return self.rating - Z_95 * self.error

    @property
    def high(self) -> Floats:
        return self.rating + Z_95 * self.error


@dataclass(frozen=True)
class Estimate:
    """A fit in natural-log units, for the items with votes."""

    strength: Floats
    variance: Floats
    covariance: Floats | None
    spread: float


def fit(log: Log, *, prior: bool = True) -> Fit:
    """Fit the votes, a tie being half a win each.

    The prior is normal, with a spread learnt from the votes, and keeps every rating finite.
    Without it this is the plain maximum-likelihood fit, which may not exist: see `NoFit`.
    """
    pairs = PairTotals.of(log)
    if not len(log):
        estimate = Estimate(np.empty(0), np.empty(0), None, _spread_at(0))
    elif prior:
        pairs = weighted_for_ties(pairs, log)
        estimate = _with_prior(Solver(pairs))
    else:
        solver = _most_likely(pairs)
        estimate = Estimate(solver.strength, *solver.variances(), float(solver.strength.std()))
    return on_elo_scale(estimate, pairs, log)


def on_elo_scale(estimate: Estimate, pairs: PairTotals, log: Log) -> Fit:
    component = np.full(log.size, -1)
    component[pairs.items] = pairs.components()
    return Fit(
        rating=START + _in_points(estimate.strength, pairs, log),
        error=_in_points(np.sqrt(estimate.variance), pairs, log),
        component=component,
        spread=estimate.spread * POINTS_PER_LOGIT,
        covariance=(
            None if estimate.covariance is None else estimate.covariance * POINTS_PER_LOGIT**2
        ),
    )


def ratings(log: Log, *, prior: bool = True) -> Floats:
    """The ratings of `fit` alone. Only the plain fit is quicker so: the prior needs variances."""
    if prior or not len(log):
        return fit(log).rating
    pairs = PairTotals.of(log)
    return START + _in_points(_most_likely(pairs).strength, pairs, log)


def _in_points(values: Floats, pairs: PairTotals, log: Log) -> Floats:
    points = np.full(log.size, np.nan)
    points[pairs.items] = values * POINTS_PER_LOGIT
    return points


def _most_likely(pairs: PairTotals) -> Solver:
    unbeaten, winless = pairs.one_sided()
    if len(unbeaten) < pairs.size:
        apart = pairs.items[pairs.components() > 0]
        if len(apart):
            raise NoFit(Obstacle.DISCONNECTED, apart.tolist())
        if len(unbeaten) <= len(winless):
            raise NoFit(Obstacle.UNBEATEN, unbeaten.tolist())
        raise NoFit(Obstacle.WINLESS, winless.tolist())
    solver = Solver(pairs)
    if not solver.maximise():
        raise NoFit(Obstacle.NO_CONVERGENCE, [])
    return solver


def weighted_for_ties(pairs: PairTotals, log: Log) -> PairTotals:
    """Scores with ties in them vary less than wins and losses do, so each vote says more.

    Left alone, that low variance would pass for a field of equals, and the prior would flatten it.
    """
    decisive = int(np.count_nonzero(log.outcome != Outcome.TIE))
    weight = min((len(log) + 2) / (decisive + 2), _MOST_VOTE_WEIGHT)
    return replace(pairs, votes=pairs.votes * weight, score=pairs.score * weight)


def _spread_at(point: float) -> float:
    return USUAL_SPREAD / POINTS_PER_LOGIT * math.exp(point * _GRID_STEP)


def _with_prior(solver: Solver) -> Estimate:
    """Empirical Bayes: a grid search for the prior's spread.

    It walks uphill until the log-posterior's slope changes sign, then interpolates to its zero.
    """
    point = 0
    here, slope = _try_spread(solver, point)
    direction = 1 if slope > 0 else -1
    while True:
        before, slope_before = here, slope
        point += direction
        here, slope = _try_spread(solver, point)
        if slope * direction <= 0 or point in (_LOWEST_POINT, _HIGHEST_POINT):
            break
    share = slope_before / (slope_before - slope) if slope * direction < 0 else 1.0

    def between(start: Floats, end: Floats) -> Floats:
        return start + share * (end - start)

    # Votes between near equals fix the order well but the scale badly, so the intervals must
    # include how far each rating would move with the spread: the delta method.
    curvature = max(direction * (slope_before - slope) / _GRID_STEP, 1 / LOG_SPREAD_VARIANCE)
    sensitivity = (here.strength - before.strength) / _GRID_STEP
    return Estimate(
        strength=between(before.strength, here.strength),
        variance=between(before.variance, here.variance) + sensitivity**2 / curvature,
        covariance=(
            None
            if before.covariance is None or here.covariance is None
            else between(before.covariance, here.covariance)
        ),
        spread=_spread_at(point - direction * (1 - share)),
    )


def _try_spread(solver: Solver, point: int) -> tuple[Estimate, float]:
    """The fit at one spread, and the log-posterior's slope in log(spread) there."""
    spread = _spread_at(point)
    solver.posterior_mean(spread)
    estimate = Estimate(solver.strength, *solver.variances(), spread)
    squares = float(np.sum(estimate.strength**2 + estimate.variance))
    from_votes = squares / spread**2 - (len(estimate.strength) - 1)
    return estimate, from_votes - point * _GRID_STEP / LOG_SPREAD_VARIANCE
