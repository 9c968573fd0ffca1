"""Leaderboard rows: live Elo and tallies, with the latest fit beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ratings.limits import SIZES
from ratings.maths import averages, grades
from ratings.maths.certainty import too_close
from ratings.maths.elo import START, expected
from ratings.maths.log import Floats, Ints
from ratings.models import Contest, Order, Rating, ShownFile, Status
from ratings.models.database import batches, rows_of
from ratings.results import competitors, groups
from ratings.results.competitors import Competitor
from ratings.results.standings import EQUAL_WITHIN, Standings, places_of
from ratings.voting.context import UNRATED, RatingRow, rating_rows

Place = tuple[int | None, int]
"""A rank, or None if it has no votes, and a competitor's number."""

_EXPORT_CHUNK = 2000


@dataclass(slots=True)
class Row:
    rank: int | None
    id: int
    title: str
    author: str
    file: ShownFile | None
    image: str | None
    elo: float
    wins: int
    losses: int
    ties: int
    votes: int
    rating: float
    """The one that the rows are ordered by."""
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

    place: float | None = None
    """Its average in the voters' lists, where the rows are ordered by that."""
    placed_above: float = 0
    """The share of the other items that it is above, on average."""
    grade: str | None = None
    close_to_next: bool = False

    @property
    def strength(self) -> float:
        """Its chance of beating an average item. Unlike `win_chance`, it follows `rating`."""
        return expected(self.rating, START) if self.place is None else self.placed_above

    def is_too_close_to(self, other: "Row") -> bool:
        if self.bt is None or self.bt_error is None or other.bt is None or other.bt_error is None:
            return False
        # Elo may put them in an order that the fit does not share.
        return self.bt < other.bt or too_close(self.bt, self.bt_error, other.bt, other.bt_error)


def page(
    contest: Contest,
    standings: Standings | None,
    order: str,
    start: int,
    count: int,
    group: int | None = None,
) -> list[Row]:
    """Without standings, the order can only be Elo's. A `group` is one that is ranked apart."""
    if order == Order.ELO or standings is None:
        places = _live_places(contest, start, count + 1, group)
    else:
        places = _places(standings, order, start, count + 1, group)
    rows = rows_for(contest, standings, places, order)
    for row, following in pairwise(rows):
        row.close_to_next = row.place is None and row.is_too_close_to(following)
    return rows[:count]


def size_of(contest: Contest, group: int | None) -> int:
    if group is None:
        return competitors.count_listed(contest)
    return groups.listing(contest).sizes.get(group, 0)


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
    if contest.counters.ranks_by_group:
        group_of = standings.group.tolist()
        places.sort(key=lambda place: group_of[place[1]])
    for chunk in batches(places, _EXPORT_CHUNK):
        yield rows_for(contest, standings, chunk, contest.order, live=False)


def _places(
    standings: Standings, order: str, start: int, count: int, group: int | None = None
) -> list[Place]:
    def own(numbers: Ints) -> Ints:
        return numbers if group is None else numbers[standings.group[numbers] == group]

    ranking, stop = own(standings.ranking[order]), start + count
    rest = own(standings.unranked(order)) if stop > len(ranking) else ranking[:0]
    unranked = rest[max(0, start - len(ranking)) : max(0, stop - len(ranking))]
    return [
        *zip(
            standings.rank[order][ranking[start:stop]].tolist(),
            ranking[start:stop].tolist(),
            strict=True,
        ),
        *((None, number) for number in unranked.tolist()),
    ]


def _live_places(contest: Contest, start: int, count: int, group: int | None) -> list[Place]:
    ratings = Rating.objects.filter(contest=contest, generation=contest.counters.generation)
    gone = competitors.rows(contest).filter(status__in=[Status.RETIRED, Status.DELETED])
    ranking = ratings.exclude(competitor__in=gone.values("number")).order_by("-elo", "competitor")
    listed = competitors.listed(contest)
    if group is not None:
        listed = groups.items_of(contest, group)
        ranking = ranking.filter(competitor__in=listed.values("number"))
    found = rows_of(ranking.values_list("competitor", "elo")[start : start + count])
    ranks = start + places_of(np.array([elo for _, elo in found]))
    if start and found:
        # The first rows may share their place with the last of the page before.
        ranks[ranks == start + 1] = ranking.filter(elo__gt=found[0][1] + EQUAL_WITHIN).count() + 1
    places: list[Place] = [(rank, n) for rank, (n, _) in zip(ranks.tolist(), found, strict=True)]
    if start + len(found) < min(start + count, size_of(contest, group)):
        skip = 0 if found else max(0, start - ranking.count())
        unranked = (
            listed.order_by("number")
            .exclude(number__in=ratings.values("competitor"))
            .values_list("number")
        )
        places += [(None, n) for (n,) in rows_of(unranked[skip : skip + count - len(found)])]
    return places


def rows_for(
    contest: Contest,
    standings: Standings | None,
    places: Sequence[Place],
    order: str,
    *,
    live: bool = True,
) -> list[Row]:
    """Competitors that have left the contest since `places` was made are left out."""
    if not places:
        return []
    numbers = [number for _, number in places]
    described = competitors.describe(contest, numbers)
    ratings = _ratings(contest, None if live else standings, numbers)
    rows = [
        _row(contest, rank, described[number], ratings.get(number, UNRATED))
        for rank, number in places
        if number in described and described[number].is_listed
    ]
    scores = [row.wins + row.ties / 2 for row in rows]
    _fill(rows, laplace=averages.laplace(scores, [row.votes for row in rows]))
    if standings:
        _add_fit([row for row in rows if row.id < len(standings.listed)], standings)
    for row in rows if order == Order.BRADLEY_TERRY else ():
        row.rating = row.elo if row.bt is None else row.bt
    if standings and standings.lists and order == Order.PLACE:
        known = [row for row in rows if row.id < len(standings.listed)]
        _fill(known, place=standings.lists.place[[row.id for row in known]])
        size = int(standings.listed.sum())
        for row in known:
            row.placed_above = (size - (row.place or size)) / max(size - 1, 1)
    if standings and order == contest.order and (boundaries := grades.parsed(contest.grades)):
        for row in (row for row in rows if row.id < len(standings.group)):
            ranked = int(standings.ranked_in_group[standings.group[row.id]])
            row.grade = grades.grade_of(boundaries, row.rank, ranked)
    return rows


def _row(contest: Contest, rank: int | None, competitor: Competitor, rating: RatingRow) -> Row:
    return Row(
        rank=rank,
        id=competitor.number,
        title=competitor.title,
        author=competitor.author,
        file=competitor.file,
        image=competitor.file and contest.picture_url(competitor.file, max(SIZES)),
        elo=rating.elo,
        wins=rating.wins,
        losses=rating.losses,
        ties=rating.ties,
        votes=rating.votes,
        rating=rating.elo,
    )


def _ratings(
    contest: Contest, standings: Standings | None, numbers: list[int]
) -> dict[int, RatingRow]:
    if standings is None:
        current = Rating.objects.filter(contest=contest, generation=contest.counters.generation)
        return rating_rows(current.filter(competitor__in=numbers))
    columns = (standings.elo, standings.wins, standings.losses, standings.ties)
    return {
        number: RatingRow(elo=elo, wins=wins, losses=losses, ties=ties)
        for number, elo, wins, losses, ties in zip(
            numbers, *(column[numbers].tolist() for column in columns), strict=True
        )
    }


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
