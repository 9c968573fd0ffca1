"""What a voter can do: arrive, vote and undo. Each is one transaction."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from django.db import OperationalError, transaction
from django.db.models import F

from ratings import rates
from ratings.maths import elo
from ratings.models import Choice, Contest, Ledger, Vote, Voter
from ratings.voting import sql, undoing
from ratings.voting.ballots import Ballot, pack_hand
from ratings.voting.dealing import deal, own_items
from ratings.voting.seats import Card, Record, Seat

Gate = Callable[[Contest, bool], None]
"""Given the contest and whether the voter is invited, raises if they may not take part."""


class NoSeat(Exception):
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


@dataclass(slots=True)
class Receipt:
    result: Result
    seat: Seat
    cards: dict[int, Card]
    """For every item in the voter's hand."""
    news: list[Ballot]
    """The ballots that the voter's page may lack."""
    choice: int | None = None
    points: tuple[float, float] | None = None
    """What the left and right items gained."""


def arrive(contest: Contest, key: str, visitor_token: str, *, counts: bool) -> Receipt:
    """The ballots that this voter holds. Of a visitor who has answered none, nothing is stored.

    A visitor who brings back their `Seat.visitor_token` gets the same ballots. Any other is added
    to the onlookers, if the visit `counts`.
    """
    with sql.reading() as db:
        seat = _found(db.read_seat(contest.slug, key), visitor_token)
        is_new = not seat.first_hand
        receipt = None if seat.voter_id else _show_hand(db, seat, Result.ARRIVED)
    if receipt is None:
        with sql.writing() as db:
            return _show_hand(db, _found(db.take_seat(contest.slug, key)), Result.ARRIVED)
    if counts and is_new and seat.hand:
        # The count is not worth turning a visitor away for.
        with suppress(OperationalError), transaction.atomic():
            Ledger.objects.filter(contest=contest).update(onlookers=F("onlookers") + 1)
    return receipt


def held_ballot(contest: Contest, key: str, token: str) -> Ballot | None:
    with sql.reading() as db:
        seat = _found(db.read_seat(contest.slug, key), token)
    return seat.ballot(seat.serial_of(token))


def cast(
    slug: str, key: str, token: str, choice: int, gate: Gate, address: Callable[[], str]
) -> Receipt:
    """Answer a ballot. Sending the same answer again is safe."""
    with sql.writing() as db:
        seat = _found(db.take_seat(slug, key), token)
        gate(seat.contest, seat.invited)
        serial = seat.serial_of(token)
        ballot = seat.ballot(serial)
        if ballot is None:
            return _show_hand(db, seat, _fate_of(seat, serial, choice))
        if seat.contest.is_closed:
            return _show_hand(db, seat, Result.CLOSED)
        if not seat.voter_id:
            _register(seat, address())

        barred = own_items(db, seat)
        records = db.pair_records(seat, ballot)
        if len(records) < 2 or not barred.isdisjoint(records) or seat.has_met_quota:
            return _show_hand(db, seat, Result.WITHDRAWN)

        seat.answered_at = time.time()
        seat.rested_at = rates.VOTES.spend(seat.rested_at, seat.answered_at)
        seat.hand.remove(ballot)
        seat.undoable = ballot.serial
        points = _record(db, seat, ballot, choice, records)

        dealt_before = seat.last_serial
        cards = deal(db, seat, barred)
        db.save_seat(seat, counted_votes=int(points is not None))
    # With nothing new to deal, the reply still holds the ballot that comes next.
    news = [held for held in seat.hand if held.serial > dealt_before] or seat.hand[:1]
    return Receipt(Result.SAVED, seat, cards, news, choice, points)


def _register(seat: Seat, address: str) -> None:
    """A visitor's first answer makes them a voter."""
    rates.NEW_VOTERS.charge(seat.contest.pk, address)
    seat.voter_id = Voter.objects.create(
        contest_id=seat.contest.pk,
        key=seat.key,
        address=address,
        hand=pack_hand(seat.hand),
        first_hand=pack_hand(seat.hand),
        last_serial=seat.last_serial,
        memory=bytes(seat.memory),
    ).pk
    Ledger.objects.filter(pk=seat.contest.pk, onlookers__gt=0).update(onlookers=F("onlookers") - 1)


def _record(
    db: sql.Statements, seat: Seat, ballot: Ballot, choice: int, records: dict[int, Record]
) -> tuple[float, float] | None:
    """Append the vote and move both ratings. Returns the moves, if the vote counts."""
    if choice == Choice.SKIP:
        seat.skips += 1
    else:
        seat.votes += 1
        seat.memory.judged(ballot.left, ballot.right, choice)
    if choice == Choice.SKIP or seat.excluded:
        db.append_vote(seat, ballot, choice, before=None)
        return None
    left, right = records[ballot.left], records[ballot.right]
    left_elo, right_elo = elo.rate(
        left.elo, right.elo, left.votes, right.votes, choice, seat.fixed_k
    )
    vote_id = db.append_vote(seat, ballot, choice, before=(left, right))
    db.save_records(
        seat.contest.pk,
        seat.generation,
        {
            ballot.left: left.moved(left_elo, choice, vote_id),
            ballot.right: right.moved(right_elo, 2 - choice, vote_id),
        },
    )
    return left_elo - left.elo, right_elo - right.elo


def undo(slug: str, key: str, token: str, gate: Gate) -> Receipt:
    """Take back the voter's last answer, and offer its pair again. Safe to send twice."""
    with sql.writing() as db:
        seat = _found(db.take_seat(slug, key), token)
        gate(seat.contest, seat.invited)
        vote = _vote_on(seat, seat.serial_of(token))
        if vote and vote.undone:
            return _show_hand(db, seat, Result.UNDONE)
        if seat.contest.is_closed:
            return _show_hand(db, seat, Result.CLOSED)
        if vote is None or not undoing.take_back(db, seat, vote):
            return _show_hand(db, seat, Result.TOO_LATE)
        seat.last_serial += 1
        seat.hand.insert(0, Ballot(seat.last_serial, vote.left, vote.right, vote.random))
        db.save_seat(seat, counted_votes=-(vote.left_before is not None))
        return _show_hand(db, seat, Result.UNDONE)


def _found(seat: Seat | None, token: str = "") -> Seat:
    if seat is None:
        raise NoSeat
    if not seat.voter_id:
        seat.take_up(token)
    return seat


def _vote_on(seat: Seat, serial: int | None) -> Vote | None:
    return Vote.objects.filter(voter=seat.voter_id, ballot=serial).first() if serial else None


def _fate_of(seat: Seat, serial: int | None, choice: int) -> Result:
    """Why a ballot is not in the voter's hand."""
    if serial is None:
        return Result.NOT_OURS
    vote = _vote_on(seat, serial)
    if vote is None or vote.undone:
        return Result.WITHDRAWN
    return Result.SAVED_BEFORE if vote.choice == choice else Result.ANSWERED_OTHERWISE


def _show_hand(db: sql.Statements, seat: Seat, result: Result) -> Receipt:
    if seat.contest.is_closed:
        seat.hand = []
        return Receipt(result, seat, {}, [])
    before = seat.hand.copy()
    cards = deal(db, seat, own_items(db, seat))
    if not seat.voter_id:
        seat.first_hand = seat.hand.copy()
    elif seat.hand != before:
        db.save_seat(seat)
    return Receipt(result, seat, cards, seat.hand)
