"""Which votes of a log the contest has already.

The rule: a row repeats a vote that has the same two items and result, and the same voter, time and
group wherever both name one. Each vote accounts for one row.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from django.db.models import Q
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from ratings.formats.vote_logs import VoteLog
from ratings.jobs.progress import Activity, Progress
from ratings.maths.log import Flags, Floats, Ints
from ratings.models import Choice, Contest
from ratings.models.database import rows_of
from ratings.voting import vote_log
from ratings.voting.counting import STAGED

_VOTER, _TIME, _GROUP = 1, 2, 4
_UNNAMED, _NOT_IN_LOG = 0, -1
_COLUMNS = [(name, "i4") for name in ("left", "right", "choice")]
_COLUMNS += [("voter", "i8"), ("group", "f8"), ("time", "f8")]


@dataclass(frozen=True)
class Comparable:
    """Votes, with each detail as a number that is the same on both sides."""

    result: Ints
    details: dict[int, Ints]

    @cached_property
    def named(self) -> NDArray[np.int8]:
        """The sum of the details that each vote names."""
        named = np.zeros(len(self.result), np.int8)
        for detail, values in self.details.items():
            named[values != _UNNAMED] += detail
        return named

    def keys(self, which: Ints, shared: int) -> Ints:
        """A 64-bit hash, so two different votes collide about once in 10^19."""
        keys = self.result[which]
        for detail, values in self.details.items():
            if detail & shared:
                keys = keys * 0x2545_F491_4F6C_DD1D
                keys = (keys ^ (keys >> 29)) + values[which]
        return keys


@dataclass(frozen=True)
class Repeats:
    certain: Flags
    """Of the log's rows."""
    doubtful: Flags
    """Rows that are like a vote, with neither a voter nor a time to say that they are it."""


class HeldVotes:
    """A contest's votes, void ones included, as a log's rows can be compared with them."""

    def __init__(self, contest: Contest, log: VoteLog, progress: Progress) -> None:
        chunks, last = [np.empty(0, _COLUMNS)], vote_log.last_vote_id(contest)
        names = ["id", *(name for name, _ in _COLUMNS)]
        for rows in vote_log.in_chunks(contest, 0, last, names, Q(choice__lt=Choice.SKIP)):
            chunks.append(np.array([row[1:] for row in rows], _COLUMNS))
            progress(Activity.READING_VOTES, 0, None)
        votes = np.concatenate(chunks)
        del chunks
        people = contest.voters.exclude(STAGED).order_by("pk")
        voters = rows_of(people.values_list("pk", "name", "imported", "import_number"))
        ids = np.array([pk for pk, *_ in voters], np.int64)
        votes = votes[np.isin(votes["voter"], ids)]
        voter = np.searchsorted(ids, votes["voter"])
        groups = dict(rows_of(contest.groups.values_list("number", "title")))
        titles = (groups.get(number, "") for number in range(max(groups, default=0) + 1))
        # A spreadsheet may have cut one side's times to minutes or days.
        self._unit = max(_unit_of(_seconds(log.time)), _unit_of(_seconds(votes["time"])))
        details = {
            _VOTER: _codes((vote_log.voter_name(*row[:3]) for row in voters), log.voters)[voter],
            _TIME: _seconds(votes["time"]) // self._unit,
            _GROUP: _codes(titles, log.groups)[np.nan_to_num(votes["group"]).astype(np.int64)],
        }
        self.items = set(np.union1d(votes["left"], votes["right"]).tolist())
        self._log, self._votes = log, repack_fields(votes[["left", "right", "choice"]])
        self._held = Comparable(_results(votes["left"], votes["right"], votes["choice"]), details)
        self._import = np.array([number or 0 for *_, number in voters], np.int32)[voter]

    def standing_for(self, numbers: Ints) -> dict[int, int]:
        """Where the log starts with an earlier import but for some titles: those items' numbers."""
        log = self._log
        for number in np.unique(self._import[self._import > 0]) if not numbers.all() else ():
            votes = self._votes[self._import == number]
            if not np.array_equal(votes["choice"], log.outcome[: len(votes)]):
                continue
            theirs = np.concatenate([log.left[: len(votes)], log.right[: len(votes)]])
            ours = np.concatenate([votes["left"], votes["right"]])
            pairs = np.unique(np.column_stack([theirs, ours]), axis=0)
            is_unknown = numbers[pairs[:, 0]] == 0
            is_one_to_one = len(pairs) == len(set(pairs[:, 0])) == len(set(pairs[:, 1]))
            others_agree = (numbers[pairs[:, 0]] == pairs[:, 1])[~is_unknown].all()
            if is_one_to_one and others_agree and 0 < 2 * is_unknown.sum() < len(pairs):
                return dict(pairs[is_unknown].tolist())
        return {}

    def repeats(self, numbers: Ints) -> Repeats:
        """`numbers` are those of the log's items, or 0 for one that the contest lacks."""
        log, held = self._log, self._held
        is_new, is_free = np.ones(len(log), bool), np.ones(len(held.result), bool)
        if not len(held.result):
            return Repeats(~is_new, ~is_new)
        details = {
            _VOTER: _codes(log.voters, log.voters)[log.voter],
            _TIME: _seconds(log.time) // self._unit,
            _GROUP: _codes(log.groups, log.groups)[log.group],
        }
        rows = Comparable(_results(numbers[log.left], numbers[log.right], log.outcome), details)
        _pair_off(rows, held, is_new, is_free, by_voter_or_time=True)
        # A vote cast on this site leaves it only in an export, which names its voter and time.
        is_free &= self._import > 0
        for number in np.unique(self._import[is_free]):
            votes = np.flatnonzero(is_free & (self._import == number))
            start = np.flatnonzero(is_new)[: len(votes)]
            if len(start) == len(votes) and _agree(rows, start, held, votes):
                is_new[start] = is_free[votes] = False
        certain = ~is_new
        _pair_off(rows, held, is_new, is_free, by_voter_or_time=False)
        return Repeats(certain, ~is_new & ~certain)


