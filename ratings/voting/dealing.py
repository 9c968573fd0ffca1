"""Keeps a voter's hand of ballots full."""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from ratings.maths import pairing
from ratings.maths.pairing import Entry, Matchmaker, Pair
from ratings.models import Results
from ratings.models.database import batches
from ratings.models.items import folded
from ratings.voting.ballots import Ballot
from ratings.voting.seats import Card, Seat
from ratings.voting.sql import Statements

HAND_SIZE = 3
"""The ballot on show and two more, whose pictures load while the voter looks at the first."""

_POOL_SECONDS = 2.0
_MOST_POOLS = 200
_SPARSE = 20
"""With under one item number in so many still in use, a sample of numbers finds too few items."""


class _Pool(NamedTuple):
    made_for: tuple[int, int, bool]
    expires: float
    items: list[int]
    """Chosen without regard to ratings."""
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
    held = [{ballot.left, ballot.right} for ballot in seat.hand]
    earned = None
    if seat.contest.results != Results.LIVE:
        earned = not seat.excluded and pairing.is_earned(seat.votes, seat.earned_ballots)
        seat.earned_ballots += earned
    for pair in pool.matchmaker.proposals(memory, _rng, earned=earned):
        left, right, _ = pair
        if left in barred or right in barred or {left, right} in held:
            continue
        may_be_judged = memory.may_have_met(left) and memory.may_have_met(right)
        if not (may_be_judged and db.judged_against(seat, left, [right])):
            pool.matchmaker.dealt(pair)
            return pair

    def leftovers(items: list[int]) -> Iterator[Pair]:
        """The exact search, for a voter who has judged most of the pairs."""
        for item, others in pairing.leftovers([i for i in items if i not in barred], memory, _rng):
            for batch in batches(others, pairing.POOL_SIZE):
                judged = db.judged_against(seat, item, batch)
                for other in batch:
                    if other not in judged and {item, other} not in held:
                        yield pairing.on_random_sides(item, other, False, _rng)

    leftover = next(leftovers(pool.items), None)
    if leftover is None and len(pool.items) < seat.active_items:
        return next(leftovers(db.active_numbers(seat)), None)
    return leftover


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
    items = [entry.item for entry in entries if entry.item not in leaders]
    pool = _pools[seat.contest.pk] = _Pool(made_for, now + _POOL_SECONDS, items, matchmaker)
    return pool


def _load_entries(db: Statements, seat: Seat) -> tuple[list[Entry], set[int]]:
    """The pool, and those in it only because they lead."""
    if seat.active_items <= pairing.POOL_SIZE:
        return db.entries(seat), set()
    is_sparse = seat.active_items * _SPARSE < seat.last_number
    numbers = db.active_numbers(seat) if is_sparse else range(1, seat.last_number + 1)
    sample = set(pairing.sample_numbers(numbers, _rng))
    leaders = set(db.leaders(seat, pairing.LEADERS)) - sample
    return db.entries(seat, sample | leaders), leaders
