"""How sure a ranking is: likely ranks, chances, and whether there are enough votes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ratings.maths import pairing
from ratings.maths.bradley_terry import Z_95, Fit
from ratings.maths.elo import POINTS_PER_LOGIT
from ratings.maths.log import Flags, Floats, Ints, Log
from ratings.maths.posterior import PosteriorSamples
from ratings.maths.strengths import chance

TOP_GOAL = 0.9
ORDER_GOAL = 0.9

_MOST_KNOTS = 1000
_FEWEST_VOTES_AN_ITEM = 4
_FEWEST_VOTES = 10
# A forecast that multiplies the votes by more than this rests on noise.
_FURTHEST_FORECAST = 100


@dataclass(frozen=True)
class Certainty:
    """Arrays are by item number, with NaN for items that have no votes or are not listed."""

    best_rank: Floats
    worst_rank: Floats
    """With `best_rank`, the range that holds the item's true rank 95% of the time. Best is 1."""
    first_chance: Floats
    win_chance: Floats
    """The fitted chance of beating another ranked item drawn at random."""
    top_size: int
    top_settled: float
    """The expected share of the true top `top_size` that the fit's top holds."""
    order_settled: float
    """The expected share of all pairs that the fit has in the right order."""
    more_for_top: int | None
    more_for_order: int | None
    """Roughly how many more votes reach the goal: 0 if it is reached, None if too early to say."""
    top_goal: float = TOP_GOAL
    order_goal: float = ORDER_GOAL


def assess(fit: Fit, log: Log, among: Flags, aim: str = pairing.Aim.RANDOM) -> Certainty:
    """How sure `fit` is of the items marked in `among`. The same input gives the same answer.

    Listed items without votes take no rank, but unsettle the top and the order: they could
    belong anywhere. The forecasts are for votes that go on being spent on the `aim`.
    """
    return _assess(fit, np.sum(log.tallies(), axis=0), np.flatnonzero(among), aim)


def assess_groups(fit: Fit, log: Log, groups: list[Ints], aim: str) -> Certainty:
    """As `assess`, where each item is ranked within its group. The shares are averages."""
    votes = np.sum(log.tallies(), axis=0)
    parts = [_assess(fit.part(items), votes[items], np.arange(len(items)), aim) for items in groups]
    columns = np.full((4, log.size), np.nan)
    for items, part in zip(groups, parts, strict=True):
        columns[:, items] = part.best_rank, part.worst_rank, part.first_chance, part.win_chance
    parts = [part for part in parts if len(part.best_rank) > 1] or parts

    def in_all(more: list[int | None], settled: float, goal: float) -> int | None:
        known = [each for each in more if each is not None]
        if settled >= goal or 2 * len(known) <= len(more):
            return 0 if settled >= goal else None
        return _two_figures(sum(known) * len(more) / len(known))

    top, order = np.mean([(part.top_settled, part.order_settled) for part in parts], axis=0)
    best, worst, first, win = columns
    return Certainty(
        best_rank=best,
        worst_rank=worst,
        first_chance=first,
        win_chance=win,
        top_size=max(part.top_size for part in parts),
        top_settled=float(top),
        order_settled=float(order),
        more_for_top=in_all([part.more_for_top for part in parts], top, TOP_GOAL),
        more_for_order=in_all([part.more_for_order for part in parts], order, ORDER_GOAL),
    )


def _assess(fit: Fit, all_votes: Ints, listed: Ints, aim: str) -> Certainty:
    ranked = listed[fit.component[listed] >= 0]
    samples = PosteriorSamples(fit, listed)
    best, worst, first, win = np.full((4, len(all_votes)), np.nan)
    if len(ranked):
        best[ranked], worst[ranked] = samples.rank_ranges(ranked)
        first[ranked] = samples.first_chances(ranked)
        win[ranked] = win_chances(fit.rating[ranked])
    if len(listed) < 2 or not len(ranked):
        return Certainty(
            best, worst, first, win, pairing.top_size(len(listed)), 0.0, 0.0, None, None
        )

    def top_found(items: Ints) -> float:
        return samples.top_found(items, pairing.top_size(len(items)))

    votes = all_votes[listed]
    top_size = pairing.top_size(len(listed))
    by_luck = top_size / len(listed)
    # Votes that go to the contenders settle the top sooner, the fewer those are. By simulation.
    power = min(3 * by_luck, 1) ** 0.28 if aim == pairing.Aim.WINNERS else 1
    top, more_for_top = _progress(fit, top_found, listed, votes, TOP_GOAL, by_luck, power)
    order, more_for_order = _progress(fit, samples.pairs_right, listed, votes, ORDER_GOAL, 0.5)
    return Certainty(best, worst, first, win, top_size, top, order, more_for_top, more_for_order)


