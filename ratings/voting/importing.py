"""Adds a log to a contest's votes, or removes one: all or nothing, while people go on voting."""

from collections.abc import Callable

import numpy as np
from django.db.models import Q

from ratings.formats.vote_logs import VoteLog
from ratings.jobs.progress import Activity
from ratings.maths.log import Ints
from ratings.models import ContestCounters, Vote, Voter
from ratings.models.database import batches, insert_columns, insert_rows
from ratings.voting.counting import EXCLUDED, NOBODY, STAGED, void_voters
from ratings.voting.replay import recompute
from ratings.voting.staging import StagedChange

_NAME_BATCH = 2000
_VOTE_BATCH = 5000


def append_log(
    change: StagedChange,
    log: VoteLog,
    *,
    rows: Ints,
    numbers: Ints,
    group_numbers: Callable[[], dict[str, int]],
    import_number: int,
    fixed_k: float | None,
    publish: Callable[[ContestCounters], None],
) -> None:
    """Add these `rows` of the log. `numbers` are the competitors that its titles stand for."""
    contest = change.contest
    voter_ids = _stage_voters(change, log, rows, import_number)
    # After the voters, whose rows are the sign that a killed import left groups behind.
    groups = group_numbers()
    for first in range(0, len(rows), _VOTE_BATCH):
        change.progress(Activity.STORING_VOTES, first, len(rows))
        part = rows[first : first + _VOTE_BATCH]
        left, right = numbers[log.left[part]].tolist(), numbers[log.right[part]].tolist()
        time = log.time[part]
        columns = {
            "contest": [contest.pk] * len(time),
            "left": left,
            "right": right,
            "choice": log.outcome[part].tolist(),
            "voter": voter_ids[log.voter[part]].tolist(),
            "time": np.where(np.isnan(time), np.array(None), time).tolist(),
        }
        if not contest.counters.last_system:
            columns |= {"left_item": left, "right_item": right}
        if groups:
            columns["group"] = [groups.get(log.groups[code]) for code in log.group[part].tolist()]
        if log.both_bad is not None:
            columns["both_bad"] = [is_bad or None for is_bad in log.both_bad[part].tolist()]
        with change.adding():
            insert_columns(Vote, columns)

    def publish_all(counters: ContestCounters) -> None:
        contest.voters.filter(STAGED).update(staged=False)
        publish(counters)

    recompute(change, fixed_k=fixed_k, void=void_voters(staged=NOBODY), publish=publish_all)


def remove_log(
    change: StagedChange,
    import_number: int,
    *,
    fixed_k: float | None,
    publish: Callable[[ContestCounters], None],
) -> None:
    """The reverse of `append_log`: its voters are staged again, and then discarded."""
    own = Q(import_number=import_number)

    def publish_all(counters: ContestCounters) -> None:
        change.contest.voters.filter(own).update(staged=True)
        publish(counters)

    recompute(change, fixed_k=fixed_k, void=void_voters(staged=own), publish=publish_all)
    change.discard_unpublished()


def _stage_voters(change: StagedChange, log: VoteLog, rows: Ints, import_number: int) -> Ints:
    """Returns their ids. Their votes stay void, and so unseen, for as long as they are staged."""
    voters = change.contest.voters
    excluded = set(
        voters.filter(EXCLUDED, imported=True).exclude(name="").values_list("name", flat=True)
    )
    used, counts = np.unique(log.voter[rows], return_counts=True)
    shared = {"contest": change.contest.pk, "imported": True, "staged": True}
    shared |= {"import_number": import_number, "sides_known": log.sides_known}
    names = (log.voters[code] for code in used.tolist())
    for batch in batches(zip(names, counts.tolist(), strict=True), _NAME_BATCH):
        with change.adding():
            named = ((name, votes, name in excluded) for name, votes in batch)
            insert_rows(Voter, ["name", "votes", "excluded"], named, shared)
    ids = np.zeros(len(log.voters), dtype=np.int64)
    ids[used] = list(voters.filter(STAGED).order_by("pk").values_list("pk", flat=True))
    return ids
