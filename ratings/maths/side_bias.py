"""Whether voters favour a side: Bradley–Terry with a home-advantage term."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit, ndtri

from ratings.maths.log import Floats, Log
from ratings.maths.strengths import logits

# Precisions, in logits, of weak priors that keep unbeaten items and one-sided logs finite.
_RATING_PRIOR = 0.25
_BIAS_PRIOR = 0.01


@dataclass(frozen=True)
class Bias:
    """The chance that the left of two equal items wins, with its 95% interval."""

    share: float
    low: float
    high: float


def left_bias(log: Log, ratings: Floats) -> Bias:
    """Fits an advantage for the left side together with the ratings, starting from `ratings`."""
    size = log.size + 1
    start = np.append(logits(ratings), 0.0)
    prior = np.append(np.full(log.size, _RATING_PRIOR), _BIAS_PRIOR)

    def leads(values: Floats) -> Floats:
        lead: Floats = values[log.left] - values[log.right] + values[-1]
        return lead

    def totals(by_vote: Floats, right_sign: int = -1) -> Floats:
        by_item = np.bincount(log.left, by_vote, log.size)
        by_item = by_item + right_sign * np.bincount(log.right, by_vote, log.size)
        return np.append(by_item, by_vote.sum())

    def solve(weights: Floats, target: Floats) -> Floats:
        """Against the curvature, which is never built: it would take several times the memory."""

        def curved(values: Floats) -> Floats:
            image: Floats = totals(weights * leads(values)) + prior * values
            return image

        scaling = sparse.diags_array(1 / (totals(weights, right_sign=1) + prior))
        curvature = LinearOperator((size, size), curved, dtype=np.float64)
        solution: Floats = cg(curvature, target, M=scaling, rtol=1e-4)[0]
        return solution

    fitted = start.copy()
    for _ in range(50):
        chance = expit(leads(fitted))
        weights = chance * (1 - chance)
        step = solve(weights, totals(log.outcome / 2 - chance) - prior * (fitted - start))
        fitted += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    covariance = solve(weights, np.eye(1, size, log.size)[0])
    # Wilson's interval, on the logit scale. It holds up even when one side always wins.
    reach = 2 * math.asinh(ndtri(0.975) * math.sqrt(covariance[-1]) / 2)
    return Bias(*expit(fitted[-1] + np.array([0, -reach, reach])).tolist())