def reliability(fit: Fit, among: Flags) -> float | None:
    """Scale separation reliability: the share of the ratings' variance that is real.

    Close pairs stretch a plain fit, and so flatter the usual formula. This is its counterpart for a
    fit with a prior, var / (var + mean squared error).
    """
    rated = among & (fit.component >= 0)
    if rated.sum() < 3:
        return None
    variance = float(fit.rating[rated].var())
    return variance / (variance + float(np.mean(fit.error[rated] ** 2)))


def too_close(rating_a: float, error_a: float, rating_b: float, error_b: float) -> bool:
    """Whether the gap between two ratings is within its own 95% margin."""
    return bool(abs(rating_a - rating_b) <= Z_95 * math.hypot(error_a, error_b))


def win_chances(ratings: Floats) -> Floats:
    """Each item's chance of beating one of the others, drawn at random. A lone item has ½."""
    if len(ratings) < 2:
        return np.full(len(ratings), 0.5)
    # Linear binning: exact while every rating can be a knot, and interpolated beyond that.
    knots = np.unique(ratings)
    if len(knots) > _MOST_KNOTS:
        knots = np.linspace(knots[0], knots[-1], _MOST_KNOTS)
    beyond, below = np.modf(np.interp(ratings, knots, np.arange(len(knots))))
    knot = below.astype(np.int64)
    crowd = np.bincount(np.append(knot, knot + 1), np.append(1 - beyond, beyond))[: len(knots)]
    wins = chance(np.subtract.outer(knots, knots) / POINTS_PER_LOGIT) @ crowd
    against_others: Floats = np.interp(ratings, knots, wins) - 0.5
    return np.clip(against_others / (len(ratings) - 1), 0.0, 1.0)


def _progress(
    fit: Fit,
    measure: Callable[[Ints], float],
    listed: Ints,
    votes: Ints,
    goal: float,
    by_luck: float,
    power: float = 1,
) -> tuple[float, int | None]:
    """How settled the listed items are by `measure`, and how many more votes reach the goal."""
    settled = measure(listed)
    if settled >= goal:
        return settled, 0
    # Newcomers need only catch up, so the others show how many votes an item takes.
    established = votes >= votes[votes > 0].mean() * pairing.FAIR_MINIMUM / 2
    votes_an_item = float(votes[established].mean())
    too_early = votes_an_item < _FEWEST_VOTES_AN_ITEM or votes.sum() / 2 < _FEWEST_VOTES
    if too_early or established.sum() < 2:
        return settled, None
    reached = settled if established.all() else measure(listed[established])
    growth = _noise(max(reached, by_luck), by_luck) / _noise(goal, by_luck)
    # More votes on the same prompts shrink only the rest of the variance.
    if growth * fit.prompt_share >= 1:
        return settled, None
    growth *= (1 - fit.prompt_share) / (1 - growth * fit.prompt_share)
    if growth > _FURTHEST_FORECAST:
        return settled, None
    needed = votes_an_item * growth**power
    more = (
        max(needed - votes_an_item, 0) * established.sum()
        + np.maximum(needed - votes[~established], 0).sum()
    ) / 2
    return settled, _two_figures(max(more, len(listed) / 2))


def _noise(settled: float, by_luck: float) -> float:
    """The ratio of error variance to true variance that leaves a ranking this settled.

    It falls in step with 1 / votes. The formula is exact for pairs in a normal field.
    """
    return math.tan(math.pi / 2 * (1 - settled) / (1 - by_luck)) ** 2


def _two_figures(votes: float) -> int:
    whole = math.ceil(votes)
    return round(whole, 2 - len(str(whole)))
