"""Issues ballots, so that a voter always has the next few."""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from ratings.formats.folding import folded
from ratings.maths import pairing
from ratings.maths.pairing import Candidate, Matchmaker, Pair
from ratings.models import Results
from ratings.models.database import batches
from ratings.voting import sorting
from ratings.voting.ballots import Ballot
from ratings.voting.context import BallotItem, VoterContext
from ratings.voting.sql import Statements

PENDING_BALLOTS = 3
"""The ballot on show and two more, whose pictures load while the voter looks at the first."""

_POOL_SECONDS = 2.0
_MOST_POOLS = 200
_MOST_ITEMS = 2000
_SPARSE = 20
"""With under one item number in so many still in use, a sample of numbers finds too few items."""


class _Pool(NamedTuple):
    made_for: tuple[int, int, str]
    expires: float
    items: list[int]
    """Chosen without regard to ratings."""
    matchmaker: Matchmaker


_pools: dict[int, _Pool] = {}
"""By contest id. A stale pool gives a slightly less useful pair, never a wrong one."""

_items: dict[tuple[int, int], BallotItem] = {}
"""By `items_stamp` and number, so none is ever stale."""

_rng = random.Random()


def own_items(db: Statements, voter: VoterContext) -> set[int]:
    """An invited author never judges these."""
    return db.items_by(voter, folded(voter.name)) if voter.invited else set()


def issue(db: Statements, voter: VoterContext, barred: set[int]) -> dict[int, BallotItem]:
    """Withdraw ballots that no longer hold, add new ones, and return the items of all."""
    if voter.contest.is_sorted:
        return ballot_items(db, voter, sorting.issue(db, voter, barred))
    quota = voter.contest.quota
    wanted = PENDING_BALLOTS if quota is None else max(0, min(PENDING_BALLOTS, quota - voter.votes))
    if wanted < PENDING_BALLOTS:
        del voter.pending_ballots[wanted:]
    barred = barred.copy()
    while True:
        voter.pending_ballots = [
            b for b in voter.pending_ballots if b.left not in barred and b.right not in barred
        ]
        while len(voter.pending_ballots) < wanted and (pair := _next_pair(db, voter, barred)):
            voter.last_serial += 1
            voter.pending_ballots.append(Ballot(voter.last_serial, *pair))
            voter.exposure.issued(pair.left, pair.right)
        numbers = {
            number for ballot in voter.pending_ballots for number in (ballot.left, ballot.right)
        }
        items = ballot_items(db, voter, numbers)
        if len(items) == len(numbers):
            return items
        barred |= numbers - items.keys()


def ballot_items(db: Statements, voter: VoterContext, numbers: set[int]) -> dict[int, BallotItem]:
    """Those that are still in the contest."""
    stamp = voter.counters.items_stamp
    found = {number: item for number in numbers if (item := _items.get((stamp, number)))}
    if missing := numbers - found.keys():
        if len(_items) > _MOST_ITEMS:
            _items.clear()
        found |= db.ballot_items(voter, missing)
        _items.update({(stamp, number): item for number, item in found.items()})
    return found


def note_rating(voter: VoterContext, rated: Candidate) -> None:
    if pool := _pools.get(voter.contest.pk):
        pool.matchmaker.rated(rated)


def _next_pair(db: Statements, voter: VoterContext, barred: set[int]) -> Pair | None:
    pool, exposure = _pool(db, voter), voter.exposure
    held = [{ballot.left, ballot.right} for ballot in voter.pending_ballots]
    earned = None
    if voter.contest.results != Results.LIVE:
        earned = not voter.excluded and pairing.is_earned(voter.votes, voter.earned_ballots)
        voter.earned_ballots += earned
    for pair in pool.matchmaker.proposals(exposure, _rng, earned=earned):
        left, right, _ = pair
        if left in barred or right in barred or {left, right} in held:
            continue
        may_be_judged = exposure.may_have_seen(left) and exposure.may_have_seen(right)
        if not (may_be_judged and db.judged_against(voter, left, [right])):
            pool.matchmaker.issued(pair)
            return pair

    def remaining_pairs(items: list[int]) -> Iterator[Pair]:
        """The exact search, for a voter who has judged most of the pairs."""
        for item, others in pairing.remaining_pairs(
            [i for i in items if i not in barred], exposure, _rng
        ):
            for batch in batches(others, pairing.POOL_SIZE):
                judged = db.judged_against(voter, item, batch)
                for other in batch:
                    if other not in judged and {item, other} not in held:
                        yield pairing.on_random_sides(item, other, False, _rng)

    leftover = next(remaining_pairs(pool.items), None)
    if leftover is None and len(pool.items) < voter.counters.active_items:
        return next(remaining_pairs(db.active_numbers(voter)), None)
    return leftover


def _pool(db: Statements, voter: VoterContext) -> _Pool:
    made_for, now = (
        (voter.counters.items_stamp, voter.counters.generation, voter.pairing_aim),
        time.monotonic(),
    )
    pool = _pools.get(voter.contest.pk)
    if pool and pool.made_for == made_for and now < pool.expires and not pool.matchmaker.is_used_up:
        return pool
    candidates, leaders = _load_candidates(db, voter)
    matchmaker = Matchmaker(
        candidates,
        field_size=voter.counters.active_items,
        aim=voter.pairing_aim,
        leaders=leaders,
        rng=_rng,
        earlier=pool.matchmaker if pool else None,
    )
    if len(_pools) > _MOST_POOLS:
        _pools.clear()
    items = [candidate.item for candidate in candidates if candidate.item not in leaders]
    pool = _pools[voter.contest.pk] = _Pool(made_for, now + _POOL_SECONDS, items, matchmaker)
    return pool


def _load_candidates(db: Statements, voter: VoterContext) -> tuple[list[Candidate], set[int]]:
    """The pool, and those in it only because they lead."""
    if voter.counters.active_items <= pairing.POOL_SIZE:
        return db.candidates(voter), set()
    is_sparse = voter.counters.active_items * _SPARSE < voter.counters.last_item
    numbers = db.active_numbers(voter) if is_sparse else range(1, voter.counters.last_item + 1)
    sample = set(pairing.sample_numbers(numbers, _rng))
    leaders = set(db.leaders(voter, pairing.LEADERS)) - sample
    return db.candidates(voter, sample | leaders), leaders
