"""Where competitors meet prompt by prompt: how each does against each other, and on each prompt."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratings.maths import averages
from ratings.maths.log import Log
from ratings.maths.pair_totals import PairTotals
from ratings.maths.prompt_effects import cells_of
from ratings.models import Contest, Job
from ratings.results.cache import Cached, Snapshot
from ratings.voting import vote_log

Counts = NDArray[np.int32]


class Score(NamedTuple):
    points: float
    """Wins and half the ties."""
    votes: int

    @property
    def share(self) -> float:
        return self.points / self.votes


@dataclass(frozen=True)
class Scores:
    """Of competitors against something, sorted by that and then by competitor."""

    against: Counts
    competitor: Counts
    half_points: Counts
    votes: Counts

    def at(self, against: int) -> dict[int, Score]:
        """By competitor."""
        own = slice(*np.searchsorted(self.against, [against, against + 1]))
        return self._scores(self.competitor[own], own)

    def of(self, competitor: int) -> dict[int, Score]:
        """By what it was against."""
        own = np.flatnonzero(self.competitor == competitor)
        return self._scores(self.against[own], own)

    def _scores(self, keys: Counts, own: slice | NDArray[np.intp]) -> dict[int, Score]:
        scores = map(Score, (self.half_points[own] / 2).tolist(), self.votes[own].tolist())
        return dict(zip(keys.tolist(), scores, strict=True))


@dataclass(frozen=True)
class Meetings:
    by_prompt: Scores
    by_opponent: Scores
    prompts: Counts
    """The numbers of those that have votes."""


def compute(contest: Contest) -> Meetings:
    votes = vote_log.counted_later(contest, grouped=True)()
    named = votes.group > 0
    cells, between = cells_of(votes.log[named], votes.group[named])
    wins, losses, ties = between.tallies()
    columns = *np.divmod(cells, votes.log.size), 2 * wins + ties, wins + losses + ties
    by_prompt = Scores(*(column.astype(np.int32) for column in columns))
    return Meetings(by_prompt, _by_opponent(votes.log), np.unique(by_prompt.against))


def _by_opponent(log: Log) -> Scores:
    pairs = PairTotals.of(log)
    first, second = pairs.items[pairs.first], pairs.items[pairs.second]
    columns = (
        np.append(second, first),
        np.append(first, second),
        2 * np.append(pairs.score, pairs.votes - pairs.score),
        np.tile(pairs.votes, 2),
    )
    order = np.lexsort((columns[1], columns[0]))
    return Scores(*(column[order].astype(np.int32) for column in columns))


def best_first(scores: dict[int, Score]) -> list[tuple[int, Score]]:
    """By Laplace's rule, so that one lucky vote does not lead."""
    smoothed = averages.laplace(
        [s.points for s in scores.values()], [s.votes for s in scores.values()]
    )
    rows = list(scores.items())
    return [rows[at] for at in np.argsort(-smoothed, kind="stable")]


PROMPTS = Cached(Job.Kind.PROMPTS, Snapshot[Meetings], compute)
