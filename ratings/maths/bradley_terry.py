"""Bradley–Terry: Elo's model fitted to all votes at once, with 95% intervals."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ratings.maths.elo import POINTS_PER_LOGIT, START, Outcome
from ratings.maths.log import Floats, Ints, Log
from ratings.maths.pair_totals import PairTotals
from ratings.maths.strengths import Solver

Z_95 = 1.959964

# Before any votes, a field's spread is taken to be near 200 points, give or take a factor of 2.
_USUAL_SPREAD = 200.0
_LOG_SPREAD_VARIANCE = math.log(2) ** 2

# Spreads are tried on a ladder, from about 10 points to about 660. A lone voter who never wavers
# would push the spread up for ever.
_RUNG = 0.3
_LOWEST_RUNG, _HIGHEST_RUNG = -10, 4

_MOST_VOTE_WEIGHT = 2.0


class NoFit(ValueError):
    """No plain fit exists. `reason` says why, with "{items}" standing for the `items` at fault."""

    def __init__(self, reason: str, items: list[int]) -> None:
        super().__init__(reason, items)
        self.reason = reason
        self.items = items

    def __str__(self) -> str:
        return self.reason.format(items=", ".join(f"item {item}" for item in self.items[:10]))


@dataclass(frozen=True)
class Fit:
    """Ratings on the Elo scale by item number, with mean 1500. Items without votes have NaN."""

    rating: Floats
    error: Floats
    """The standard error of each rating."""
    component: Ints
    """Items that no chain of votes links are in different groups. 0 is the largest, -1 no votes."""
    spread: float
    """The standard deviation of the field's true ratings: the doubt about an item with no votes."""
    covariance: Floats | None
    """Between the items with votes, in order, given `spread`. None in large fields."""

    @property
    def low(self) -> Floats:
        return self.rating - Z_95 * self.error

    @property
    def high(self) -> Floats:
        return self.rating + Z_95 * self.error

    @property
    def components(self) -> int:
        return int(self.component.max(initial=-1)) + 1


@dataclass(frozen=True)
class _Estimate:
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
        estimate = _Estimate(np.empty(0), np.empty(0), None, _spread_at(0))
    elif prior:
        pairs = _weighted_for_ties(pairs, log)
        estimate = _with_prior(Solver(pairs))
    else:
        solver = _most_likely(pairs)
        estimate = _Estimate(solver.strength, *solver.variances(), float(solver.strength.std()))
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
            raise NoFit("No chain of votes links {items} to the other items.", apart.tolist())
        if len(unbeaten) <= len(winless):
            reason = "{items} won every vote against the other items, so no rating is high enough."
            raise NoFit(reason, unbeaten.tolist())
        reason = "{items} lost every vote against the other items, so no rating is low enough."
        raise NoFit(reason, winless.tolist())
    solver = Solver(pairs)
    if not solver.maximise():
        raise NoFit("The votes link the items too thinly for the plain fit to settle.", [])
    return solver


def _weighted_for_ties(pairs: PairTotals, log: Log) -> PairTotals:
    """Scores with ties in them vary less than wins and losses do, so each vote says more.

    Left alone, that calm would pass for a field of equals, and the prior would flatten it.
    """
    decisive = int(np.count_nonzero(log.outcome != Outcome.TIE))
    weight = min((len(log) + 2) / (decisive + 2), _MOST_VOTE_WEIGHT)
    return replace(pairs, votes=pairs.votes * weight, score=pairs.score * weight)


def _spread_at(rung: float) -> float:
    return _USUAL_SPREAD / POINTS_PER_LOGIT * math.exp(rung * _RUNG)


def _with_prior(solver: Solver) -> _Estimate:
    """Climb the ladder of spreads until the votes pull the other way, and settle in between."""
    rung = 0
    here, pull = _try_spread(solver, rung)
    way = 1 if pull > 0 else -1
    while True:
        before, pull_before = here, pull
        rung += way
        here, pull = _try_spread(solver, rung)
        if pull * way <= 0 or rung in (_LOWEST_RUNG, _HIGHEST_RUNG):
            break
    share = pull_before / (pull_before - pull) if pull * way < 0 else 1.0

    def between(start: Floats, end: Floats) -> Floats:
        return start + share * (end - start)

    # Votes between near equals fix the order well but the scale badly, so the intervals must
    # include how far each rating would move with the spread.
    firmness = max(way * (pull_before - pull) / _RUNG, 1 / _LOG_SPREAD_VARIANCE)
    drift = (here.strength - before.strength) / _RUNG
    return _Estimate(
        strength=between(before.strength, here.strength),
        variance=between(before.variance, here.variance) + drift**2 / firmness,
        covariance=(
            None
            if before.covariance is None or here.covariance is None
            else between(before.covariance, here.covariance)
        ),
        spread=_spread_at(rung - way * (1 - share)),
    )


def _try_spread(solver: Solver, rung: int) -> tuple[_Estimate, float]:
    """The fit at one spread, and the pull on it: the log-posterior's slope in log(spread)."""
    spread = _spread_at(rung)
    solver.average(spread)
    estimate = _Estimate(solver.strength, *solver.variances(), spread)
    squares = float(np.sum(estimate.strength**2 + estimate.variance))
    from_votes = squares / spread**2 - (len(estimate.strength) - 1)
    return estimate, from_votes - rung * _RUNG / _LOG_SPREAD_VARIANCE
