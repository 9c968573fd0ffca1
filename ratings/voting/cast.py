"""What a voter can do: arrive, vote and undo. Each is one transaction."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from django.db import OperationalError, transaction
from django.db.models import F

from ratings import rates
from ratings.maths import elo
from ratings.maths.pairing import Candidate
from ratings.models import Choice, Contest, ContestCounters, Results, Vote, Voter
from ratings.voting import pools, sorting, sql, undoing
from ratings.voting.ballots import Ballot, pack_ballots
from ratings.voting.context import BallotItem, Side, VoterContext, may_meet
from ratings.voting.counting import will_count
from ratings.voting.issuing import ballot_items, issue, own_items

AccessCheck = Callable[[Contest, bool], None]
"""Given the contest and whether the voter is invited, raises if they may not take part."""


class UnknownVoter(Exception):
    """There is no such contest, or no key, or the key has been revoked."""


class Result(Enum):
    ARRIVED = auto()
    SAVED = auto()
    SAVED_BEFORE = auto()
    ANSWERED_OTHERWISE = auto()
    WITHDRAWN = auto()
    NOT_OURS = auto()
    CLOSED = auto()
    UNDONE = auto()
    TOO_LATE = auto()


class Move(NamedTuple):
    """What a vote did to one of its items."""

    number: int
    item: BallotItem
    is_pick: bool
    votes_before: int
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after - self.before


@dataclass(slots=True)
class Receipt:
    result: Result
    voter: VoterContext
    items: dict[int, BallotItem]
    """By number, all that are on the voter's pending ballots."""
    new_ballots: list[Ballot]
    """The ballots that the voter's page may lack."""
    choice: int | None = None
    moves: Sequence[Move] = ()
    """Of the left and right items, if the voter may see them."""
    offers_again: bool = False
    """After an undo, whether its pair comes next."""


def arrive(contest: Contest, key: str, visitor_token: str, *, counts: bool) -> Receipt:
    """The ballots that this voter holds. Of a visitor who has answered none, nothing is stored.

    A visitor who brings back their `visitor_token` gets the same ballots. Any other is added
    to the onlookers, if the visit `counts`.
    """
    with sql.reading() as db:
        voter = _found(db.read_voter(contest.slug, key), visitor_token)
        is_new = not voter.first_ballots
        receipt = None if voter.id else _with_pending_ballots(db, voter, Result.ARRIVED)
    if receipt is None:
        with sql.writing() as db:
            return _with_pending_ballots(
                db, _found(db.lock_voter(contest.slug, key)), Result.ARRIVED
            )
    if counts and is_new and voter.pending_ballots:
        # The count is not worth turning a visitor away for.
        with suppress(OperationalError), transaction.atomic():
            ContestCounters.objects.filter(contest=contest).update(onlookers=F("onlookers") + 1)
    return receipt


def issued_ballot(contest: Contest, key: str, token: str) -> Ballot | None:
    """One that this voter holds or has answered."""
    with sql.reading() as db:
        voter = _found(db.read_voter(contest.slug, key), token)
    serial = voter.serial_of(token)
    if (ballot := voter.ballot(serial)) or not (serial and (vote := _vote_on(voter, serial))):
        return ballot
    return Ballot(serial, *vote.items, vote.random)


