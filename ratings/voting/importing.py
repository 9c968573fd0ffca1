"""Appends an imported log to a contest's votes, all or nothing, while people go on voting."""

from collections.abc import Callable

import numpy as np

from ratings.formats.vote_logs import VoteLog
from ratings.jobs.progress import Activity
from ratings.maths.log import Ints
from ratings.models import ContestCounters, Vote, Voter
from ratings.models.database import insert_columns
from ratings.voting.counting import NOBODY, STAGED, void_voters
from ratings.voting.replay import recompute
from ratings.voting.staging import StagedChange

_VOTER_BATCH = 2000
_VOTE_BATCH = 5000


def append_log(
    change: StagedChange,
    log: VoteLog,
    *,
    start: int,
    numbers: Ints,
    fixed_k: float | None,
    publish: Callable[[ContestCounters], None],
) -> None:
    """Add the log's votes from `start` on. `numbers` are the items that its titles stand for."""
    contest = change.contest
    voter_ids = _stage_voters(change, log, start)
    for first in range(start, len(log), _VOTE_BATCH):
        change.progress(Activity.STORING_VOTES, first, len(log))
        part = slice(first, first + _VOTE_BATCH)
        left, right = numbers[log.left[part]].tolist(), numbers[log.right[part]].tolist()
        time = log.time[part]
        columns = {
            "contest": [contest.pk] * len(time),
            "left": left,
            "right": right,
            "left_item": left,
            "right_item": right,
            "choice": log.outcome[part].tolist(),
            "voter": voter_ids[log.voter[part]].tolist(),
            "time": np.where(np.isnan(time), np.array(None), time).tolist(),
        }
        with change.adding():
            insert_columns(Vote, columns)

    def publish_all(counters: ContestCounters) -> None:
        contest.voters.filter(STAGED).update(staged=False)
        publish(counters)

    recompute(change, fixed_k=fixed_k, void=void_voters(staged=NOBODY), publish=publish_all)


def _stage_voters(change: StagedChange, log: VoteLog, start: int) -> Ints:
    """Returns their ids. Their votes stay void, and so unseen, for as long as they are staged."""
    used, counts = np.unique(log.voter[start:], return_counts=True)
    shared = {"contest": change.contest.pk, "imported": True, "staged": True}
    for first in range(0, len(used), _VOTER_BATCH):
        part = slice(first, first + _VOTER_BATCH)
        names = [log.voters[code] for code in used[part].tolist()]
        columns = {"name": names, "votes": counts[part].tolist()}
        with change.adding():
            insert_columns(Voter, columns, sides_known=log.sides_known, **shared)
    ids = np.zeros(len(log.voters), dtype=np.int64)
    ids[used] = list(
        change.contest.voters.filter(STAGED).order_by("pk").values_list("pk", flat=True)
    )
    return ids
