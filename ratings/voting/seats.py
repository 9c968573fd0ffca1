"""A voter's place in a contest, as one transaction sees it."""

import hmac
import struct
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from django.conf import settings
from django.utils.crypto import constant_time_compare

from ratings.maths.elo import START, Outcome
from ratings.maths.memory import Memory
from ratings.models import Contest, Pairing, Voter


class Ballot(NamedTuple):
    serial: int
    """Counts from 1 for each voter."""
    left: int
    right: int
    random: bool


_STORED_BALLOT = struct.Struct("<III?")


def pack_hand(hand: list[Ballot]) -> bytes:
    return b"".join([_STORED_BALLOT.pack(*ballot) for ballot in hand])


def unpack_hand(stored: bytes | memoryview) -> list[Ballot]:
    return [Ballot(*fields) for fields in _STORED_BALLOT.iter_unpack(stored)]


class Card(NamedTuple):
    """All that a ballot may show of an item."""

    title: str
    description: str
    link: str
    picture: str | None
    width: int
    height: int


class Record(NamedTuple):
    """An item's rating and tallies."""

    elo: float = START
    wins: int = 0
    losses: int = 0
    ties: int = 0
    last_vote: int | None = None

    @property
    def votes(self) -> int:
        return self.wins + self.losses + self.ties

    def moved(self, elo: float, half_points: int, last_vote: int | None, step: int = 1) -> "Record":
        """With one result added, or with `step` −1 taken away."""
        return Record(
            elo,
            self.wins + step * (half_points == Outcome.LEFT),
            self.losses + step * (half_points == Outcome.RIGHT),
            self.ties + step * (half_points == Outcome.TIE),
            last_vote,
        )


@cache
def _signing_key(secret_key: str) -> bytes:
    return blake2b(secret_key.encode(), person=b"facemash ballot").digest()


def _token(contest_id: int, voter_id: int, serial: int) -> str:
    """A ballot as the browser holds it: bound to its voter, and silent about its items."""
    signature = blake2b(
        f"{contest_id}.{voter_id}.{serial}".encode(),
        key=_signing_key(settings.SECRET_KEY),
        digest_size=16,
    )
    return f"{serial}.{signature.hexdigest()}"


def ballot_items(voter: Voter, token: str) -> list[int]:
    """The left and right item of a ballot that the voter holds. For any other token, none."""
    for ballot in unpack_hand(voter.hand):
        if constant_time_compare(token, _token(voter.contest_id, voter.pk, ballot.serial)):
            return [ballot.left, ballot.right]
    return []


@dataclass(slots=True)
class Seat:
    contest: Contest
    key: str

    # From the contest's `Ledger`.
    fixed_k: float | None
    generation: int
    sealed: int
    last_number: int
    active_items: int
    items_stamp: int

    # From the `Voter`.
    voter_id: int
    name: str
    invited: bool
    excluded: bool
    votes: int
    skips: int
    last_serial: int
    undoable: int
    answered_at: float
    rested_at: float
    hand: list[Ballot]
    memory: Memory

    @property
    def pairs_adaptively(self) -> bool:
        # With a fixed K, close pairs rank worse than random ones.
        return self.contest.pairing == Pairing.ADAPTIVE and self.fixed_k is None

    @property
    def has_met_quota(self) -> bool:
        return self.contest.quota is not None and self.votes >= self.contest.quota

    @property
    def tag(self) -> str:
        """Tells this voter from others who use the same browser. Nobody can vote with it."""
        return blake2b(self.key.encode(), digest_size=6, person=b"facemash voter").hexdigest()

    def token(self, serial: int) -> str:
        return _token(self.contest.pk, self.voter_id, serial)

    def serial_of(self, token: str) -> int | None:
        """The serial of a token that we gave to this voter, or None for any other."""
        serial = token.partition(".")[0]
        if not (token.isascii() and serial.isdecimal() and len(serial) < 10):
            return None
        return int(serial) if hmac.compare_digest(token, self.token(int(serial))) else None
