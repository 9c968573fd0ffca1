"""Replays the vote log: to check the stored ratings, or to write new ones beside them."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from django.db import connection
from django.db.models import Q

from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.maths import elo
from ratings.maths.log import Floats, Log
from ratings.models import Contest, ContestCounters, MatchHistory, Rating
from ratings.models.database import batches, consistent_read, insert_columns
from ratings.voting import vote_log
from ratings.voting.context import UNRATED, RatingRow, rating_rows
from ratings.voting.sql import Statements
from ratings.voting.staging import StagedChange

T = TypeVar("T")

_PLAY_CHUNK = 50_000
_WRITE_BATCH = 1000
_LAST_STEP_VOTES = 200


class _Replay:
    def __init__(self, fixed_k: float | None) -> None:
        self.table = elo.Table(0, fixed_k)
        self.tallies = np.zeros((0, 3), dtype=np.int64)
        self.votes = 0

    def play(self, log: Log, progress: Progress) -> Floats:
        """Returns both ratings after each vote, flattened."""
        self.table.grow(log.size)
        self.tallies = np.pad(self.tallies, ((0, log.size - len(self.tallies)), (0, 0)))
        self.tallies += np.column_stack(log.tallies())
        self.votes += len(log)
        trace = np.empty(2 * len(log))
        for start in range(0, len(log), _PLAY_CHUNK):
            progress(Activity.REPLAYING_VOTES, start, len(log))
            stop = start + _PLAY_CHUNK
            trace[2 * start : 2 * stop] = self.table.play(log[start:stop])
        return trace

    def ratings(self, numbers: list[int]) -> dict[int, RatingRow]:
        return {
            number: RatingRow(elo=self.table.elo[number], wins=wins, losses=losses, ties=ties)
            for number, (wins, losses, ties) in zip(
                numbers, self.tallies[numbers].tolist(), strict=True
            )
        }


@dataclass(frozen=True)
class Difference:
    number: int
    stored: RatingRow
    replayed: RatingRow


@dataclass(frozen=True)
class Check:
    stored_votes: int
    replayed_votes: int
    differences: list[Difference]

    @property
    def passed(self) -> bool:
        return self.stored_votes == self.replayed_votes and not self.differences


def verify(contest: Contest, progress: Progress = no_progress) -> Check:
    """Compare the stored ratings and tallies with a replay. People may vote meanwhile."""
    with consistent_read():
        counters = ContestCounters.objects.get(contest=contest)
        log = vote_log.counted_later(contest)().log
        stored = rating_rows(Rating.objects.filter(contest=contest, generation=counters.generation))
    replay = _Replay(counters.fixed_k)
    replay.play(log, progress)
    differences = []
    for number, replayed in replay.ratings(list(range(log.size))).items():
        found = stored.get(number, UNRATED)
        # Two machines may round a power differently in its last bit.
        if found.tallies != replayed.tallies or not math.isclose(
            found.elo, replayed.elo, abs_tol=1e-7
        ):
            differences.append(Difference(number, found, replayed))
    return Check(counters.votes, len(log), differences)


def recompute(
    change: StagedChange,
    *,
    fixed_k: float | None,
    void: Q,
    publish: Callable[[ContestCounters], T],
) -> T:
    """Write a new generation of ratings, and switch to it in one small step.

    `void` finds the voters whose votes will be void once `publish`, which runs inside that last
    step, has made the change. Until then nothing shows, so a kill leaves the old state.
    """
    contest, replay = change.contest, _Replay(fixed_k)

    def catch_up(
        after: int, through: int, step: Callable[[], AbstractContextManager[object]], tell: Progress
    ) -> int:
        without = vote_log.voter_ids(contest, void)
        log = vote_log.read(contest, after, through, without=without, progress=tell).log
        for batch in batches(_histories(log, replay.play(log, tell)), _WRITE_BATCH):
            matches = dict(batch)
            ratings = replay.ratings(list(matches))
            with step():
                Statements(connection).save_ratings(contest.pk, change.generation, ratings)
                columns: dict[str, Iterable[object]] = {
                    "competitor": matches.keys(),
                    "matches": matches.values(),
                }
                insert_columns(
                    MatchHistory, columns, contest=contest.pk, generation=change.generation
                )
        return len(log)

    reached, behind = 0, math.inf
    # Votes keep coming, so each round replays those that came during the one before.
    while behind > _LAST_STEP_VOTES:
        with change.step() as counters:
            counters.undo_floor_id = last = vote_log.last_vote_id(contest)
        behind, reached = catch_up(reached, last, change.adding, change.keep_alive), last

    with change.step() as counters:
        counters.undo_floor_id = last = vote_log.last_vote_id(contest)
        catch_up(reached, last, nullcontext, no_progress)
        published = publish(counters)
        counters.generation, counters.fixed_k = change.generation, fixed_k
        counters.votes = replay.votes
        counters.version += 1

    change.discard_ratings(keep=change.generation)
    return published


def _histories(log: Log, trace: Floats) -> Iterator[tuple[int, bytes]]:
    """Each voted competitor's number, and its matches in order as `MatchHistory` stores them."""
    owners = np.column_stack([log.left, log.right]).ravel()
    matches = np.empty(len(owners), MatchHistory.MATCH)
    matches["opponent"] = np.column_stack([log.right, log.left]).ravel()
    matches["half_points"] = np.column_stack([log.outcome, 2 - log.outcome]).ravel()
    matches["elo_after"] = trace
    packed = matches[np.argsort(owners, kind="stable")].tobytes()
    ends = (np.cumsum(np.bincount(owners)) * matches.itemsize).tolist()
    for number, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if end > start:
            yield number, packed[start:end]
