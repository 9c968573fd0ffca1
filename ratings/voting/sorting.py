"""Ballots for a voter who sorts: each depends on the last answer.

So a voter holds one ballot, and those that would follow each answer to it. Their page shows the
fitting one at once, and it becomes theirs to answer when that click arrives.
"""

import random

import msgspec

from ratings.maths.sorting import Pair, Sorting
from ratings.models import Choice
from ratings.voting.ballots import Ballot
from ratings.voting.context import VoterContext
from ratings.voting.sql import Statements

UNDO_STEPS = 20

_decode = msgspec.msgpack.Decoder(tuple[int, Sorting]).decode
_rng = random.Random()


def unpacked(stored: bytes | memoryview) -> Sorting:
    return _decode(stored)[1]


def _load(db: Statements, voter: VoterContext, barred: set[int]) -> Sorting:
    """The voter's list, in step with the contest's items. Nothing is stored until they answer."""
    if voter.sorting is None:
        steps = db.sorting_steps(voter, 1)
        voter.step, _, stored = steps[0] if steps else (0, 0, b"")
        stamp, sorting = _decode(stored) if stored else (None, None)
        if sorting is None or stamp != voter.counters.items_stamp:
            items = [number for number in db.active_numbers(voter) if number not in barred]
            if sorting and voter.step > 1:
                sorting.keep_to(items)
            else:
                # The same draw every time, so that a visitor's first ballots hold.
                random.Random(f"{voter.contest.pk} {voter.key}").shuffle(items)
                sorting = Sorting.of(items)
        voter.sorting = sorting
    return voter.sorting


def _save(db: Statements, voter: VoterContext, ballot: int) -> None:
    """`ballot` is the serial of the answer that led here, or 0 if this cannot be undone."""
    assert voter.sorting
    voter.sorting.pair()
    voter.step += 1
    state = msgspec.msgpack.encode((voter.counters.items_stamp, voter.sorting))
    db.add_sorting_step(voter, ballot, state, keep=UNDO_STEPS + 1 if ballot else 1)


def _is_of(ballot: Ballot, pair: Pair | None) -> bool:
    return pair in ((ballot.left, ballot.right), (ballot.right, ballot.left))


def _apply(sorting: Sorting, ballot: Ballot, choice: int) -> None:
    if choice == Choice.SKIP:
        sorting.skip()
    elif choice == Choice.TIE:
        sorting.tie()
    else:
        sorting.prefer(ballot.left if choice == Choice.LEFT else ballot.right)


def is_due(db: Statements, voter: VoterContext, ballot: Ballot, barred: set[int]) -> bool:
    return _is_of(ballot, _load(db, voter, barred).pair())


def answered(db: Statements, voter: VoterContext, ballot: Ballot, choice: int) -> None:
    """After `is_due`."""
    assert voter.sorting
    if not voter.step:
        _save(db, voter, 0)
    _apply(voter.sorting, ballot, choice)
    _save(db, voter, ballot.serial)


def undone(db: Statements, voter: VoterContext, serial: int) -> None:
    """Go back a step, and let the answer before it be undone in turn."""
    steps = db.sorting_steps(voter, 3)
    if len(steps) > 1 and steps[0][1] == serial:
        db.drop_sorting_step(voter, steps[0][0])
        voter.undoable = steps[1][1] if len(steps) > 2 else 0


def place_again(db: Statements, voter: VoterContext, item: int, barred: set[int]) -> None:
    def have_met(one: int, other: int) -> bool:
        return bool(db.judged_against(voter, one, [other]))

    if _load(db, voter, barred).place_again(item, have_met):
        voter.undoable = 0
        _save(db, voter, 0)


def issue(db: Statements, voter: VoterContext, barred: set[int]) -> set[int]:
    """Returns the items that the page shows."""
    sorting, held = _load(db, voter, barred), voter.pending_ballots
    voter.pending_ballots, voter.branches = [], {}

    def hold(pair: Pair) -> Ballot:
        # A ballot that still fits keeps its serial, since the voter's page has it.
        ballot = next((b for b in (*voter.pending_ballots, *held) if _is_of(b, pair)), None)
        if ballot is None:
            voter.last_serial += 1
            left, right = _rng.sample(pair, 2)
            ballot = Ballot(voter.last_serial, left, right, random=False)
            voter.exposure.issued(left, right)
        if ballot not in voter.pending_ballots:
            voter.pending_ballots.append(ballot)
        return ballot

    if (pair := sorting.pair()) and not voter.has_met_quota:
        ballot = hold(pair)
        for choice in [Choice.SKIP] if voter.votes + 1 == voter.contest.quota else Choice:
            _apply(after := sorting.copy(), ballot, choice)
            if following := after.pair():
                voter.branches.setdefault(hold(following), []).append(choice.label)
    return {n for b in voter.pending_ballots for n in (b.left, b.right)}.union(sorting.placed[-1:])
