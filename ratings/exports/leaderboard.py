"""The leaderboard as a file."""

from collections.abc import Iterator
from operator import attrgetter

from ratings.exports.items import Details
from ratings.formats.writing import Chunks, text_for, written
from ratings.models import Contest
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
        details = Details(competitors.listed(contest), wanted, LEADERBOARD_COLUMNS, file_format)

    def chunks() -> Chunks:
        for rows in leaderboard.everything(contest, standings):
            more = details.of([row.id for row in rows]) if details else {}
            yield [
                (row.rank, row.id, text(row.title), *figures(row), *more.get(row.id, ()))
                for row in rows
            ]

    return written(
        [*LEADERBOARD_COLUMNS, *(details.names if details else ())], chunks(), file_format
    )
