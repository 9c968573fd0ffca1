"""The items that a process draws pairs from: a recent snapshot for each contest, or each group.

A stale pool gives a slightly less useful pair, never a wrong one.
"""

import random
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ratings.maths import pairing
from ratings.maths.pairing import Candidate, Matchmaker
from ratings.voting.context import VoterContext
from ratings.voting.sql import Statements

_POOL_SECONDS = 2.0
_MOST_CONTESTS = 200
_MOST_GROUPS = 300
_SPARSE = 20
"""With under one item number in so many still in use, a sample of numbers finds too few items."""

rng = random.Random()


class Pool(NamedTuple):
    expires: float
    items: list[int]
    """Chosen without regard to ratings."""
    matchmaker: Matchmaker
    members: dict[int, int] | None
    """With groups or systems: all of the group's items, each with its competitor."""


@dataclass
class _Pools:
    made_for: tuple[int, int, str]
    groups: list[int | None]
    """None stands for the items that have none."""
    by_group: dict[int | None, Pool] = field(default_factory=dict)


_by_contest: dict[int, _Pools] = {}


def in_turn(db: Statements, voter: VoterContext) -> Iterator[Pool]:
    """Every group's. Each of a voter's ballots starts one group further on."""
    counters, pools = voter.counters, _by_contest.get(voter.contest.pk)
    made_for = counters.items_stamp, counters.generation, voter.pairing_aim
    is_divided = counters.has_groups or counters.last_system
    if pools is None or pools.made_for != made_for:
        if len(_by_contest) > _MOST_CONTESTS:
            _by_contest.clear()
        groups: list[int | None] = db.groups_with_pairs(voter) if is_divided else [None]
        pools = _by_contest[voter.contest.pk] = _Pools(made_for, groups)
    first = zlib.crc32(voter.key.encode()) + voter.exposure.ballots
    for turn in range(first, first + len(pools.groups)):
        group = pools.groups[turn % len(pools.groups)]
        pool = pools.by_group.get(group)
        if pool is None or pool.matchmaker.is_used_up or time.monotonic() > pool.expires:
            if len(pools.by_group) > _MOST_GROUPS:
                pools.by_group.clear()
            members = (pool.members if pool else db.members(voter, group)) if is_divided else None
            pool = pools.by_group[group] = _load(db, voter, members, pool, len(pools.groups))
        yield pool


def note_rating(voter: VoterContext, group: int | None, rated: Candidate) -> None:
    pools = _by_contest.get(voter.contest.pk)
    if pools and (pool := pools.by_group.get(group)):
        pool.matchmaker.rated(rated)


def _load(
    db: Statements,
    voter: VoterContext,
    members: dict[int, int] | None,
    earlier: Pool | None,
    groups: int,
) -> Pool:
    size = voter.counters.active_items if members is None else len(members)
    leaders: set[int] = set()
    if size <= pairing.POOL_SIZE:
        candidates = db.candidates(voter, members)
    else:
        sample, leaders = _sample(db, voter, members, earlier)
        candidates = db.candidates(voter, sample | leaders)
    matchmaker = Matchmaker(
        candidates,
        field_size=size,
        aim=voter.pairing_aim,
        leaders=leaders,
        rng=rng,
        earlier=earlier.matchmaker if earlier else None,
        groups=groups,
    )
    items = [candidate.item for candidate in candidates if candidate.item not in leaders]
    return Pool(time.monotonic() + _POOL_SECONDS, items, matchmaker, members)


def _sample(
    db: Statements, voter: VoterContext, members: dict[int, int] | None, earlier: Pool | None
) -> tuple[set[int], set[int]]:
    """Of a large field: some items, and others only because they lead."""
    if members is not None:
        # No index knows a group's leaders, so each pool hands its own on to the next.
        sample = set(pairing.sample_numbers(list(members), rng))
        return sample, set(earlier.matchmaker.best(pairing.LEADERS) if earlier else ()) - sample
    is_sparse = voter.counters.active_items * _SPARSE < voter.counters.last_item
    numbers = db.active_numbers(voter) if is_sparse else range(1, voter.counters.last_item + 1)
    sample = set(pairing.sample_numbers(numbers, rng))
    return sample, set(db.leaders(voter, pairing.LEADERS)) - sample
