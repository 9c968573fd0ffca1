"""A contest's votes replayed under Elo, the film's formula and its caret repair. Reads only."""

from dataclasses import dataclass

import numpy as np

from ratings.maths import agreement, elo, replays
from ratings.maths.agreement import Agreement
from ratings.maths.formulas import Fault, Formula
from ratings.maths.log import Floats, Ints, Log
from ratings.maths.replays import Example, Replay
from ratings.models import Contest, Job
from ratings.models.database import consistent_read
from ratings.results import competitors
from ratings.results.cache import Cached, Snapshot
from ratings.voting import vote_log

PLACES_KEPT = 500
ITEMS_FOLLOWED = 5
_PATH_POINTS = 120


@dataclass(frozen=True)
class Place:
    item: int
    rank: int
    rating: float
    climb: int
    """Places gained over the item's rank under Elo."""


@dataclass(frozen=True)
class Replayed:
    """What one formula made of the votes. Items are numbers, since titles may change."""

    places: tuple[Place, ...]
    against_elo: Agreement
    moved: int
    """Items whose rank is not their rank under Elo."""
    faults: dict[Fault, int]
    examples: dict[Fault, list[Example]]
    forecasts: int
    forecasts_right: int
    paths: dict[int, list[tuple[int, float]]]
    """(votes so far, rating) for each of Elo's leaders."""

    @property
    def accuracy(self) -> float | None:
        return self.forecasts_right / self.forecasts if self.forecasts else None


@dataclass(frozen=True)
class Comparison:
    votes: int
    items: int
    """Those that are ranked: in the contest, and with a vote."""
    fixed_k: float | None
    under: dict[Formula, Replayed]


def compute(contest: Contest) -> Comparison:
    with consistent_read():
        read_votes = vote_log.counted_later(contest)
        numbers = competitors.listed(contest).values_list("number", flat=True)
        active = np.fromiter(numbers, np.int64)
    return compare(read_votes().log, active, contest.counters.fixed_k)


def compare(log: Log, active: Ints, fixed_k: float | None) -> Comparison:
    """Every vote is replayed, but only `active` items are ranked."""
    # Elo goes first, to say whose paths to follow: keeping everyone's would not fit in memory.
    table = elo.Table(log.size, fixed_k)
    for stage in replays.stages(log, _PATH_POINTS):
        table.play(stage)
    ranked = np.intersect1d(np.flatnonzero(table.votes), active)
    elo_ratings = np.array(table.elo)[ranked]
    under = {formula: _replay(formula, log, fixed_k, ranked, elo_ratings) for formula in Formula}
    return Comparison(len(log), len(ranked), fixed_k, under)


def _replay(
    formula: Formula, log: Log, fixed_k: float | None, ranked: Ints, elo_ratings: Floats
) -> Replayed:
    replay = Replay(formula, log.size, fixed_k)
    leaders = ranked[_best(elo_ratings, ITEMS_FOLLOWED)].tolist()
    paths = {item: [(0, elo.START)] for item in leaders}
    for stage in replays.stages(log, _PATH_POINTS):
        replay.play(stage)
        for item, path in paths.items():
            path.append((replay.played, replay.ratings[item]))

    ratings = np.array(replay.ratings)[ranked]
    ranks = agreement.ranks(ratings)
    climbs = agreement.ranks(elo_ratings) - ranks
    return Replayed(
        places=tuple(
            Place(int(ranked[n]), int(ranks[n]), float(ratings[n]), int(climbs[n]))
            for n in _best(ratings, PLACES_KEPT)
        ),
        against_elo=agreement.between(elo_ratings, ratings),
        moved=int(np.count_nonzero(climbs)),
        faults=replay.faults,
        examples=replay.examples,
        forecasts=replay.forecasts,
        forecasts_right=replay.forecasts_right,
        paths=paths,
    )


def _best(ratings: Floats, most: int) -> Ints:
    return np.argsort(-ratings, kind="stable")[:most]


FORMULAS = Cached(Job.Kind.FORMULAS, Snapshot[Comparison], compute)
