"""A ballot, as the database stores it and as the browser holds it.

The browser gets a token, which is bound to its voter and says nothing about the items. Usually it
is a signed serial number, and the voter's row says which pair that is. A visitor has no row until
they answer, so each of their first tokens carries all their first ballots, encrypted.
"""

import hmac
import struct
from functools import cache
from hashlib import blake2b
from typing import NamedTuple

from django.conf import settings

_STORED_BALLOT = struct.Struct("<III?")
_SIGNATURE_BYTES = 16


class Ballot(NamedTuple):
    serial: int
    """Counts from 1 for each voter."""
    left: int
    right: int
    random: bool


def pack_ballots(ballots: list[Ballot]) -> bytes:
    return b"".join([_STORED_BALLOT.pack(*ballot) for ballot in ballots])


def unpack_ballots(stored: bytes | memoryview) -> list[Ballot]:
    return [Ballot(*fields) for fields in _STORED_BALLOT.iter_unpack(stored)]


def serial_in(token: str) -> int:
    """The serial that a token claims, unchecked, or 0."""
    serial = token.partition(".")[0]
    return int(serial) if token.isascii() and serial.isdecimal() and len(serial) < 10 else 0


def signed_token(contest_id: int, voter_id: int, serial: int) -> str:
    return f"{serial}.{_signature(f'{contest_id}.{voter_id}.{serial}'.encode()).hex()}"


def first_token(contest_id: int, key: str, serial: int, ballots: list[Ballot]) -> str:
    """Deterministic authenticated encryption, as in SIV: the signature is also the nonce."""
    packed = pack_ballots(ballots)
    signature = _signature(f"first {contest_id} {key} {serial} ".encode() + packed)
    return f"{serial}.{(signature + _masked(packed, signature)).hex()}"


def first_ballots_in(token: str, contest_id: int, key: str) -> list[Ballot]:
    """The ballots in a `first_token` of this visitor's. For any other text, none."""
    try:
        encrypted = bytes.fromhex(token.partition(".")[2])
        ballots = unpack_ballots(
            _masked(encrypted[_SIGNATURE_BYTES:], encrypted[:_SIGNATURE_BYTES])
        )
    except (ValueError, struct.error):
        return []
    serial = serial_in(token)
    is_ours = serial and hmac.compare_digest(token, first_token(contest_id, key, serial, ballots))
    return ballots if is_ours else []


def _masked(data: bytes, nonce: bytes) -> bytes:
    """Its own inverse. Raises ValueError past 64 bytes, which is room for four ballots."""
    mask = blake2b(nonce, key=_signing_key(settings.SECRET_KEY), person=b"mask").digest()
    return bytes(byte ^ bits for byte, bits in zip(data, mask[: len(data)], strict=True))


def _signature(message: bytes) -> bytes:
    key = _signing_key(settings.SECRET_KEY)
    return blake2b(message, key=key, digest_size=_SIGNATURE_BYTES).digest()


@cache
def _signing_key(secret_key: str) -> bytes:
    return blake2b(secret_key.encode(), person=b"facemash ballot").digest()
