"""Solving for Bradley–Terry strengths, in natural-log units, at a given width of prior."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ratings.maths.log import Floats
from ratings.maths.meetings import Meetings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

EXACT_UP_TO = 1000
"""Variances come from a full matrix inverse up to this many items, and are approximate beyond."""

_DENSE_UP_TO = 500
_MOST_STEPS = 200
_MOST_PASSES = 2000

# The logistic curve bends slowly enough that a Newton step always improves the fit, as long as it
# changes no gap by more than 1.79. That saves a line search.
_LONGEST_STEP = 1.5


class Unsettled(ArithmeticError):
    """The strengths were still moving after the last step allowed."""


@dataclass(frozen=True)
class Solution:
    strength: Floats
    information: Floats
    """How much each pair's votes say about its gap: the curvature of their log-likelihood."""
    doubt: tuple[Floats, Floats]
    """For each pair, the variance that its two items would have without that pair's votes."""


def chance(gap: Floats) -> Floats:
    """Elo's curve for many gaps at once, in natural-log units. No gap overflows."""
    return 0.5 + 0.5 * np.tanh(gap / 2)


def most_likely(meetings: Meetings) -> Solution:
    """The plain maximum-likelihood strengths, with mean 0. The caller checks that they exist."""
    strength = np.zeros(meetings.size)
    for _ in range(_MOST_STEPS):
        step, information, solved = _newton_step(meetings, strength, 0.0, 1.0)
        if not solved:
            break
        strength += step - step.mean()
        if np.ptp(step) < 1e-8:
            endless = np.full(len(information), 1 / information.min())
            return Solution(strength, information, (endless, endless))
    raise Unsettled


def expected(meetings: Meetings, precision: float, start: Solution | None = None) -> Solution:
    """The posterior mean strengths under a normal prior with mean 0 and this precision.

    The posterior's peak lies too near the middle while votes are few. To find its mean, each
    pair's win chance is averaged over the doubt about its gap, which flattens the curve.
    """
    if start is None:
        unknown = np.full(len(meetings.votes), 1 / precision)
        start = Solution(np.zeros(meetings.size), meetings.votes / 4, (unknown, unknown))
    strength, information, doubt = start.strength, start.information, start.doubt
    for _ in range(_MOST_STEPS):
        _, doubt = _pass_doubt(meetings, information, precision, doubt)
        gap_variance = 1 / (1 / (doubt[0] + doubt[1]) + information)
        flattening = 1 / np.sqrt(1 + math.pi / 8 * gap_variance)
        step, information, _ = _newton_step(meetings, strength, precision, flattening)
        strength = strength + step
        if np.abs(step).max() < 2e-3:
            break
    return Solution(strength, information, doubt)


def variances(
    meetings: Meetings, solution: Solution, precision: float
) -> tuple[Floats, Floats | None]:
    """Each strength's variance about the field's mean, and in small fields their covariance.

    The covariance also holds a shift common to all items, which cancels in any comparison.
    """
    if meetings.size > EXACT_UP_TO:
        return approximate_variances(meetings, solution, precision), None
    information = solution.information
    links = _dense_links(meetings, information)
    curvature = np.diag(meetings.totals(information, information) + precision) - links - links.T
    # Votes say nothing about the common shift, so without a prior it has to be pinned.
    pin = 0.0 if precision else float(information.mean()) / meetings.size
    covariance = np.linalg.inv(curvature + pin).astype(np.float64, copy=False)
    return covariance.diagonal() - covariance.mean(), covariance


def approximate_variances(meetings: Meetings, solution: Solution, precision: float) -> Floats:
    """Variances in linear time, by Gaussian belief propagation: it ignores loops of votes."""
    doubt = solution.doubt
    if not precision:
        # With no prior to lean on, start from opponents that are known exactly.
        doubt = (np.zeros_like(doubt[0]), np.zeros_like(doubt[1]))
        precision = 1e-9
        _, doubt = _pass_doubt(meetings, solution.information, precision, doubt)
    return _pass_doubt(meetings, solution.information, precision, doubt)[0]


def _pass_doubt(
    meetings: Meetings, information: Floats, precision: float, doubt: tuple[Floats, Floats]
) -> tuple[Floats, tuple[Floats, Floats]]:
    """Votes against a doubtful opponent teach less. Returns the variances and the new doubt."""
    to_first = information / (1 + information * doubt[1])
    to_second = information / (1 + information * doubt[0])
    taught = meetings.totals(to_first, to_second)
    return 1 / (taught + precision), (
        1 / (taught[meetings.first] - to_first + precision),
        1 / (taught[meetings.second] - to_second + precision),
    )


def _newton_step(
    meetings: Meetings, strength: Floats, precision: float, flattening: Floats | float
) -> tuple[Floats, Floats, bool]:
    win = chance(flattening * meetings.gaps(strength))
    surprise = meetings.score - meetings.votes * win
    information = meetings.votes * flattening * win * (1 - win)
    slope = meetings.totals(surprise, -surprise) - precision * strength
    if not precision:
        slope -= slope.mean()
    diagonal = meetings.totals(information, information) + precision
    step, solved = _solve(diagonal, _links(meetings, information), slope)
    longest = float(np.abs(meetings.gaps(step)).max())
    return step * (_LONGEST_STEP / max(longest, _LONGEST_STEP)), information, solved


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


def _links(meetings: Meetings, information: Floats) -> "Floats | csr_array":
    if meetings.size <= _DENSE_UP_TO:
        return _dense_links(meetings, information)
    from scipy.sparse import csr_array

    row_starts = np.searchsorted(meetings.first, np.arange(meetings.size + 1))
    return csr_array((information, meetings.second, row_starts), (meetings.size, meetings.size))


def _dense_links(meetings: Meetings, information: Floats) -> Floats:
    links = np.zeros((meetings.size, meetings.size))
    links[meetings.first, meetings.second] = information
    return links
