"""Makes the ratings what they would have been without one recent vote."""

import time

from ratings import rates
from ratings.maths import elo
from ratings.models import Choice, Rating, Vote
from ratings.models.database import batches
from ratings.voting.context import RatingRow, VoterContext, rating_rows
from ratings.voting.sql import Statements

UNDO_SECONDS = 15
UNDO_LATER_VOTES = 1000
"""Undo replays the votes since while it holds the contest's lock, so their number is bounded."""
SORTING_UNDO_SECONDS = 24 * 3600
"""For a page's timer. Sorting sets no limit of time."""


def seconds_left(voter: VoterContext) -> float:
    if voter.contest.is_sorted:
        return SORTING_UNDO_SECONDS if voter.undoable else 0.0
    return max(0.0, voter.answered_at + UNDO_SECONDS - time.time()) if voter.undoable else 0.0


def take_back(db: Statements, voter: VoterContext, vote: Vote) -> bool:
    """Mark the vote undone, unless it is too late. The caller saves the voter."""
    if (
        vote.ballot != voter.undoable
        or not seconds_left(voter)
        or vote.pk <= voter.counters.undo_floor_id
    ):
        return False
    voter.refilled_at = rates.VOTES.spend(voter.refilled_at, time.time())
    if vote.moved_ratings:
        since = Vote.objects.filter(contest=voter.contest, pk__gt=vote.pk).order_by("pk")
        later = list(since[: UNDO_LATER_VOTES + 1])
        if len(later) > UNDO_LATER_VOTES:
            return False
        _replay_without(db, voter, vote, later)
    Vote.objects.filter(pk=vote.pk).update(undone=True, left_before=None, right_before=None)
    voter.undoable = 0
    if vote.choice == Choice.SKIP:
        voter.skips -= 1
    else:
        voter.votes -= 1
        voter.exposure.unjudged(*vote.items, vote.choice)
    return True


def _replay_without(db: Statements, voter: VoterContext, undone: Vote, later: list[Vote]) -> None:
    # The change spreads only through competitors that have met a changed one since.
    changed, affected = {undone.left, undone.right}, []
    for vote in later:
        if vote.moved_ratings and (vote.left in changed or vote.right in changed):
            changed |= {vote.left, vote.right}
            affected.append(vote)

    ratings = Rating.objects.filter(contest=voter.contest, generation=voter.counters.generation)
    rows = rating_rows(ratings.filter(competitor__in=changed))

    for vote in reversed([undone, *affected]):
        _move(rows, vote, vote.left_before, vote.right_before, step=-1)
    for vote in affected:
        left, right = rows[vote.left], rows[vote.right]
        vote.left_before, vote.right_before = left.elo, right.elo
        after = elo.rate(
            left.elo, right.elo, left.votes, right.votes, vote.choice, voter.counters.fixed_k
        )
        _move(rows, vote, *after, step=1)

    db.save_ratings_before(affected)
    for batch in batches(rows.items(), 500):
        db.save_ratings(voter.contest.pk, voter.counters.generation, dict(batch))
    if unvoted := [number for number, row in rows.items() if not row.votes]:
        ratings.filter(competitor__in=unvoted).delete()


def _move(
    rows: dict[int, RatingRow], vote: Vote, left: float | None, right: float | None, step: int
) -> None:
    assert left is not None and right is not None
    for number, rating, score in (
        (vote.left, left, vote.choice),
        (vote.right, right, 2 - vote.choice),
    ):
        rows[number] = rows[number].moved(rating, score, rows[number].last_vote, step)
