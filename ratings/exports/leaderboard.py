"""The leaderboard as a file."""

from collections.abc import Iterator
from operator import attrgetter

from ratings.formats.writing import text_for, written
from ratings.models import Contest
from ratings.results import leaderboard
from ratings.results.standings import Standings

LEADERBOARD_COLUMNS = (
    *("rank", "id", "title", "image", "elo", "votes", "wins", "losses", "ties"),
    *("bt", "bt_low", "bt_high", "win_chance", "laplace", "stars", "liquidity"),
)


def leaderboard_file(contest: Contest, standings: Standings, file_format: str) -> Iterator[str]:
    text, figures = text_for(file_format), attrgetter(*LEADERBOARD_COLUMNS[3:])
    chunks = (
        [(row.rank, row.id, text(row.title), *figures(row)) for row in rows]
        for rows in leaderboard.everything(contest, standings)
    )
    return written(LEADERBOARD_COLUMNS, chunks, file_format)
