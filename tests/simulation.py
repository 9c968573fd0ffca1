"""Simulated voters on the product's own pairing, memory and Elo code, called as the site does."""

import heapq
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ratings.maths import elo, pairing
from ratings.maths.elo import Outcome
from ratings.maths.log import Log
from ratings.maths.memory import Memory

HAND = 3
VOTERS_AT_ONCE = 5


def honest(truth, rng):
    """A judge who votes by Elo's formula on the true ratings, indexed by item number."""

    def judge(left, right):
        wins = rng.random() < elo.expected(truth[left], truth[right])
        return Outcome.LEFT if wins else Outcome.RIGHT

    return judge


def at_random(rng):
    return lambda left, right: rng.choice((Outcome.LEFT, Outcome.RIGHT))


@dataclass
class Voter:
    number: int
    judge: Callable
    """Takes the left and right item. Gives an outcome, or None to skip."""
    patience: int
    """How many more ballots they will answer."""
    memory: bytes = b""
    hand: deque = field(default_factory=deque)
    had: set = field(default_factory=set)


@dataclass(frozen=True)
class Run:
    log: Log
    voter: np.ndarray
    random: np.ndarray
    elo: dict
    """Ratings by item number after each checkpoint's count of votes, and after the last vote."""


class Site:
    """One contest on items 1 to `size`, with lists in place of the database."""

    def __init__(self, size, rng, *, adaptive=True, fixed_k=None, processes=2):
        self.rng = rng
        self.adaptive = adaptive
        self.table = elo.Table(size + 1, fixed_k)
        self.matchmakers = [None] * processes
        self.votes = []
        self.voter_of_vote = []
        self.random_flags = []
        self.voters = 0

    @property
    def items(self):
        return range(1, len(self.table.elo))

    def arrive(self, judge, patience):
        voter = Voter(self.voters, judge, patience)
        self.voters += 1
        for _ in range(HAND):
            self.deal(voter)
        return voter

    def deal(self, voter):
        matchmaker = self._matchmaker()
        memory = Memory(voter.memory)
        for pair in chain(
            matchmaker.proposals(memory, self.rng), pairing.leftovers(self.items, memory, self.rng)
        ):
            if frozenset(pair[:2]) not in voter.had:
                matchmaker.dealt(pair)
                memory.dealt(pair.left, pair.right)
                voter.memory = bytes(memory)
                voter.had.add(frozenset(pair[:2]))
                voter.hand.append(pair)
                return

    def answer(self, voter):
        """The voter answers their oldest ballot and is dealt another."""
        left, right, drawn_at_random = voter.hand.popleft()
        voter.patience -= 1
        outcome = voter.judge(left, right)
        if outcome is not None:
            self.votes.append((left, right, outcome))
            self.table.play(self.votes[-1:])
            self.voter_of_vote.append(voter.number)
            self.random_flags.append(drawn_at_random)
            memory = Memory(voter.memory)
            memory.judged(left, right, outcome)
            voter.memory = bytes(memory)
        self.deal(voter)

    def crowd(self, new_judge, patience=(12, 60), at_once=VOTERS_AT_ONCE):
        """Voters come, vote and go without end. Each step of the iterator is one answer."""
        present = [None] * at_once
        while True:
            seat = self.rng.randrange(at_once)
            voter = present[seat]
            if voter is None or not (voter.patience and voter.hand):
                voter = present[seat] = self.arrive(new_judge(), self.rng.randint(*patience))
            self.answer(voter)
            yield

    def log(self):
        return Log.of(len(self.table.elo), self.votes)

    def _matchmaker(self):
        process = self.rng.randrange(len(self.matchmakers))
        if self.matchmakers[process] is None or self.matchmakers[process].spent:
            self.matchmakers[process] = self._load()
        return self.matchmakers[process]

    def _load(self):
        ratings, counts = self.table.elo, self.table.votes
        pool, leaders = set(self.items), set()
        if len(pool) > pairing.POOL_SIZE:
            pool = set(pairing.sample_numbers(self.items[-1], self.rng))
            leaders = set(heapq.nlargest(pairing.LEADERS, self.items, ratings.__getitem__)) - pool
        return pairing.Matchmaker(
            [pairing.Entry(item, ratings[item], counts[item]) for item in sorted(pool | leaders)],
            field_size=len(self.items),
            adaptive=self.adaptive,
            leaders=leaders,
        )


def simulate(
    true_ratings,
    votes,
    seed,
    *,
    adaptive=True,
    fixed_k=None,
    careless=0.0,
    checkpoints=(),
    patience=(12, 60),
    at_once=VOTERS_AT_ONCE,
):
    """A contest in which item k + 1 has the true rating `true_ratings[k]`; number 0 is unused.

    A share `careless` of the voters click at random. Each voter leaves after a number of votes in
    the range `patience`.
    """
    rng = random.Random(seed)
    truth = [0.0, *map(float, true_ratings)]
    site = Site(len(true_ratings), rng, adaptive=adaptive, fixed_k=fixed_k)
    crowd = site.crowd(
        lambda: at_random(rng) if rng.random() < careless else honest(truth, rng), patience, at_once
    )
    ratings = {}
    for stop in sorted({*checkpoints, votes}):
        while len(site.votes) < stop:
            next(crowd)
        ratings[stop] = np.array(site.table.elo)
    return Run(site.log(), np.array(site.voter_of_vote), np.array(site.random_flags), ratings)