def cast(
    slug: str,
    key: str,
    token: str,
    choice: int,
    check_access: AccessCheck,
    address: Callable[[], str],
    *,
    both_bad: bool = False,
) -> Receipt:
    """Answer a ballot. Sending the same answer again is safe. `both_bad` goes with a tie."""
    with sql.writing() as db:
        voter = _found(db.lock_voter(slug, key), token)
        check_access(voter.contest, voter.invited)
        serial = voter.serial_of(token)
        ballot = voter.ballot(serial)
        if ballot is None:
            return _with_pending_ballots(db, voter, _why_not_pending(voter, serial, choice))
        if voter.contest.is_closed:
            return _with_pending_ballots(db, voter, Result.CLOSED)
        if not voter.id:
            _register(voter, address())

        barred = own_items(db, voter)
        sides = db.sides(voter, ballot)
        is_sorted = voter.contest.is_sorted
        if (
            len(sides) < 2
            or not may_meet(*sides.values())
            or not barred.isdisjoint(sides)
            or voter.has_met_quota
            or (is_sorted and not sorting.is_due(db, voter, ballot, barred))
        ):
            return _with_pending_ballots(db, voter, Result.WITHDRAWN)

        voter.answered_at = time.time()
        voter.refilled_at = rates.VOTES.spend(voter.refilled_at, voter.answered_at)
        voter.pending_ballots.remove(ballot)
        voter.undoable = ballot.serial
        if choice == Choice.SKIP:
            voter.skips += 1
        else:
            voter.votes += 1
            voter.exposure.judged(ballot.left, ballot.right, choice)
        after = _append(db, voter, ballot, choice, sides, both_bad)
        moves = _moves(db, voter, ballot, choice, sides, after) if after and _reveals(voter) else ()
        if is_sorted:
            sorting.answered(db, voter, ballot, choice)

        issued_before = voter.last_serial
        items = issue(db, voter, barred)
        db.save_voter(voter, counted_votes=int(after is not None))
    # With nothing new to issue, the reply still holds the ballot that comes next.
    new_ballots = [
        held for held in voter.answerable_ballots if held.serial > issued_before
    ] or voter.pending_ballots[:1]
    return Receipt(Result.SAVED, voter, items, new_ballots, choice, moves)


def _register(voter: VoterContext, address: str) -> None:
    """A visitor's first answer makes them a voter."""
    rates.NEW_VOTERS.charge(voter.contest.pk, address)
    voter.id = Voter.objects.create(
        contest_id=voter.contest.pk,
        key=voter.key,
        address=address,
        pending_ballots=pack_ballots(voter.pending_ballots),
        first_ballots=pack_ballots(voter.pending_ballots),
        last_serial=voter.last_serial,
        exposure=bytes(voter.exposure),
    ).pk
    ContestCounters.objects.filter(pk=voter.contest.pk, onlookers__gt=0).update(
        onlookers=F("onlookers") - 1
    )


def _append(
    db: sql.Statements,
    voter: VoterContext,
    ballot: Ballot,
    choice: int,
    sides: dict[int, Side],
    both_bad: bool,
) -> tuple[float, float] | None:
    """Append the vote and move both ratings. Returns the new ones, if the vote counts."""
    left, right = sides[ballot.left], sides[ballot.right]
    vote = {
        "contest_id": voter.contest.pk,
        "voter_id": voter.id,
        "ballot": ballot.serial,
        "left_item": ballot.left,
        "right_item": ballot.right,
        "left_competitor": left.competitor,
        "right_competitor": right.competitor,
        "group_number": left.group,
        "random": ballot.random,
        "choice": choice,
        "time": voter.answered_at,
    }
    if both_bad:
        vote["both_bad"] = True
    if not will_count(choice, excluded=voter.excluded):
        db.append_vote(vote)
        return None

    one, other = left.rating, right.rating
    vote |= {"left_before": one.elo, "left_previous": one.last_vote}
    vote |= {"right_before": other.elo, "right_previous": other.last_vote}
    vote_id = db.append_vote(vote)
    left_elo, right_elo = elo.rate(
        one.elo, other.elo, one.votes, other.votes, choice, voter.counters.fixed_k
    )
    moved = {
        left.competitor: one.moved(left_elo, choice, vote_id),
        right.competitor: other.moved(right_elo, 2 - choice, vote_id),
    }
    db.save_ratings(voter.contest.pk, voter.counters.generation, moved)
    for item, side in sides.items():
        rating = moved[side.competitor]
        pools.note_rating(voter, side.group, Candidate(item, rating.elo, rating.votes))
    return left_elo, right_elo


