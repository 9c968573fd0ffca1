"""Bradley–Terry where votes come prompt by prompt, with intervals that hold for the next prompt.

A system that is good at one prompt wins all its votes there, so those are not independent. Here
each system has a strength, plus a deviation of its own on each prompt: a mixed model. Both are
normal, with spreads learnt from the votes. It is fitted by Newton's method on a Gaussian
approximation. Deviations on different prompts never meet, so they are eliminated block by block
(the Schur complement).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ratings.maths import bradley_terry
from ratings.maths.bradley_terry import LOG_SPREAD_VARIANCE, USUAL_SPREAD, Fit
from ratings.maths.elo import POINTS_PER_LOGIT
from ratings.maths.log import Floats, Ints, Log
from ratings.maths.pair_totals import PairTotals
from ratings.maths.strengths import chance

MOST_COMPETITORS = 2000
"""The fit holds a table of all their pairs."""

# Before any votes, the deviations' spread is taken to be half-normal on this scale.
_USUAL_LUCK = 120 / POINTS_PER_LOGIT
_LEAST_LUCK = 1 / POINTS_PER_LOGIT
_LEAST_SHARING = 0.1
_MOST_STEPS = 40
_BATCH_ENTRIES = 1_000_000
_NUDGE = 0.3
"""In log(spread), to see how far the ratings move with it."""


def applies(log: Log, group: Ints) -> bool:
    """Whether a competitor has votes in two groups, and votes share cells. Group 0 is none.

    Where nearly every vote has a prompt of its own, they are independent and the plain fit holds.
    """
    cells, between = cells_of(log[group > 0], group[group > 0])
    votes = np.sum(between.tallies(), axis=0)
    shares = (votes[between.left] > 1) | (votes[between.right] > 1)
    competitors = np.count_nonzero(np.sum(log.tallies(), axis=0))
    return bool(
        len(np.unique(cells % log.size)) < len(cells)
        and shares.sum() > _LEAST_SHARING * len(log)
        and competitors <= MOST_COMPETITORS
    )


def cells_of(log: Log, group: Ints) -> tuple[Ints, Log]:
    """A cell is one competitor in one group: group × `log.size` + competitor.

    Returns those that have votes, in order, and the votes as between their positions.
    """
    keys = np.append(log.left, log.right) + np.tile(group, 2) * log.size
    cells, position = np.unique(keys, return_inverse=True)
    return cells, Log(len(cells), position[: len(log)], position[len(log) :], log.outcome)


def fit(log: Log, group: Ints) -> Fit:
    """A vote without a group counts as the only one on its prompt."""
    by_competitor = PairTotals.of(log)
    group = np.where(group > 0, group, group.max() + 1 + np.arange(len(log)))
    cells, between_cells = cells_of(log, group)
    pairs = bradley_terry.weighted_for_ties(PairTotals.of(between_cells), log)
    model = _Model(
        pairs, np.searchsorted(by_competitor.items, cells % log.size), pairs.votes.sum() / len(log)
    )
    model.step(learning=False)
    for _ in range(_MOST_STEPS):
        if model.step(learning=True):
            break
    strength, covariance = model.strength - model.strength.mean(), model.covariance
    variance = covariance.diagonal() - 2 * covariance.mean(axis=0) + covariance.mean()
    from_luck = model.luck**2 / np.bincount(model.owner) * (1 - 1 / len(strength))
    spread, luck = model.spread, model.luck

    # The delta method: how far each rating would move with either spread, times the doubt in that.
    variance += (2 * covariance @ strength / spread**2) ** 2 / model.spread_curvature
    doubt, model.luck = model.luck_curvature**-0.5, luck * math.exp(_NUDGE)
    for _ in range(2):
        model.step(learning=False)
    variance += ((model.strength - model.strength.mean() - strength) * doubt / _NUDGE) ** 2

    estimate = bradley_terry.Estimate(strength, variance, covariance, spread)
    share = min(float(np.median(from_luck / variance)), 1.0)
    found = bradley_terry.on_elo_scale(estimate, by_competitor, log)
    return replace(found, prompt_spread=luck * POINTS_PER_LOGIT, prompt_share=share)


@dataclass(frozen=True)
class _Batch:
    """Blocks of one size. A block is a set of cells that votes link, so it lies in one group."""

    cells: Ints
    """One row a block."""
    pairs: Ints
    ends: tuple[Ints, Ints, Ints]
    """For each of those pairs, its block, and its two cells' places in that."""


