"""The SQL of the vote path, for SQLite and PostgreSQL alike.

It is written by hand because the ORM would cost more than all the rest of a vote. Every statement
is a look-up by index, so none grows with the contest.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC
from functools import lru_cache
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from ratings.maths.elo import START
from ratings.maths.exposure import ExposureCounts
from ratings.maths.pairing import Candidate
from ratings.models import Contest, ShownFile, Vote
from ratings.models.database import consistent_read
from ratings.voting.ballots import Ballot, pack_ballots, unpack_ballots
from ratings.voting.context import (
    UNRATED,
    BallotItem,
    Counters,
    Prompt,
    RatingRow,
    Side,
    VoterContext,
)

Row = tuple[Any, ...]

# Each list of names gives both a statement's columns and the fields that its values go to.
_CONTEST_FIELDS = [field.attname for field in Contest._meta.concrete_fields]
_FIXED_FIELDS = ("id", "name", "invited", "excluded")
_CHANGING_FIELDS = (
    *("votes", "skips", "last_serial", "earned_ballots"),
    *("undoable", "answered_at", "refilled_at"),
)
_VOTER_FIELDS = (
    *_FIXED_FIELDS,
    *_CHANGING_FIELDS,
    *("revoked", "pending_ballots", "first_ballots", "exposure"),
)
_changing_values = attrgetter(*_CHANGING_FIELDS)


def _columns(table: str, names: Iterable[str]) -> str:
    return ", ".join(f'{table}."{name}"' for name in names)


def _marks(count: int) -> str:
    return ",".join("?" * count)


_LOCK_CONTEST = """
    SELECT 1 FROM ratings_contestcounters
    WHERE contest_id = (SELECT id FROM ratings_contest WHERE slug = ?) FOR UPDATE"""

_VOTER = f"""
    SELECT {_columns("c", _CONTEST_FIELDS)}, {_columns("n", Counters._fields)},
        {_columns("v", _VOTER_FIELDS)}
    FROM ratings_contest c
    JOIN ratings_contestcounters n ON n.contest_id = c.id
    LEFT JOIN ratings_voter v ON v.contest_id = c.id AND v.key = ? AND v.clearing_id IS NULL
    WHERE c.slug = ? AND NOT c.deleted"""
_COUNTERS_FROM, _VOTER_FROM = len(_CONTEST_FIELDS), -len(_VOTER_FIELDS)

_SAVE_VOTER = f"""
    UPDATE ratings_voter SET {", ".join(f"{name} = ?" for name in _CHANGING_FIELDS)},
        pending_ballots = ?, exposure = ? WHERE id = ?"""

_COUNT = """
    UPDATE ratings_contestcounters SET votes = votes + ?, version = version + 1
    WHERE contest_id = ?"""

_LAST_CLEARED_SERIAL = """
    SELECT COALESCE(MAX(last_serial), 0) FROM ratings_voter WHERE contest_id = ? AND key = ?"""

_ITEMS_WITH_RATINGS = """
    FROM ratings_item i LEFT JOIN ratings_rating r
        ON r.contest_id = i.contest_id AND r.generation = ? AND r.competitor = i.competitor
    WHERE i.contest_id = ? AND i.status = 'active'"""

_SIDES = f"""
    SELECT i.number, i.competitor, i."group", {_columns("r", RatingRow._fields)}
    {_ITEMS_WITH_RATINGS} AND i.number IN (?, ?)"""

_CANDIDATES = f"""
    SELECT i.number, COALESCE(r.elo, {START}), COALESCE(r.wins + r.losses + r.ties, 0)
    {_ITEMS_WITH_RATINGS}"""

_BALLOT_ITEMS = f"""
    SELECT i.number, COALESCE(SUBSTR(i.text, 1, 80), i.title), i.description, i.link, i.html,
        i."group", i.competitor, g.title, g.html,
        {_columns("f", ShownFile._fields)}, {_columns("p", ShownFile._fields)}
    FROM ratings_item i LEFT JOIN ratings_file f ON f.name = i.file_id
    LEFT JOIN ratings_group g ON g.contest_id = i.contest_id AND g.number = i."group"
    LEFT JOIN ratings_file p ON p.name = g.file_id
    WHERE i.contest_id = ? AND i.status = 'active' AND i.number IN"""

_MAY_BE_SHOWN = "FROM ratings_item WHERE contest_id = ? AND status = 'active' AND competitor > 0"
_GROUPS_WITH_PAIRS = f"""
    SELECT "group" {_MAY_BE_SHOWN} GROUP BY "group" HAVING MIN(competitor) < MAX(competitor)"""

_RATING_COLUMNS = ("contest_id", "generation", "competitor", *RatingRow._fields)
_RATING_MARKS = f"({_marks(len(_RATING_COLUMNS))})"
_SAVE_RATINGS = f"""
    INSERT INTO ratings_rating ({", ".join(_RATING_COLUMNS)}) VALUES {{rows}}
    ON CONFLICT (contest_id, generation, competitor) DO UPDATE SET
    {", ".join(f"{name} = excluded.{name}" for name in RatingRow._fields)}"""

_MATCH_HISTORY = """
    WITH RECURSIVE chain (own, id) AS (
        SELECT CAST(? AS INTEGER), CAST(? AS BIGINT)
        UNION ALL
        SELECT own, CASE own WHEN left_competitor THEN left_previous ELSE right_previous END
        FROM chain JOIN ratings_vote USING (id))
    SELECT left_competitor + right_competitor - own,
        CASE own WHEN left_competitor THEN choice ELSE 2 - choice END,
        CASE own WHEN left_competitor THEN left_before ELSE right_before END
    FROM chain JOIN ratings_vote USING (id) WHERE NOT undone ORDER BY chain.id"""

# An undone vote counts too: only the undo itself may offer its pair again.
_JUDGED_PAIR = "SELECT 1 FROM ratings_vote WHERE voter_id = ? AND ballot IS NOT NULL"

# With IN, or with OR inside one look-up, SQLite would read all of the voter's votes.
_JUDGED = f"""
    WHERE EXISTS ({_JUDGED_PAIR} AND left_item = ? AND right_item = opponents.column1)
        OR EXISTS ({_JUDGED_PAIR} AND right_item = ? AND left_item = opponents.column1)"""

_OWN_STEPS = "FROM ratings_sortingstep WHERE contest_id = ? AND voter = ?"
_ADD_STEP = """
    INSERT INTO ratings_sortingstep (contest_id, voter, step, ballot, state)
    VALUES (?, ?, ?, ?, ?)"""


@lru_cache(maxsize=8)
def _save_ratings(count: int) -> str:
    return _SAVE_RATINGS.format(rows=",".join([_RATING_MARKS] * count))


@lru_cache
def _insert_vote(*columns: str) -> str:
    return f"INSERT INTO ratings_vote ({', '.join(columns)}) VALUES ({_marks(len(columns))})"


@lru_cache(maxsize=256)
def _contest_from(row: Row) -> Contest:
    """Shared between requests, so never changed. Any edit gives another row, and a new object."""
    contest = Contest.from_db(DEFAULT_DB_ALIAS, [], row)
    if contest.closes_at:
        # SQLite's times come without their zone.
        contest.closes_at = contest.closes_at.replace(tzinfo=contest.closes_at.tzinfo or UTC)
    return contest


@contextmanager
def writing() -> Iterator["Statements"]:
    """One transaction. It has been committed to disk when the block ends."""
    connection = connections[DEFAULT_DB_ALIAS]
    with transaction.atomic(), connection.wrap_database_errors:
        yield Statements(connection)


@contextmanager
def reading() -> Iterator["Statements"]:
    """One moment's state, read without any lock."""
    connection = connections[DEFAULT_DB_ALIAS]
    with consistent_read(), connection.wrap_database_errors:
        yield Statements(connection)