def _reveals(voter: VoterContext) -> bool:
    """Whether a counted vote is answered with its items' ratings.

    A sorter must be free to undo, and a rating would give an item's system away.
    """
    is_blind = voter.contest.is_sorted or voter.counters.last_system
    return voter.contest.results == Results.LIVE and not is_blind


def _moves(
    db: sql.Statements,
    voter: VoterContext,
    ballot: Ballot,
    choice: int,
    sides: dict[int, Side],
    after: tuple[float, float],
) -> list[Move]:
    items = ballot_items(db, voter, set(sides))
    picks = {ballot.left: choice == Choice.LEFT, ballot.right: choice == Choice.RIGHT}
    return [
        Move(
            number,
            items[number],
            is_pick,
            sides[number].rating.votes,
            sides[number].rating.elo,
            elo,
        )
        for (number, is_pick), elo in zip(picks.items(), after, strict=True)
    ]


def undo(slug: str, key: str, token: str, check_access: AccessCheck) -> Receipt:
    """Take back the voter's last answer. Safe to send twice.

    Its pair is offered again, unless the voter has been shown how others rate it.
    """
    with sql.writing() as db:
        voter = _found(db.lock_voter(slug, key), token)
        check_access(voter.contest, voter.invited)
        vote, is_closed = _vote_on(voter, voter.serial_of(token)), voter.contest.is_closed
        if vote is None:
            return _with_pending_ballots(db, voter, Result.CLOSED if is_closed else Result.TOO_LATE)
        if not vote.undone:
            if is_closed or not undoing.take_back(db, voter, vote):
                return _with_pending_ballots(db, voter, Result.TOO_LATE)
            if voter.contest.is_sorted and vote.ballot:
                sorting.undone(db, voter, vote.ballot)
            if not (vote.moved_ratings and _reveals(voter)):
                voter.last_serial += 1
                voter.pending_ballots.insert(0, Ballot(voter.last_serial, *vote.items, vote.random))
            db.save_voter(voter, counted_votes=-vote.moved_ratings)
        receipt = _with_pending_ballots(db, voter, Result.UNDONE)
    receipt.offers_again = any((b.left, b.right) == vote.items for b in receipt.new_ballots[:1])
    return receipt


def place_again(slug: str, key: str, item: int) -> None:
    """Take an item off a voter's list, so that their next ballots place it afresh."""
    with sql.writing() as db:
        voter = _found(db.lock_voter(slug, key))
        if (
            voter.id
            and voter.contest.is_sorted
            and not (voter.contest.is_closed or voter.has_met_quota)
        ):
            voter.refilled_at = rates.VOTES.spend(voter.refilled_at, time.time())
            sorting.place_again(db, voter, item, own_items(db, voter))
            db.save_voter(voter)


def _found(voter: VoterContext | None, token: str = "") -> VoterContext:
    if voter is None:
        raise UnknownVoter
    if not voter.id:
        voter.adopt_first_ballots(token)
    return voter


def _vote_on(voter: VoterContext, serial: int | None) -> Vote | None:
    return Vote.objects.filter(voter=voter.id, ballot=serial).first() if serial else None


def _why_not_pending(voter: VoterContext, serial: int | None, choice: int) -> Result:
    """Why a ballot is not among the voter's pending ones."""
    if serial is None:
        return Result.NOT_OURS
    vote = _vote_on(voter, serial)
    if vote is None or vote.undone:
        return Result.WITHDRAWN
    return Result.SAVED_BEFORE if vote.choice == choice else Result.ANSWERED_OTHERWISE


def _with_pending_ballots(db: sql.Statements, voter: VoterContext, result: Result) -> Receipt:
    if voter.contest.is_closed:
        voter.pending_ballots = []
        return Receipt(result, voter, {}, [])
    before = voter.pending_ballots.copy()
    items = issue(db, voter, own_items(db, voter))
    if not voter.id:
        voter.first_ballots = voter.pending_ballots.copy()
    elif voter.pending_ballots != before:
        db.save_voter(voter)
    return Receipt(result, voter, items, voter.answerable_ballots)
