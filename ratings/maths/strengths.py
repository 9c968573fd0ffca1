"""Solving for Bradley–Terry strengths, in natural-log units, with a given prior or with none."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ratings.maths.log import Floats
from ratings.maths.pair_totals import PairTotals

if TYPE_CHECKING:
    from scipy.sparse import csr_array

EXACT_UP_TO = 1000
"""Variances come from a full matrix inverse up to this many items, and are approximate beyond."""

_DENSE_UP_TO = 500
_BOLD_STEPS = 6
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
        self._first_doubt = self._second_doubt = np.zeros(len(pairs.votes))

    def maximise(self) -> bool:
        """Find the plain maximum-likelihood strengths, which must exist. False if out of steps."""
        for _ in range(_MOST_STEPS):
            moved = self._step(flattening=1.0)
            if moved < 1e-8:
                return True
            if moved == math.inf:
                break
        return False

    def average(self, spread: float) -> None:
        """Find the posterior mean strengths under a normal prior with this standard deviation.

        The posterior's peak lies too near the middle while votes are few. To find its mean, each
        pair's win chance is averaged over the doubt about its gap, which flattens the curve.
        """
        self._precision = spread**-2
        flattening = np.zeros_like(self._information)
        for count in range(1, _MOST_STEPS + 1):
            self._pass_doubt()
            # A few very one-sided logs swing between two answers, so later steps are gentler.
            flattening += min(1.0, _BOLD_STEPS / count) * (self._flattening() - flattening)
            if self._step(flattening) < 2e-3 * spread:
                break

    def variances(self) -> tuple[Floats, Floats | None]:
        """Each strength's variance about the field's mean, and in small fields their covariance.

        The covariance also holds a shift common to all items, which cancels in any comparison.
        """
        size = self.pairs.size
        if size > EXACT_UP_TO:
            self._pass_doubt()
            return self._pass_doubt(), None
        links = self._dense_links(self._information)
        curvature = np.diag(self._diagonal(self._information)) - links - links.T
        if not self._precision:
            # Votes say nothing about the common shift, so without a prior it has to be pinned.
            curvature += self._information.mean() / size
        covariance = np.linalg.inv(curvature).astype(np.float64, copy=False)
        return covariance.diagonal() - covariance.mean(), covariance

    def _pass_doubt(self) -> Floats:
        """One round of Gaussian belief propagation: variances that ignore loops of votes."""
        pairs, information = self.pairs, self._information
        # Votes against a doubtful opponent teach less.
        to_first = information / (1 + information * self._second_doubt)
        to_second = information / (1 + information * self._first_doubt)
        taught = pairs.totals(to_first, to_second)
        untaught = max(self._precision, 1e-9)
        self._first_doubt = 1 / (taught[pairs.first] - to_first + untaught)
        self._second_doubt = 1 / (taught[pairs.second] - to_second + untaught)
        return 1 / (taught + untaught)

    def _flattening(self) -> Floats:
        gap_variance = 1 / (1 / (self._first_doubt + self._second_doubt) + self._information)
        return 1 / np.sqrt(1 + math.pi / 8 * gap_variance)

    def _step(self, flattening: Floats | float) -> float:
        """Returns the furthest that a strength moved, or infinity if no full step was found."""
        pairs = self.pairs
        surprise, information = self._compare(flattening)
        slope = pairs.totals(surprise, -surprise) - self._precision * self.strength
        step, solved = _solve(
            self._diagonal(information), self._links(information), slope - slope.mean()
        )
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

    def _links(self, information: Floats) -> "Floats | csr_array":
        pairs, size = self.pairs, self.pairs.size
        if size <= _DENSE_UP_TO:
            return self._dense_links(information)
        from scipy.sparse import csr_array

        row_starts = np.searchsorted(pairs.first, np.arange(size + 1))
        return csr_array((information, pairs.second, row_starts), (size, size))

    def _dense_links(self, information: Floats) -> Floats:
        links = np.zeros((self.pairs.size, self.pairs.size))
        links[self.pairs.first, self.pairs.second] = information
        return links


def _solve(diagonal: Floats, links: "Floats | csr_array", target: Floats) -> tuple[Floats, bool]:
    """Conjugate gradients on (diagonal − links − linksᵀ), to the two digits that Newton needs."""
    mirrored = links.T
    answer, residual = np.zeros_like(target), target.copy()
    direction = residual / diagonal
    remaining = float(residual @ direction)
    enough = max(1e-4 * remaining, 1e-22)
    for _ in range(_MOST_PASSES):
        if remaining <= enough:
            return answer, True
        image = diagonal * direction - links @ direction - mirrored @ direction
        length = remaining / float(direction @ image)
        answer += length * direction
        residual -= length * image
        scaled = residual / diagonal
        remaining, before = float(residual @ scaled), remaining
        direction = scaled + remaining / before * direction
    return answer, False
