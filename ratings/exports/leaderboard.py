"""The leaderboard as a file."""

from collections.abc import Iterator
from operator import attrgetter

from ratings.exports.items import Details
from ratings.formats.writing import Chunks, text_for, written
from ratings.models import Contest, Order
from ratings.results import competitors, leaderboard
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
    details = None
    if for_owner and not contest.counters.last_system:
        wanted = ("author", "description", "link", "file")
        details = Details(
            competitors.listed(contest),
            wanted,
            [*LEADERBOARD_COLUMNS, "grade"] if contest.grades else LEADERBOARD_COLUMNS,
            file_format,
        )

    more_figures = {
        "average_place": contest.order == Order.PLACE,
        "grade": for_owner and contest.grades,
    }
    last = [name for name, is_there in more_figures.items() if is_there]

    def more_of(row: leaderboard.Row) -> list[object]:
        values = {"average_place": row.place, "grade": row.grade and text(row.grade)}
        return [values[name] for name in last]

    def chunks() -> Chunks:
        for rows in leaderboard.everything(contest, standings):
            more = details.of([row.id for row in rows]) if details else {}
            yield [
                (
                    row.rank,
                    row.id,
                    text(row.title),
                    *figures(row),
                    *(more_of(row) if last else ()),
                    *more.get(row.id, ()),
                )
                for row in rows
            ]

    return written(
        [*LEADERBOARD_COLUMNS, *last, *(details.names if details else ())], chunks(), file_format
    )
