"""Solving for Bradley–Terry strengths, in natural-log units, with a given prior or with none."""

import math

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from ratings.maths.elo import POINTS_PER_LOGIT, START
from ratings.maths.log import Floats
from ratings.maths.pair_totals import PairTotals

EXACT_UP_TO = 1000
"""Variances come from a full matrix inverse up to this many items, and are approximate beyond."""

_DENSE_UP_TO = 500
_UNDAMPED_STEPS = 6
_MOST_STEPS = 100
_MOST_PASSES = 5000

# The logistic curve bends slowly enough that a Newton step always improves the fit, as long as it
# changes no gap by more than 1.79. That saves a line search.
_LONGEST_STEP = 1.5


def chance(gap: Floats) -> Floats:
    """Elo's curve for many gaps at once, in natural-log units. No gap overflows."""
    return 0.5 + 0.5 * np.tanh(gap / 2)


class Solver:
    """Newton's method on the votes of each pair. Each solve starts where the last one ended."""

    def __init__(self, pairs: PairTotals) -> None:
        self.pairs = pairs
        self.strength: Floats = np.zeros(pairs.size)
        self._precision = 0.0
        # For each pair: the curvature of its log-likelihood, and the variance that each of its
        # items would have without that pair's votes.
        self._information = pairs.votes / 4
        self._first_variance = self._second_variance = np.zeros(len(pairs.votes))

    def maximise(self) -> bool:
        """Find the plain maximum-likelihood strengths, which must exist. False if out of steps."""
        for _ in range(_MOST_STEPS):
            moved = self._step(flattening=1.0)
            if moved < 1e-8:
                return True
            if moved == math.inf:
                break
        return False

    def posterior_mean(self, spread: float) -> None:
        """Find the posterior mean strengths under a normal prior with this standard deviation.

        The posterior's peak lies too near the middle while votes are few. To find its mean, each
        pair's win chance is averaged over the variance of its gap, by MacKay's probit
        approximation, which flattens the curve.
        """
        self._precision = spread**-2
        flattening = np.zeros_like(self._information)
        for count in range(1, _MOST_STEPS + 1):
            self._propagate_variances()
            # A few very one-sided logs swing between two answers, so later steps are damped.
            flattening += min(1.0, _UNDAMPED_STEPS / count) * (self._flattening() - flattening)
            if self._step(flattening) < 2e-3 * spread:
                break

    def variances(self) -> tuple[Floats, Floats | None]:
        """Each strength's variance about the field's mean, and in small fields their covariance.

        The covariance also holds a shift common to all items, which cancels in any comparison.
        """
        size = self.pairs.size
        if size > EXACT_UP_TO:
            self._propagate_variances()
            return self._propagate_variances(), None
        curvature = self._curvature(self._information)
        if not self._precision:
            # Votes say nothing about the common shift, so without a prior it has to be pinned.
            curvature += self._information.mean() / size
        covariance = np.linalg.inv(curvature).astype(np.float64, copy=False)
        return covariance.diagonal() - covariance.mean(), covariance

    def _propagate_variances(self) -> Floats:
        """One round of Gaussian belief propagation: variances that ignore loops of votes."""
        pairs, information = self.pairs, self._information
        # Votes against an uncertain opponent say less.
        to_first = information / (1 + information * self._second_variance)
        to_second = information / (1 + information * self._first_variance)
        from_votes = pairs.totals(to_first, to_second)
        from_prior = max(self._precision, 1e-9)
        self._first_variance = 1 / (from_votes[pairs.first] - to_first + from_prior)
        self._second_variance = 1 / (from_votes[pairs.second] - to_second + from_prior)
        return 1 / (from_votes + from_prior)

    def _flattening(self) -> Floats:
        gap_variance = 1 / (1 / (self._first_variance + self._second_variance) + self._information)
        return 1 / np.sqrt(1 + math.pi / 8 * gap_variance)

    def _step(self, flattening: Floats | float) -> float:
        """Returns the furthest that a strength moved, or infinity if no full step was found."""
        pairs = self.pairs
        surprise, information = self._compare(flattening)
        slope = pairs.totals(surprise, -surprise) - self._precision * self.strength
        step, solved = self._solve(information, slope - slope.mean())
        step -= step.mean()
        step *= _LONGEST_STEP / max(np.abs(pairs.gaps(step)).max(), _LONGEST_STEP)
        self.strength = self.strength + step
        # Taken before the step, this would set the flattening swinging on one-sided pairs.
        _, self._information = self._compare(flattening)
        return float(np.abs(step).max()) if solved else math.inf

    def _compare(self, flattening: Floats | float) -> tuple[Floats, Floats]:
        """For each pair, how far its score is above the expected one, and its information."""
        win = chance(flattening * self.pairs.gaps(self.strength))
        expected = self.pairs.votes * win
        return self.pairs.score - expected, expected * (1 - win) * flattening

    def _diagonal(self, information: Floats) -> Floats:
        return self.pairs.totals(information, information) + self._precision

    def _curvature(self, information: Floats) -> Floats:
        """The negative Hessian of the log-posterior, as a dense matrix."""
        pairs, matrix = self.pairs, np.diag(self._diagonal(information))
        matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = -information
        return matrix

    def _solve(self, information: Floats, target: Floats) -> tuple[Floats, bool]:
        """Jacobi-preconditioned conjugate gradients, to the two digits that Newton needs."""
        size, diagonal = self.pairs.size, self._diagonal(information)
        curvature: Floats | LinearOperator[np.float64]
        if size <= _DENSE_UP_TO:
            curvature = self._curvature(information)
        else:
            links = self.pairs.matrix(information)
            mirrored = links.T
            curvature = LinearOperator(
                (size, size), lambda x: diagonal * x - links @ x - mirrored @ x, dtype=np.float64
            )
        scaling = LinearOperator((size, size), lambda x: x / diagonal, dtype=np.float64)
        step, failed = cg(curvature, target, rtol=1e-2, atol=1e-11, maxiter=_MOST_PASSES, M=scaling)
        return step, not failed


def logits(ratings: Floats) -> Floats:
    """Elo ratings as strengths. An item without a rating gets the mean."""
    return np.where(np.isnan(ratings), 0.0, (ratings - START) / POINTS_PER_LOGIT)
