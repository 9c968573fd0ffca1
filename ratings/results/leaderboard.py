"""Leaderboard rows: live Elo and tallies, with the latest fit beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ratings.limits import SIZES
from ratings.maths import averages
from ratings.maths.certainty import too_close
from ratings.maths.elo import START
from ratings.maths.log import Floats
from ratings.models import Contest, Order, Rating, Status
from ratings.models.database import batches, rows_of
from ratings.results.standings import Standings

Place = tuple[int | None, int]
"""A rank, or None for an item with no votes, and an item's number."""

_EXPORT_CHUNK = 2000


@dataclass(slots=True)
class Row:
    rank: int | None
    id: int
    title: str
    author: str
    image: str | None
    picture: str | None
    width: int
    height: int
    elo: float
    wins: int
    losses: int
    ties: int
    votes: int
    laplace: float = 0.5

    # From the fit, so None for an item that it does not reach.
    bt: float | None = None
    bt_low: float | None = None
    bt_high: float | None = None
    bt_error: float | None = None
    win_chance: float | None = None
    stars: float | None = None
    liquidity: float | None = None
    first_chance: float | None = None
    best_rank: float | None = None
    worst_rank: float | None = None
    component: float | None = None

    close_to_next: bool = False

    def is_too_close_to(self, other: "Row") -> bool:
        if self.bt is None or self.bt_error is None or other.bt is None or other.bt_error is None:
            return False
        # Elo may put them in an order that the fit does not share.
        return self.bt < other.bt or too_close(self.bt, self.bt_error, other.bt, other.bt_error)


def page(
    contest: Contest, standings: Standings | None, order: str, start: int, count: int
) -> list[Row]:
    """Without standings, the order can only be Elo's."""
    if order == Order.ELO or standings is None:
        places = _live_places(contest, start, count + 1)
    else:
        places = _places(standings, order, start, count + 1)
    rows = rows_for(contest, standings, places)
    for row, following in pairwise(rows):
        row.close_to_next = row.is_too_close_to(following)
    return rows[:count]


def placed(standings: Standings | None, order: str, items: list[int]) -> list[Place]:
    """Some items with their ranks in `standings`, best first."""
    numbers = np.array(items, dtype=np.int64)
    ranks = np.zeros(len(numbers), dtype=np.int64)
    if standings:
        known = numbers < len(standings.listed)
        ranks[known] = standings.rank[order][numbers[known]]
    best_first = np.lexsort((ranks, ranks == 0))
    places = zip(ranks[best_first].tolist(), numbers[best_first].tolist(), strict=True)
    return [(rank or None, number) for rank, number in places]


def everything(contest: Contest, standings: Standings) -> Iterator[list[Row]]:
    """In the official order, as at the moment of `standings`."""
    places = _places(standings, contest.order, 0, len(standings.listed))
    for chunk in batches(places, _EXPORT_CHUNK):
        yield rows_for(contest, standings, chunk, live=False)


def _places(standings: Standings, order: str, start: int, count: int) -> list[Place]:
    ranking, stop = standings.ranking[order], start + count
    unranked = standings.unranked[max(0, start - len(ranking)) : max(0, stop - len(ranking))]
    return [
        *enumerate(ranking[start:stop].tolist(), start + 1),
        *((None, number) for number in unranked.tolist()),
    ]


def _live_places(contest: Contest, start: int, count: int) -> list[Place]:
    ratings = Rating.objects.filter(contest=contest, generation=contest.counters.generation)
    off_the_board = contest.items.filter(status__in=[Status.RETIRED, Status.DELETED])
    ranking = ratings.exclude(number__in=off_the_board.values("number")).order_by("-elo", "number")
    found = rows_of(ranking.values_list("number")[start : start + count])
    places: list[Place] = [(rank, number) for rank, (number,) in enumerate(found, start + 1)]
    if start + len(found) < min(start + count, contest.counters.active_items):
        skip = 0 if found else max(0, start - ranking.count())
        active = contest.items.filter(status=Status.ACTIVE).order_by("number")
        unranked = active.exclude(number__in=ratings.values("number")).values_list("number")
        places += [(None, n) for (n,) in rows_of(unranked[skip : skip + count - len(found)])]
    return places


def rows_for(
    contest: Contest, standings: Standings | None, places: Sequence[Place], *, live: bool = True
) -> list[Row]:
    """Items that have left the contest since `places` was made are left out."""
    if not places:
        return []
    numbers = [number for _, number in places]
    items = contest.items.filter(number__in=numbers, status=Status.ACTIVE)
    columns = items.values_list("number", "title", "author", "picture", "width", "height")
    content = {row[0]: row[1:] for row in rows_of(columns)}
    records = _records(contest, None if live else standings, numbers)
    rows = []
    for rank, number in places:
        if number in content:
            title, author, picture, width, height = content[number]
            image = contest.picture_url(picture, max(SIZES)) if picture else None
            elo, wins, losses, ties = records.get(number, (START, 0, 0, 0))
            shown = (title, author, image, picture, width, height)
            rows.append(Row(rank, number, *shown, elo, wins, losses, ties, wins + losses + ties))
    scores = [row.wins + row.ties / 2 for row in rows]
    _fill(rows, laplace=averages.laplace(scores, [row.votes for row in rows]))
    if standings:
        _add_fit([row for row in rows if row.id < len(standings.listed)], standings)
    return rows


def _records(
    contest: Contest, standings: Standings | None, numbers: list[int]
) -> dict[int, tuple[Any, ...]]:
    if standings:
        columns = (standings.elo, standings.wins, standings.losses, standings.ties)
        records = zip(*(column[numbers].tolist() for column in columns), strict=True)
        return dict(zip(numbers, records, strict=True))
    ratings = Rating.objects.filter(
        contest=contest, generation=contest.counters.generation, number__in=numbers
    )
    rows = rows_of(ratings.values_list("number", "elo", "wins", "losses", "ties"))
    return {row[0]: row[1:] for row in rows}


def _add_fit(rows: list[Row], standings: Standings) -> None:
    numbers = [row.id for row in rows]
    fit, certainty = standings.fit, standings.certainty
    # Only these rows' intervals are worked out, however large the contest.
    fit = replace(
        fit, rating=fit.rating[numbers], error=fit.error[numbers], component=fit.component[numbers]
    )
    average = averages.average(certainty.win_chance[numbers])
    _fill(
        rows,
        bt=fit.rating,
        bt_low=fit.low,
        bt_high=fit.high,
        bt_error=fit.error,
        component=np.where(fit.component < 0, np.nan, fit.component + 1),
        win_chance=certainty.win_chance[numbers],
        stars=averages.stars(average),
        liquidity=averages.liquidity_mean(average, [r.votes for r in rows], standings.liquidity),
        first_chance=certainty.first_chance[numbers],
        best_rank=certainty.best_rank[numbers],
        worst_rank=certainty.worst_rank[numbers],
    )


def _fill(rows: list[Row], **columns: Floats) -> None:
    for name, column in columns.items():
        for row, value in zip(rows, column.tolist(), strict=True):
            setattr(row, name, value if value == value else None)
