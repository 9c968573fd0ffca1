"""Makes the ratings what they would have been without one recent vote."""

import time

from ratings import rates
from ratings.maths import elo
from ratings.models import Choice, Rating, Vote
from ratings.models.database import batches
from ratings.voting.seats import Record, Seat
from ratings.voting.sql import Statements

UNDO_SECONDS = 15
UNDO_LATER_VOTES = 1000
"""Undo replays the votes since while it holds the contest's lock, so their number is bounded."""


def seconds_left(seat: Seat) -> float:
    return max(0.0, seat.answered_at + UNDO_SECONDS - time.time()) if seat.undoable else 0.0


def take_back(db: Statements, seat: Seat, vote: Vote) -> bool:
    """Mark the vote undone, unless it is too late. The caller saves the seat."""
    if vote.ballot != seat.undoable or not seconds_left(seat) or vote.pk <= seat.sealed:
        return False
    seat.rested_at = rates.VOTES.spend(seat.rested_at, time.time())
    if vote.left_before is not None:
        since = Vote.objects.filter(contest=seat.contest, pk__gt=vote.pk).order_by("pk")
        later = list(since[: UNDO_LATER_VOTES + 1])
        if len(later) > UNDO_LATER_VOTES:
            return False
        _replay_without(db, seat, vote, later)
    Vote.objects.filter(pk=vote.pk).update(undone=True, left_before=None, right_before=None)
    seat.undoable = 0
    if vote.choice == Choice.SKIP:
        seat.skips -= 1
    else:
        seat.votes -= 1
        seat.memory.unjudged(vote.left, vote.right, vote.choice)
    return True


def _replay_without(db: Statements, seat: Seat, undone: Vote, later: list[Vote]) -> None:
    # The change spreads only through items that have met a changed item since.
    changed, affected = {undone.left, undone.right}, []
    for vote in later:
        if vote.left_before is not None and (vote.left in changed or vote.right in changed):
            changed |= {vote.left, vote.right}
            affected.append(vote)

    ratings = Rating.objects.filter(contest=seat.contest, generation=seat.generation)
    columns = ratings.filter(number__in=changed).values_list("number", *Record._fields)
    records = {number: Record(*record) for number, *record in columns}

    for vote in reversed([undone, *affected]):
        _move(records, vote, vote.left_before, vote.right_before, step=-1)
    for vote in affected:
        left, right = records[vote.left], records[vote.right]
        vote.left_before, vote.right_before = left.elo, right.elo
        after = elo.rate(left.elo, right.elo, left.votes, right.votes, vote.choice, seat.fixed_k)
        _move(records, vote, *after, step=1)

    db.save_befores(affected)
    for batch in batches(records.items(), 500):
        db.save_records(seat.contest.pk, seat.generation, dict(batch))
    if unvoted := [number for number, record in records.items() if not record.votes]:
        ratings.filter(number__in=unvoted).delete()


def _move(
    records: dict[int, Record], vote: Vote, left: float | None, right: float | None, step: int
) -> None:
    assert left is not None and right is not None
    for number, rating, score in (
        (vote.left, left, vote.choice),
        (vote.right, right, 2 - vote.choice),
    ):
        records[number] = records[number].moved(rating, score, records[number].last_vote, step)
