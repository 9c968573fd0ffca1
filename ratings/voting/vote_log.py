"""Reads a contest's counted votes into columns."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from django.db.models import Max, Q

from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.maths.log import Floats, Ints, Log
from ratings.models import Contest, ContestCounters, Vote
from ratings.models.database import consistent_read, rows_of
from ratings.voting.counting import VALID, void_voters

_CHUNK = 20_000
_ROW = [("id", "i8"), ("left", "i8"), ("right", "i8"), ("choice", "i8"), ("voter", "i8")]


@dataclass(frozen=True)
class Votes:
    log: Log
    """Of competitors, by their numbers, so 0 is never used."""
    voter: Ints
    """Voter ids."""
    time: Floats
    """NaN where unknown, and empty unless asked for."""
    group: Ints
    """0 for none, and empty unless asked for."""


def last_vote_id(contest: Contest) -> int:
    return int(Vote.objects.filter(contest=contest).aggregate(last=Max("pk"))["last"] or 0)


def voter_ids(contest: Contest, which: Q) -> list[int]:
    return [pk for (pk,) in rows_of(contest.voters.filter(which).values_list("pk"))]


def voter_name(pk: int, name: str, imported: bool) -> str:
    """In exports."""
    return name if name or imported else f"voter-{pk}"


def counted_later(contest: Contest, *, grouped: bool = False) -> Callable[[], Votes]:
    """Fixes now which votes the ratings rest on, and returns the function that reads them.

    Reading takes seconds, and a snapshot held that long lets SQLite's log grow and slow every vote.
    Outside one, the only change that can slip in is an undo, which makes the result stale anyway.
    """
    with consistent_read():
        void = voter_ids(contest, void_voters())
        return partial(read, contest, 0, last_vote_id(contest), without=void, grouped=grouped)


def read(
    contest: Contest,
    after: int,
    through: int,
    *,
    without: Collection[int],
    timed: bool = False,
    grouped: bool = False,
    progress: Progress = no_progress,
) -> Votes:
    """The valid votes in a range of ids, less those of the voters `without`."""
    columns = _ROW + timed * [("time", "f8")] + grouped * [("group", "f8")]
    chunks = [np.empty(0, columns)]
    for rows in in_chunks(contest, after, through, [name for name, _ in columns], VALID):
        chunks.append(np.array(rows, columns))
        progress(Activity.READING_VOTES, 0, None)
    table = np.concatenate(chunks)
    del chunks
    kept = ~np.isin(table["voter"], list(without))
    size = ContestCounters.objects.get(contest=contest).last_competitor + 1
    log = Log(size, table["left"][kept], table["right"][kept], table["choice"][kept])
    time = table["time"][kept] if timed else np.empty(0)
    group = np.nan_to_num(table["group"][kept] if grouped else np.empty(0)).astype(np.int64)
    return Votes(log, table["voter"][kept], time, group)


def in_chunks(
    contest: Contest, after: int, through: int, columns: list[str], wanted: Q
) -> Iterator[list[tuple[Any, ...]]]:
    """Rows of the log in order, a bounded number at a time. The first column must be the id."""
    votes = Vote.objects.filter(wanted, contest=contest, pk__lte=through).order_by("pk")
    while rows := rows_of(votes.filter(pk__gt=after).values_list(*columns)[:_CHUNK]):
        yield rows
        after = rows[-1][0]
