"""One voter's own ranking, and how it compares with the crowd's."""

from dataclasses import dataclass

import numpy as np

from ratings.maths import bradley_terry, taste
from ratings.maths.log import Log
from ratings.maths.sorting import Sorting
from ratings.models import Contest, Voter
from ratings.models.database import rows_of
from ratings.results import competitors
from ratings.results.competitors import Competitor
from ratings.results.lists import list_of
from ratings.results.standings import Standings, places_of
from ratings.voting.counting import VALID

MOST_SHOWN = 48


@dataclass(frozen=True)
class Favourite:
    rank: int
    competitor: Competitor
    wins: int
    votes: int
    crowd_rank: int | None


@dataclass(frozen=True)
class Favourites:
    votes: int = 0
    rows: tuple[Favourite, ...] = ()
    """Those that the voter picked at least once, best first."""
    agreed: int = 0
    compared: int = 0
    sorting: Sorting | None = None
    """For a voter who sorts. The rows are their list so far, then at rank 0 what it omits."""


def favourites_of(
    contest: Contest, voter: Voter, standings: Standings | None, part: slice
) -> Favourites:
    """Without `standings`, nothing in it depends on anyone else's votes.

    Of a sorted list, only a `part` is described.
    """
    cast = contest.votes.filter(VALID, voter=voter, ballot__isnull=False)
    votes = np.array(rows_of(cast.values_list("left", "right", "choice")), np.int64).reshape(-1, 3)
    # While they can vote, their picks would tell them which system wrote what.
    is_blind = contest.counters.last_system and not (contest.is_closed and contest.shows_results)
    if is_blind or not (len(votes) or contest.is_sorted):
        return Favourites()
    numbers, codes = np.unique(votes[:, :2].ravel(), return_inverse=True)
    own = Log(len(numbers), codes[0::2], codes[1::2], votes[:, 2])
    wins, losses, ties = own.tallies()

    crowd_rank, agreed, compared = np.zeros(len(numbers), np.int64), 0, 0
    if standings and len(votes) and numbers[-1] < len(standings.listed):
        crowd_rank, fit = standings.rank[contest.order][numbers], standings.fit
        crowd = fit.rating[numbers]
        if not voter.excluded:
            crowd = taste.ratings_without(own, crowd, fit.error[numbers], standings.votes[numbers])
        agreed, compared = taste.agreement(own, crowd)

    index = {number: at for at, number in enumerate(numbers.tolist())}

    def row(rank: int, competitor: Competitor) -> Favourite:
        if (at := index.get(competitor.number)) is None:
            return Favourite(rank, competitor, 0, 0, None)
        played = wins[at] + losses[at] + ties[at]
        return Favourite(rank, competitor, int(wins[at]), int(played), int(crowd_rank[at]) or None)

    if contest.is_sorted:
        if (sorting := list_of(contest, voter)) is None:
            return Favourites()
        ranked = [*sorting.ranked(), *((0, number) for number in sorting.left_out)][part]
        named = competitors.describe(contest, [number for _, number in ranked])
        rows = tuple(row(rank, named[number]) for rank, number in ranked)
        return Favourites(len(own), rows, agreed, compared, sorting)

    rating = bradley_terry.fit(own).rating
    picked = np.flatnonzero(wins)
    best = picked[np.argsort(-rating[picked], kind="stable")][: 2 * MOST_SHOWN].tolist()
    described = competitors.describe(contest, numbers[best].tolist())
    best = [code for code in best if described[numbers[code]].is_listed][:MOST_SHOWN]
    ranks = places_of(rating[best]).tolist()
    rows = tuple(row(rank, described[numbers[at]]) for rank, at in zip(ranks, best, strict=True))
    return Favourites(len(own), rows, agreed, compared)
