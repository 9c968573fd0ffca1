"""The leaderboard as a file."""

from collections.abc import Iterator
from operator import attrgetter

from ratings.exports.items import Details
from ratings.formats.writing import Chunks, text_for, written
from ratings.models import Contest, Order
from ratings.results import competitors, groups, leaderboard
from ratings.results.standings import Standings

LEADERBOARD_COLUMNS = (
    *("rank", "id", "title", "image", "elo", "votes", "wins", "losses", "ties"),
    *("bt", "bt_low", "bt_high", "win_chance", "laplace", "stars", "liquidity"),
)


def leaderboard_file(
    contest: Contest, standings: Standings, file_format: str, *, for_owner: bool
) -> Iterator[str]:
    """The owner's has all that is known of each item, too."""
    text, figures = text_for(file_format), attrgetter(*LEADERBOARD_COLUMNS[3:])
    figures_after = {
        "average_place": contest.order == Order.PLACE,
        "grade": for_owner and contest.grades,
        "group": contest.counters.ranks_by_group,
    }
    last = [name for name, is_there in figures_after.items() if is_there]
    titles, details = groups.ranked_apart(contest), None
    if for_owner and not contest.counters.last_system:
        wanted, taken = ("author", "description", "link", "file"), [*LEADERBOARD_COLUMNS, *last]
        details = Details(competitors.listed(contest), wanted, taken, file_format)

    def last_cells(row: leaderboard.Row) -> Iterator[object]:
        group = titles.get(int(standings.group[row.id]))
        cells = {"average_place": row.place, "grade": row.grade, "group": group or None}
        return (text(cell) if isinstance(cell, str) else cell for cell in map(cells.get, last))

    def chunks() -> Chunks:
        for rows in leaderboard.everything(contest, standings):
            more = details.of([row.id for row in rows]) if details else {}
            yield [
                (row.rank, row.id, text(row.title), *figures(row), *more.get(row.id, ()))
                + (tuple(last_cells(row)) if last else ())
                for row in rows
            ]

    names = [*LEADERBOARD_COLUMNS, *(details.names if details else ()), *last]
    return written(names, chunks(), file_format)