def _batches(pairs: PairTotals) -> Iterator[_Batch]:
    # Blocks are numbered from the largest, so those of one size are consecutive.
    block = pairs.components()
    sizes, cells = np.bincount(block), np.argsort(block, kind="stable")
    starts = np.append(0, np.cumsum(sizes))
    place = np.empty_like(cells)
    place[cells] = np.arange(len(cells)) - starts[block[cells]]
    in_order = np.argsort(block[pairs.first], kind="stable")
    pair_starts = np.append(0, np.cumsum(np.bincount(block[pairs.first])))
    first = 0
    while first < len(sizes):
        size = int(sizes[first])
        alike = int(np.count_nonzero(sizes[first:] == size))
        last = first + min(alike, max(_BATCH_ENTRIES // size**2, 1))
        own = in_order[pair_starts[first] : pair_starts[last]]
        one, other = pairs.first[own], pairs.second[own]
        ends = block[one] - first, place[one], place[other]
        yield _Batch(cells[starts[first] : starts[last]].reshape(-1, size), own, ends)
        first = last


class _Model:
    """In natural-log units. `owner` is each cell's competitor, and `weight` that of a vote."""

    def __init__(self, pairs: PairTotals, owner: Ints, weight: float) -> None:
        self.pairs, self.owner, self._batches = pairs, owner, list(_batches(pairs))
        self.size = size = int(owner.max()) + 1
        self.strength, self.deviation = np.zeros(size), np.zeros(len(owner))
        self.spread, self.luck = USUAL_SPREAD / POINTS_PER_LOGIT, _USUAL_LUCK / 2
        self.covariance: Floats = np.zeros((size, size))
        self.spread_curvature = self.luck_curvature = self._pace = 1.0
        self._last_step = 0.0
        self._gap_variance = np.zeros(len(pairs.votes))
        self._lone = np.flatnonzero(pairs.votes < 1.5 * weight)

    def step(self, *, learning: bool) -> bool:
        """Returns whether all has settled."""
        pairs, size, precision = self.pairs, self.size, self.luck**-2
        # As in `strengths`, each chance is averaged over the variance of its gap.
        flattening = 1 / np.sqrt(1 + math.pi / 8 * self._gap_variance)
        gaps = self._gaps()
        win = chance(flattening * gaps)
        surprise = pairs.score - pairs.votes * win
        information = pairs.votes * win * (1 - win) * flattening
        slope = pairs.totals(surprise, -surprise) - precision * self.deviation
        diagonal = pairs.totals(information, information) + precision

        # With A a block's curvature, B = I − A⁻¹ / luck² is how far its votes pin its cells down.
        change, (pinned, pinned_squared) = np.empty_like(slope), np.zeros((2, size * size))
        for batch in self._batches:
            (block, one, other), within = batch.ends, np.arange(batch.cells.shape[1])
            curvature = np.zeros((*batch.cells.shape, len(within)))
            curvature[block, one, other] = curvature[block, other, one] = -information[batch.pairs]
            curvature[:, within, within] = diagonal[batch.cells]
            inverse = np.linalg.inv(curvature)
            change[batch.cells] = (inverse @ slope[batch.cells][..., None])[..., 0]
            self._gap_variance[batch.pairs] = (
                inverse[block, one, one]
                + inverse[block, other, other]
                - 2 * inverse[block, one, other]
            )
            inverse *= -precision
            inverse[:, within, within] += 1
            owners = self.owner[batch.cells]
            entries = (size * owners[:, :, None] + owners[:, None, :]).ravel()
            pinned += np.bincount(entries, inverse.ravel(), size * size)
            pinned_squared += np.bincount(entries, (inverse @ inverse).ravel(), size * size)
        pinned, pinned_squared = pinned.reshape(size, size), pinned_squared.reshape(size, size)

        self.deviation += np.clip(change, -1, 1)
        curvature = precision * pinned + np.eye(size) / self.spread**2
        self.covariance = np.linalg.inv(curvature).astype(np.float64, copy=False)
        pull = precision * np.bincount(self.owner, self.deviation) - self.strength / self.spread**2
        move = self.covariance @ pull
        move /= max(float(np.abs(move).max()), 1)
        self.strength = self.strength + move
        # Roughly, the deviations give back what the strengths take. The next step makes it exact.
        self.deviation -= (1 - precision / diagonal) * move[self.owner]
        one, other = self.owner[pairs.first], self.owner[pairs.second]
        own = self.covariance.diagonal()
        loose = (precision / diagonal[pairs.first]) * (precision / diagonal[pairs.second])
        self._gap_variance += loose * (own[one] + own[other] - 2 * self.covariance[one, other])
        if not learning:
            return True

        # A lone vote says nothing about luck, but the approximation would take it to.
        surprise -= information * (self._gaps() - gaps)
        leverage = information[self._lone] * self._gap_variance[self._lone]
        excess = surprise[self._lone] ** 2 - information[self._lone] * (1 - leverage)
        false = 2 * self.luck**2 * float(excess.sum()), float(leverage @ leverage)
        moved = max(self._learn_spread(), self._learn_luck(pinned, pinned_squared, *false))
        return moved < 0.02 and max(np.abs(move).max(), np.abs(change).max() / 4) < 0.01

    def _gaps(self) -> Floats:
        return self.pairs.gaps(self.strength[self.owner] + self.deviation)

    def _learn_spread(self) -> float:
        """This and the next take one step of Fisher scoring on log(spread), and give its length."""
        determined = np.eye(self.size) - self.covariance / self.spread**2
        usual = math.log(self.spread * POINTS_PER_LOGIT / USUAL_SPREAD)
        slope = self.strength @ self.strength / self.spread**2 - np.trace(determined)
        self.spread_curvature = float(2 * np.sum(determined**2) + 1 / LOG_SPREAD_VARIANCE)
        step = _bounded((slope - usual / LOG_SPREAD_VARIANCE) / self.spread_curvature)
        self.spread *= math.exp(step)
        return abs(step)

    def _learn_luck(
        self, pinned: Floats, pinned_squared: Floats, false_slope: float, false_pinned: float
    ) -> float:
        precision, usual = self.luck**-2, (self.luck / _USUAL_LUCK) ** 2
        shared = precision * np.sum(self.covariance * pinned_squared)
        slope = (
            self.deviation @ self.deviation * precision - (np.trace(pinned) - shared) + 1 - usual
        )
        slope -= false_slope
        self.luck_curvature = float(
            2 * max(np.trace(pinned_squared) - false_pinned, 0) + 1 + 2 * usual
        )
        before = self.luck
        step = _bounded(slope / self.luck_curvature)
        # The variances lag a step behind, which would set it swinging.
        self._pace *= 0.5 if step * self._last_step < 0 else 1
        self._last_step = step
        self.luck = max(before * math.exp(self._pace * step), _LEAST_LUCK)
        self.deviation *= min(self.luck / before, 1)
        return abs(math.log(self.luck / before))


def _bounded(step: float) -> float:
    return min(max(float(step), -0.5), 0.5)
