"""Keeps a voter's hand of ballots full."""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from ratings.maths import pairing
from ratings.maths.pairing import Entry, Matchmaker, Pair
from ratings.models.items import folded
from ratings.voting.seats import Ballot, Card, Seat
from ratings.voting.sql import Statements

HAND_SIZE = 3
"""The ballot on show and two more, whose pictures load while the voter looks at the first."""

_POOL_SECONDS = 2.0
_MOST_POOLS = 200


class _Pool(NamedTuple):
    made_for: tuple[int, int, bool]
    expires: float
    items: list[int]
    matchmaker: Matchmaker


_pools: dict[int, _Pool] = {}
"""By contest id. A stale pool gives a slightly less useful pair, never a wrong one."""

_rng = random.Random()


def own_items(db: Statements, seat: Seat) -> set[int]:
    """An invited author never judges these."""
    return db.items_by(seat, folded(seat.name)) if seat.invited else set()


def deal(db: Statements, seat: Seat, barred: set[int]) -> dict[int, Card]:
    """Withdraw ballots that no longer hold, add new ones, and return the cards of all."""
    quota = seat.contest.quota
    wanted = HAND_SIZE if quota is None else max(0, min(HAND_SIZE, quota - seat.votes))
    if wanted < HAND_SIZE:
        del seat.hand[wanted:]
    barred = barred.copy()
    while True:
        seat.hand = [b for b in seat.hand if b.left not in barred and b.right not in barred]
        while len(seat.hand) < wanted and (pair := _next_pair(db, seat, barred)):
            seat.last_serial += 1
            seat.hand.append(Ballot(seat.last_serial, *pair))
            seat.memory.dealt(pair.left, pair.right)
        numbers = {number for ballot in seat.hand for number in (ballot.left, ballot.right)}
        cards = db.cards(seat, numbers) if numbers else {}
        if len(cards) == len(numbers):
            return cards
        barred |= numbers - cards.keys()


def _next_pair(db: Statements, seat: Seat, barred: set[int]) -> Pair | None:
    pool, memory = _pool(db, seat), seat.memory
    spent = [{ballot.left, ballot.right} for ballot in seat.hand]
    for pair in pool.matchmaker.proposals(memory, _rng):
        left, right, _ = pair
        if left in barred or right in barred or {left, right} in spent:
            continue
        may_be_judged = memory.may_have_met(left) and memory.may_have_met(right)
        if not (may_be_judged and db.has_judged(seat, left, right)):
            pool.matchmaker.dealt(pair)
            return pair
    return next(_leftovers(db, seat, pool, barred), None)


def _leftovers(db: Statements, seat: Seat, pool: _Pool, barred: set[int]) -> Iterator[Pair]:
    """The slow, exact search, for a voter who has judged most of the pairs."""
    spent = {*db.judged_pairs(seat), *((ballot.left, ballot.right) for ballot in seat.hand)}

    def unspent(items: list[int]) -> Iterator[Pair]:
        allowed = [item for item in items if item not in barred]
        for pair in pairing.leftovers(allowed, seat.memory, _rng):
            if (pair.left, pair.right) not in spent and (pair.right, pair.left) not in spent:
                yield pair

    yield from unspent(pool.items)
    if len(pool.items) < seat.active_items:
        yield from unspent([entry.item for entry in db.entries(seat)])


def _pool(db: Statements, seat: Seat) -> _Pool:
    made_for, now = (seat.items_stamp, seat.generation, seat.pairs_adaptively), time.monotonic()
    pool = _pools.get(seat.contest.pk)
    if pool and pool.made_for == made_for and now < pool.expires and not pool.matchmaker.spent:
        return pool
    entries, leaders = _load_entries(db, seat)
    matchmaker = Matchmaker(
        entries, field_size=seat.active_items, adaptive=seat.pairs_adaptively, leaders=leaders
    )
    if len(_pools) > _MOST_POOLS:
        _pools.clear()
    items = [entry.item for entry in entries]
    pool = _pools[seat.contest.pk] = _Pool(made_for, now + _POOL_SECONDS, items, matchmaker)
    return pool


def _load_entries(db: Statements, seat: Seat) -> tuple[list[Entry], set[int]]:
    """The pool, and those in it only because they lead."""
    if seat.active_items <= pairing.POOL_SIZE:
        return db.entries(seat), set()
    sample = set(pairing.sample_numbers(seat.last_number, _rng))
    leaders = set(db.leaders(seat, pairing.LEADERS)) - sample
    return db.entries(seat, sample | leaders), leaders