def _codes(names: Iterable[str], in_log: list[str]) -> Ints:
    codes = {name.casefold(): code for code, name in enumerate(in_log, 1)} | {"": _UNNAMED}
    return np.array([codes.get(name.casefold(), _NOT_IN_LOG) for name in names], np.int32)


def _seconds(time: Floats) -> Ints:
    """Whole ones, of the time as an export rounds it, since programs drop the fractions."""
    return np.nan_to_num(np.round(time * 1e6) // 1e6, nan=_UNNAMED).astype(np.int64)


def _unit_of(seconds: Ints) -> int:
    return next(u for u in (86_400, 60, 1) if u == 1 or (seconds.any() and not (seconds % u).any()))


def _results(left: Ints, right: Ints, outcome: NDArray[np.integer]) -> Ints:
    """The same whichever item stood on the left."""
    lower, higher = np.minimum(left, right).astype(np.int64), np.maximum(left, right)
    results: Ints = (lower << 32) + 3 * higher + np.where(left < right, outcome, 2 - outcome)
    return results


def _agree(rows: Comparable, these: Ints, held: Comparable, those: Ints) -> bool:
    for detail, values in rows.details.items():
        ours, theirs = values[these], held.details[detail][those]
        if ((ours != theirs) & (ours != _UNNAMED) & (theirs != _UNNAMED)).any():
            return False
    return np.array_equal(rows.result[these], held.result[those])


def _pair_off(
    rows: Comparable, held: Comparable, is_new: Flags, is_free: Flags, *, by_voter_or_time: bool
) -> None:
    """Clear both flags for each row and vote that go together, those that share most first."""
    in_rows, in_held = rows.named, held.named
    kinds = product(np.unique(in_rows[is_new]).tolist(), np.unique(in_held[is_free]).tolist())
    for ours, theirs in sorted(kinds, key=lambda kind: -(kind[0] & kind[1]).bit_count()):
        if bool(ours & theirs & (_VOTER | _TIME)) == by_voter_or_time:
            these = np.flatnonzero(is_new & (in_rows == ours))
            those = np.flatnonzero(is_free & (in_held == theirs))
            keys, held_keys = rows.keys(these, ours & theirs), held.keys(those, ours & theirs)
            is_new[these[_covered(keys, held_keys)]] = False
            is_free[those[_covered(held_keys, keys)]] = False


def _covered(keys: Ints, others: Ints) -> Flags:
    """Of each key, its first so many occurrences as `others` has."""
    order, others = np.argsort(keys, kind="stable"), np.sort(others)
    keys = keys[order]
    occurrence = np.arange(len(keys)) - np.searchsorted(keys, keys)
    covered = np.empty(len(keys), bool)
    covered[order] = occurrence < np.searchsorted(others, keys, "right") - np.searchsorted(
        others, keys
    )
    return covered
