"""One contest ranked in every way, each measured against Bradley–Terry.

That fit is the baseline because it uses the most: who met whom, in all the votes. Stars and the
liquidity mean derive from it, so whatever parts them from it is their own doing.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np

from ratings.maths import agreement, averages
from ratings.maths.agreement import Agreement
from ratings.maths.averages import Liquidity
from ratings.maths.log import Floats, Ints
from ratings.models import Order
from ratings.results.standings import Standings

# Items with the same record should tie, whatever the fit's last digits say.
_DECIMALS = 6


class Method(StrEnum):
    VOTES = "votes"
    WIN_RATE = "rate"
    LAPLACE = "laplace"
    STARS = "stars"
    LIQUIDITY = "liquidity"
    ELO = Order.ELO.value
    BRADLEY_TERRY = Order.BRADLEY_TERRY.value


@dataclass(frozen=True)
class Cell:
    score: float
    rank: int
    climb: int
    """Places above the baseline's, or 0 where a tie could account for the difference."""


@dataclass(frozen=True)
class Row:
    item: int
    wins: int
    losses: int
    ties: int
    bump: float
    under: dict[Method, Cell]


@dataclass(frozen=True)
class Summary:
    agreement: Agreement
    first: Row
    joint_first: int
    """How many other items share first place."""
    moved: int
    furthest: Row | None
    """The item that this method moves most, if it moves any."""


@dataclass(frozen=True)
class _Ranking:
    """Arrays follow the items in their Bradley–Terry order."""

    scores: Floats
    ranks: Ints
    climbs: Ints
    likeness: agreement.Agreement


def _scores(standings: Standings, method: Method, liquidity: Liquidity | None) -> Floats:
    items = standings.ranking[Order.BRADLEY_TERRY]
    match method:
        case Method.VOTES:
            return standings.votes[items].astype(np.float64)
        case Method.WIN_RATE:
            return standings.points[items] / standings.votes[items]
        case Method.LAPLACE:
            return averages.laplace(standings.points[items], standings.votes[items])
        case Method.STARS:
            return averages.stars(averages.average(standings.certainty.win_chance[items]))
        case Method.LIQUIDITY:
            average = averages.average(standings.certainty.win_chance[items])
            liquidity = liquidity or standings.liquidity
            return averages.liquidity_mean(average, standings.votes[items], liquidity)
        case Method.ELO:
            return standings.elo[items]
        case Method.BRADLEY_TERRY:
            return standings.fit.rating[items]


# Moving a slider changes one method's ranking, and turning a page changes none.
@lru_cache(maxsize=2 * len(Method))
def _ranking(standings: Standings, method: Method, liquidity: Liquidity | None) -> _Ranking:
    scores = _scores(standings, method, liquidity).round(_DECIMALS)
    baseline = _scores(standings, Method.BRADLEY_TERRY, None).round(_DECIMALS)
    (first, last), (best, worst) = _places_spanned(scores), _places_spanned(baseline)
    climbs = np.maximum(best - last, 0) - np.maximum(first - worst, 0)
    return _Ranking(scores, first, climbs, agreement.between(baseline, scores))


class Rankings:
    """Of the items that have a rank, of which there must be one. Arrays follow `items`."""

    def __init__(self, standings: Standings, liquidity: Liquidity) -> None:
        self.standings = standings
        self.items = standings.ranking[Order.BRADLEY_TERRY]
        votes = standings.votes[self.items]
        self.median_votes = float(np.median(votes))
        self.bumps = averages.bump(votes, liquidity)
        self._by = {
            method: _ranking(standings, method, liquidity if method == Method.LIQUIDITY else None)
            for method in Method
        }

    def rows(self, method: Method, span: slice) -> list[Row]:
        return [self._row(n) for n in np.argsort(self._by[method].ranks, kind="stable")[span]]

    def rank_pairs(self, method: Method, most: int) -> list[tuple[int, int]]:
        """(The baseline's rank, the method's), for at most so many items, evenly spaced."""
        every = math.ceil(len(self.items) / most)
        ours, theirs = (self._by[each].ranks[::every] for each in (Method.BRADLEY_TERRY, method))
        return list(zip(ours.tolist(), theirs.tolist(), strict=True))

    def summary(self, method: Method) -> Summary:
        ranks, moves = self._by[method].ranks, np.abs(self._by[method].climbs)
        return Summary(
            self._by[method].likeness,
            first=self._row(int(ranks.argmin())),
            joint_first=int((ranks == 1).sum()) - 1,
            moved=int(np.count_nonzero(moves)),
            furthest=self._row(int(moves.argmax())) if moves.any() else None,
        )

    def _row(self, n: int) -> Row:
        item, standings = int(self.items[n]), self.standings
        return Row(
            item,
            wins=int(standings.wins[item]),
            losses=int(standings.losses[item]),
            ties=int(standings.ties[item]),
            bump=float(self.bumps[n]),
            under={
                method: Cell(float(by.scores[n]), int(by.ranks[n]), int(by.climbs[n]))
                for method, by in self._by.items()
            },
        )


def _places_spanned(scores: Floats) -> tuple[Ints, Ints]:
    """The first and last place that each item shares with its equals."""
    return agreement.ranks(scores), len(scores) + 1 - agreement.ranks(-scores)