class Statements:
    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self._sqlite = connection.vendor == "sqlite"
        # On PostgreSQL, this kind of cursor spares the server planning each statement afresh.
        driver: Any = connection.Database  # type: ignore[attr-defined]
        self._cursor = driver.Cursor(connection.connection)

    def _run(self, sql: str, values: Sequence[Any]) -> Any:
        return self._cursor.execute(sql if self._sqlite else sql.replace("?", "%s"), values)

    def _rows(self, sql: str, values: Sequence[Any]) -> list[Row]:
        rows: list[Row] = self._run(sql, values).fetchall()
        return rows

    def lock_voter(self, slug: str, key: str) -> VoterContext | None:
        """Lock the contest, then read it and its voter. On SQLite, BEGIN has taken the lock."""
        if not self._sqlite:
            self._run(_LOCK_CONTEST, (slug,))
        return self.read_voter(slug, key)

    def read_voter(self, slug: str, key: str) -> VoterContext | None:
        """None if there is no such contest, or the key is that of a revoked invitation."""
        rows = self._rows(_VOTER, (key, slug))
        if not (rows and key):
            return None
        row = rows[0]
        contest = _contest_from(row[:_COUNTERS_FROM])
        counters = Counters._make(row[_COUNTERS_FROM:_VOTER_FROM])
        stored = dict(zip(_VOTER_FIELDS, row[_VOTER_FROM:], strict=True))
        if stored["id"] is None:
            ((serial,),) = self._rows(_LAST_CLEARED_SERIAL, (contest.pk, key))
            return VoterContext(contest, counters, key, last_serial=serial)
        if stored.pop("revoked"):
            return None
        stored["pending_ballots"] = unpack_ballots(stored["pending_ballots"])
        stored["first_ballots"] = unpack_ballots(stored["first_ballots"])
        stored["exposure"] = ExposureCounts(stored["exposure"])
        return VoterContext(contest, counters, key, **stored)

    def save_voter(self, voter: VoterContext, counted_votes: int = 0) -> None:
        packed = pack_ballots(voter.pending_ballots), bytes(voter.exposure)
        self._run(_SAVE_VOTER, (*_changing_values(voter), *packed, voter.id))
        self._run(_COUNT, (counted_votes, voter.contest.pk))

    def sides(self, voter: VoterContext, ballot: Ballot) -> dict[int, Side]:
        """By number, those of the ballot's items that are still in the contest."""
        values = (voter.counters.generation, voter.contest.pk, ballot.left, ballot.right)
        return {
            item: Side(competitor, group, UNRATED if rating[0] is None else RatingRow._make(rating))
            for item, competitor, group, *rating in self._rows(_SIDES, values)
        }

    def save_ratings(
        self, contest_id: int, generation: int, ratings: Mapping[int, RatingRow]
    ) -> None:
        rows = [(contest_id, generation, number, *rating) for number, rating in ratings.items()]
        self._run(_save_ratings(len(rows)), [value for row in rows for value in row])

    def append_vote(self, columns: Mapping[str, object]) -> int:
        """Returns the vote's id."""
        sql, values = _insert_vote(*columns), tuple(columns.values())
        if self._sqlite:
            return int(self._run(sql, values).lastrowid)
        return int(self._rows(f"{sql} RETURNING id", values)[0][0])

    def match_history(self, competitor: int, last_vote: int | None) -> list[Row]:
        """A competitor's counted votes since the last recompute, in order.

        Each is its opponent, its half points, and its own rating before.
        """
        return self._rows(_MATCH_HISTORY, (competitor, last_vote))

    def save_ratings_before(self, votes: Sequence[Vote]) -> None:
        for vote in votes:
            self._run(
                "UPDATE ratings_vote SET left_before = ?, right_before = ? WHERE id = ?",
                (vote.left_before, vote.right_before, vote.pk),
            )

    def ballot_items(self, voter: VoterContext, numbers: Collection[int]) -> dict[int, BallotItem]:
        """Those that are still in the contest."""
        rows = self._rows(f"{_BALLOT_ITEMS} ({_marks(len(numbers))})", (voter.contest.pk, *numbers))
        found, width = {}, len(ShownFile._fields)
        for number, title, about, link, html, group, competitor, name, prompt, *files in rows:
            file, above = ShownFile.of(files[:width]), None
            # Beside its content, any word about an item might name its system.
            if voter.counters.last_system and (file or html is not None):
                title, about, link = "" if file else title, "", ""
            if group:
                above = Prompt(name, prompt, ShownFile.of(files[width:]))
            found[number] = BallotItem(title, about, link, file, html, above, group, competitor)
        return found

    def groups_with_pairs(self, voter: VoterContext) -> list[int | None]:
        return [group for (group,) in self._rows(_GROUPS_WITH_PAIRS, (voter.contest.pk,))]

    def members(self, voter: VoterContext, group: int | None) -> dict[int, int]:
        """The competitor of each of a group's items."""
        sql = (
            f'SELECT number, competitor {_MAY_BE_SHOWN} AND "group" {"= ?" if group else "IS NULL"}'
        )
        return dict(sorted(self._rows(sql, [voter.contest.pk, *filter(None, [group])])))

    def items_by(self, voter: VoterContext, author_key: str) -> set[int]:
        sql = "SELECT number FROM ratings_item WHERE contest_id = ? AND author_key = ?"
        return {number for (number,) in self._rows(sql, (voter.contest.pk, author_key))}

    def judged_against(self, voter: VoterContext, item: int, opponents: Sequence[int]) -> set[int]:
        """Those of `opponents` that the voter has judged, or skipped, together with `item`."""
        sql = f"SELECT * FROM (VALUES {','.join(['(?)'] * len(opponents))}) AS opponents {_JUDGED}"
        return {row[0] for row in self._rows(sql, (*opponents, *2 * (voter.id, item)))}

    def candidates(
        self, voter: VoterContext, numbers: Collection[int] | None = None
    ) -> list[Candidate]:
        """Active items as pairing sees them: all, or those among `numbers`."""
        sql = (
            _CANDIDATES
            if numbers is None
            else f"{_CANDIDATES} AND i.number IN ({_marks(len(numbers))})"
        )
        rows = self._rows(sql, (voter.counters.generation, voter.contest.pk, *(numbers or ())))
        return list(map(Candidate._make, rows))

    def active_numbers(self, voter: VoterContext) -> list[int]:
        sql = "SELECT number FROM ratings_item WHERE contest_id = ? AND status = 'active'"
        return sorted(number for (number,) in self._rows(sql, (voter.contest.pk,)))

    def leaders(self, voter: VoterContext, count: int) -> list[int]:
        rows = self._rows(
            """SELECT competitor FROM ratings_rating WHERE contest_id = ? AND generation = ?
            ORDER BY elo DESC, competitor LIMIT ?""",
            (voter.contest.pk, voter.counters.generation, count),
        )
        return [number for (number,) in rows]

    def sorting_steps(self, voter: VoterContext, count: int) -> list[Row]:
        """The latest first, each as its step, its ballot and its state."""
        sql = f"SELECT step, ballot, state {_OWN_STEPS} ORDER BY step DESC LIMIT ?"
        return self._rows(sql, (voter.contest.pk, voter.id, count))

    def add_sorting_step(self, voter: VoterContext, ballot: int, state: bytes, keep: int) -> None:
        own = voter.contest.pk, voter.id
        self._run(f"DELETE {_OWN_STEPS} AND step <= ?", (*own, voter.step - keep))
        self._run(_ADD_STEP, (*own, voter.step, ballot, state))

    def drop_sorting_step(self, voter: VoterContext, step: int) -> None:
        self._run(f"DELETE {_OWN_STEPS} AND step = ?", (voter.contest.pk, voter.id, step))
