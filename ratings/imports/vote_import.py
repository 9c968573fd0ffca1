"""Adds a vote log to a contest, all or nothing, while people go on voting."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from django.db.models import Q

from ratings.editing import items
from ratings.errors import InvalidInput, quoted
from ratings.formats.folding import plain
from ratings.formats.vote_logs import VoteLog, read_votes
from ratings.imports.item_matching import living_items
from ratings.jobs import queue
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.jobs.throttle import Throttle
from ratings.maths.log import Floats, Ints
from ratings.models import Contest, ContestCounters, Job, Order, VoteImport
from ratings.models.database import rows_of
from ratings.voting import vote_log
from ratings.voting.counting import void_voters
from ratings.voting.importing import append_log
from ratings.voting.replay import recompute
from ratings.voting.staging import staged_change
from ratings.wording import counted

_SHORTEST_CONTINUED = 10
"""Two unrelated logs may well begin with the same few votes."""


@dataclass(frozen=True)
class Imported:
    votes: int
    items: int
    known: int
    """How many of the log's first votes the contest had already."""

    def summary(self) -> str:
        added = f"Added {counted(self.votes, 'vote')} and {counted(self.items, 'item')}."
        return (
            f"{added} Skipped {counted(self.known, 'vote')} added before." if self.known else added
        )


def read_log(name: str, file: BinaryIO, progress: Progress) -> VoteLog:
    throttle = Throttle()

    def after_rows(rows: int) -> None:
        progress(Activity.READING_ROWS, rows, None)
        throttle.rest()

    return read_votes(name, file, after_rows)


def import_votes(
    contest: Contest, log: VoteLog, fixed_k: float | None = None, progress: Progress = no_progress
) -> Imported:
    """Without `fixed_k`, the contest keeps the K that it has."""
    with staged_change(contest, progress) as change:
        fixed_k = fixed_k or contest.counters.fixed_k
        is_made_from_log = not contest.items.exists()
        known = len(log) if _is_own_export(contest, log) else _imported_before(contest, log)
        if known == len(log):
            if fixed_k != contest.counters.fixed_k:
                recompute(change, fixed_k=fixed_k, void=void_voters(), publish=lambda _: None)
            return Imported(0, 0, known)

        numbers = _match_items(contest, log)
        is_named = np.zeros(len(numbers), dtype=bool)
        is_named[log.left[known:]] = is_named[log.right[known:]] = True
        new = np.flatnonzero(is_named & (numbers == 0)).tolist()
        named = [
            {"title": log.titles[code], "log_id": log.ids[code] if log.ids else None}
            for code in new
        ]
        numbers[new] = items.stage(change, named)

        def publish(counters: ContestCounters) -> None:
            items.publish_staged(counters)
            VoteImport.objects.create(
                contest=contest, digest=_digest(log, len(log)), votes=len(log)
            )
            if is_made_from_log:
                contest.order = Order.BRADLEY_TERRY
                contest.save(update_fields=["order"])

        append_log(change, log, start=known, numbers=numbers, fixed_k=fixed_k, publish=publish)
    queue.request(contest, Job.Kind.STANDINGS)
    return Imported(len(log) - known, len(new), known)


def _match_items(contest: Contest, log: VoteLog) -> Ints:
    """The number of each of the log's items, or 0 for one that the contest lacks."""
    namesakes: defaultdict[str, list[tuple[int, str, str | None]]] = defaultdict(list)
    for number, title, log_id in rows_of(
        living_items(contest).values_list("number", "title", "log_id")
    ):
        namesakes[plain(title)].append((number, title, log_id))
    numbers = np.zeros(len(log.titles), dtype=np.int64)
    if not namesakes:
        return numbers

    def take(code: int, found: list[tuple[int, str, str | None]]) -> None:
        numbers[code] = found[0][0]
        namesakes[plain(found[0][1])].remove(found[0])

    keys = [plain(title) for title in log.titles]
    # Ids go first, so that an item is not taken by another of the same title.
    for code, own_id in enumerate(log.ids or ()):
        if same := [c for c in namesakes[keys[code]] if own_id == (c[2] or str(c[0]))]:
            take(code, same)
    for code in np.flatnonzero(numbers == 0).tolist():
        title, found = log.titles[code], namesakes[keys[code]]
        found = [candidate for candidate in found if candidate[1] == title] or found
        if len(found) > 1:
            raise InvalidInput(
                f"The contest has {len(found)} items titled {quoted(title)}, and the log does not "
                "say which it means. Rename them, or import into a new contest."
            )
        if found:
            take(code, found)
    return numbers


def _digest(log: VoteLog, count: int) -> str:
    """Of the log's first votes, whatever file format they came in."""
    left, right, voter = log.left[:count], log.right[:count], log.voter[:count]
    # Items and voters are numbered as they appear, so the first votes use the first names.
    titles = log.titles[: max(left.max(initial=0), right.max(initial=0)) + 1]
    digest = hashlib.sha256(json.dumps([titles, log.voters[: voter.max(initial=0) + 1]]).encode())
    for column in (left, right, log.outcome[:count], voter):
        digest.update(column.astype("<i4").tobytes())
    return digest.hexdigest()


def _imported_before(contest: Contest, log: VoteLog) -> int:
    """The length of the longest earlier log that this one repeats or continues."""
    continued = Q(votes__range=(_SHORTEST_CONTINUED, len(log)))
    earlier = contest.imports.filter(continued | Q(votes=len(log))).order_by("-votes")
    return next((past.votes for past in earlier if past.digest == _digest(log, past.votes)), 0)


def _is_own_export(contest: Contest, log: VoteLog) -> bool:
    """Whether every vote is here already, by its ids and time. Titles may have changed since."""
    if not log.ids or not contest.votes.exists():
        return False
    items = rows_of(contest.items.values_list("number", "title"))
    titles = {str(number): title for number, title in items}
    if not titles.keys() >= set(log.ids):
        return False
    # Without times, a short log of other items could match by chance.
    unchanged = sum(titles[own] == title for own, title in zip(log.ids, log.titles, strict=True))
    if np.isnan(log.time).all() and 2 * unchanged < len(log.ids):
        return False
    numbers = np.array(log.ids, dtype=np.int64)
    ours = vote_log.read(contest, 0, vote_log.last_vote_id(contest), without=(), timed=True)

    def keys(left: Ints, right: Ints, outcome: Ints, time: Floats) -> Ints:
        second: Ints = np.nan_to_num(time).astype(np.int64)
        return ((second * 1_000_003 + left) * 1_000_003 + right) * 3 + outcome

    theirs = keys(numbers[log.left], numbers[log.right], log.outcome.astype(np.int64), log.time)
    held = keys(ours.log.left, ours.log.right, ours.log.outcome, ours.time)
    return bool(np.isin(theirs, held).all())
