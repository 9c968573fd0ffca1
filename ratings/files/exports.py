"""Leaderboards, votes and invitations as CSV or JSON, a piece at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from django.db.models import Q

from ratings.files import cells
from ratings.models import Choice, Contest, Status, Voter
from ratings.models.database import rows_of, snapshot
from ratings.results import leaderboard, votes
from ratings.results.standings import Standings
from ratings.voting.claims import Progress, quietly

Chunks = Iterable[list[tuple[Any, ...]]]

LEADERBOARD_COLUMNS = (
    *("rank", "id", "title", "image", "elo", "votes", "wins", "losses", "ties"),
    *("bt", "bt_low", "bt_high", "win_chance", "laplace", "stars", "liquidity"),
)
VOTE_COLUMNS = ("left", "right", "winner", "left_id", "right_id", "voter", "time")


def _text_for(file_format: str) -> Callable[[str], str]:
    return cells.escape if file_format == "csv" else str


def leaderboard_file(contest: Contest, standings: Standings, file_format: str) -> Iterator[str]:
    text, figures = _text_for(file_format), attrgetter(*LEADERBOARD_COLUMNS[3:])
    chunks = (
        [(row.rank, row.id, text(row.title), *figures(row)) for row in rows]
        for rows in leaderboard.everything(contest, standings)
    )
    return _written(LEADERBOARD_COLUMNS, chunks, file_format)


def votes_file(
    contest: Contest, file_format: str, *, everything: bool = False, progress: Progress = quietly
) -> Iterator[str]:
    """The counted votes. With `everything`, also skips and void votes, and a `void` column."""
    text = _text_for(file_format)
    with snapshot():
        last = votes.last_vote_id(contest)
        items = contest.items.exclude(status=Status.STAGED).values_list("number", "title")
        titles = {number: text(title) for number, title in rows_of(items)}
        names, void = {}, {}
        people = contest.voters.filter(staged=False)
        for pk, name, imported, excluded, cleared in rows_of(
            people.values_list("pk", "name", "imported", "excluded", "clearing")
        ):
            if excluded or cleared:
                void[pk] = "excluded" if excluded else "cleared"
            if everything or pk not in void:
                names[pk] = text(name) if name or imported else f"voter-{pk}"
    winners = dict(Choice.choices)
    columns = ["id", "left", "right", "choice", "voter", "time", "undone"]
    wanted = Q() if everything else Q(undone=False, choice__lt=Choice.SKIP)

    def chunks() -> Chunks:
        done = 0
        for rows in votes.in_chunks(contest, 0, last, columns, wanted):
            yield [
                (
                    titles[left],
                    titles[right],
                    winners[choice],
                    left,
                    right,
                    names[voter],
                    _iso(time),
                )
                + (("undone" if undone else void.get(voter, ""),) if everything else ())
                for _, left, right, choice, voter, time, undone in rows
                if voter in names
            ]
            done += len(rows)
            progress("Writing votes", done, None if everything else contest.ledger.votes)

    return _written((*VOTE_COLUMNS, "void") if everything else VOTE_COLUMNS, chunks(), file_format)


def invitations_file(guests: Iterable[Voter], address: str) -> Iterator[str]:
    rows = [(cells.escape(guest.name), guest.link(address), guest.votes) for guest in guests]
    return _as_csv(("name", "link", "votes"), [rows])


def _iso(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, UTC).isoformat()


def _written(columns: Sequence[str], chunks: Chunks, file_format: str) -> Iterator[str]:
    return _as_csv(columns, chunks) if file_format == "csv" else _as_json(columns, chunks)


def _as_csv(columns: Sequence[str], chunks: Chunks) -> Iterator[str]:
    yield ",".join(columns) + "\r\n"
    for rows in chunks:
        piece = io.StringIO()
        csv.writer(piece).writerows(rows)
        yield piece.getvalue()


def _as_json(columns: Sequence[str], chunks: Chunks) -> Iterator[str]:
    yield "["
    separator = ""
    for rows in filter(None, chunks):
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        yield separator + json.dumps(records, ensure_ascii=False, allow_nan=False)[1:-1]
        separator = ",\n"
    yield "]\n"
