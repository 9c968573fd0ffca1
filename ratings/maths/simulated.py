"""Seeded, made-up contests for teaching. Their truth is known, so a ranking can be marked."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ratings.maths import agreement, averages, elo, replays
from ratings.maths.elo import Outcome
from ratings.maths.formulas import Formula
from ratings.maths.log import Floats, Ints, Log

CANDIDATES = 100
PARETO_SHAPE = 500
PARETO_SCALE = 1e6
_STAGES = 25


@dataclass(frozen=True)
class Field:
    """Candidates whose vote counts have nothing to do with their averages."""

    votes: Ints
    average: Floats


@dataclass(frozen=True)
class Contest:
    truth: Floats
    log: Log


@dataclass(frozen=True)
class Recovery:
    """How a ranking fared as the votes came in."""

    votes: tuple[int, ...]
    pairs_right: tuple[float, ...]
    """The share of pairs in their true order, after each count of `votes`."""
    ratings: tuple[float, ...]


def field(seed: int, size: int = CANDIDATES) -> Field:
    rng = np.random.default_rng(seed)
    # NumPy's `pareto` is Pareto II. Rounding up gives each average a vote to rest on.
    votes = np.ceil(PARETO_SCALE * rng.pareto(PARETO_SHAPE, size)).astype(np.int64)
    return Field(votes, rng.uniform(averages.LOWEST_AVERAGE, averages.HIGHEST_AVERAGE, size))


def contest(items: int, deviation: float, votes: int, seed: int) -> Contest:
    """Random pairs, judged by Elo's formula on normal true ratings. More votes extend the log."""
    rng = np.random.default_rng(seed)
    truth = rng.normal(elo.START, deviation, items)
    true_ratings = truth.tolist()

    def cast() -> Iterator[tuple[int, int, int]]:
        for first, second, luck in rng.random((votes, 3)).tolist():
            left = int(first * items)
            right = (left + 1 + int(second * (items - 1))) % items
            won = luck < elo.expected(true_ratings[left], true_ratings[right])
            yield left, right, Outcome.LEFT if won else Outcome.RIGHT

    return Contest(truth, Log.of(items, cast()))


def recovery(contest: Contest, formula: Formula, fixed_k: float | None) -> Recovery:
    replay = replays.Replay(formula, contest.log.size, fixed_k)
    votes, right = [0], [agreement.pairs_right(contest.truth, replay.ratings)]
    for stage in replays.stages(contest.log, _STAGES):
        replay.play(stage)
        votes.append(replay.played)
        right.append(agreement.pairs_right(contest.truth, replay.ratings))
    return Recovery(tuple(votes), tuple(right), tuple(replay.ratings))
