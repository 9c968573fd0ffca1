"""Simulated voters on the product's own pairing, memory and Elo code, called as the site does."""

import heapq
import random
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ratings.maths import bradley_terry, elo, fair_play, pairing
from ratings.maths.elo import Outcome
from ratings.maths.exposure import ExposureCounts
from ratings.maths.log import Log

PENDING_BALLOTS = 3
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
    exposure: bytes = b""
    earned_ballots: int = 0
    pending_ballots: deque = field(default_factory=deque)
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

    def __init__(self, size, rng, *, aim="winners", fixed_k=None, hidden=False, processes=2):
        self.rng = rng
        self.hidden = hidden
        self.aim = pairing.Aim(aim)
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
        for _ in range(PENDING_BALLOTS):
            self.issue(voter)
        return voter

    def issue(self, voter, rated=()):
        matchmaker = self._matchmaker(rated)
        exposure = ExposureCounts(voter.exposure)
        earned = None
        if self.hidden:
            earned = pairing.is_earned(exposure.votes, voter.earned_ballots)
            voter.earned_ballots += earned
        leftovers = (
            pairing.on_random_sides(item, other, False, self.rng)
            for item, others in pairing.remaining_pairs(self.items, exposure, self.rng)
            for other in others
        )
        for pair in chain(matchmaker.proposals(exposure, self.rng, earned=earned), leftovers):
            if frozenset(pair[:2]) not in voter.had:
                matchmaker.issued(pair)
                exposure.issued(pair.left, pair.right)
                voter.exposure = bytes(exposure)
                voter.had.add(frozenset(pair[:2]))
                voter.pending_ballots.append(pair)
                return

    def answer(self, voter):
        """The voter answers their oldest ballot and is issued another."""
        left, right, drawn_at_random = voter.pending_ballots.popleft()
        voter.patience -= 1
        outcome = voter.judge(left, right)
        if outcome is not None:
            self.votes.append((left, right, outcome))
            self.table.play(self.votes[-1:])
            self.voter_of_vote.append(voter.number)
            self.random_flags.append(drawn_at_random)
            exposure = ExposureCounts(voter.exposure)
            exposure.judged(left, right, outcome)
            voter.exposure = bytes(exposure)
        self.issue(voter, () if outcome is None else (left, right))

    def crowd(self, new_judge, patience=(12, 60), at_once=VOTERS_AT_ONCE):
        """Voters come, vote and go without end. Each step of the iterator is one answer."""
        present = [None] * at_once
        while True:
            slot = self.rng.randrange(at_once)
            voter = present[slot]
            if voter is None or not (voter.patience and voter.pending_ballots):
                voter = present[slot] = self.arrive(new_judge(), self.rng.randint(*patience))
            self.answer(voter)
            yield

    def log(self):
        return Log.of(len(self.table.elo), self.votes)

    def _matchmaker(self, rated):
        """That of the process which took the vote on the `rated` items. The others miss it."""
        process = self.rng.randrange(len(self.matchmakers))
        for item in rated if self.matchmakers[process] else ():
            now = pairing.Candidate(item, self.table.elo[item], self.table.votes[item])
            self.matchmakers[process].rated(now)
        if self.matchmakers[process] is None or self.matchmakers[process].is_used_up:
            self.matchmakers[process] = self._load(self.matchmakers[process])
        return self.matchmakers[process]

    def _load(self, earlier):
        ratings, counts = self.table.elo, self.table.votes
        pool, leaders = set(self.items), set()
        if len(pool) > pairing.POOL_SIZE:
            pool = set(pairing.sample_numbers(self.items, self.rng))
            leaders = set(heapq.nlargest(pairing.LEADERS, self.items, ratings.__getitem__)) - pool
        return pairing.Matchmaker(
            [
                pairing.Candidate(item, ratings[item], counts[item])
                for item in sorted(pool | leaders)
            ],
            field_size=len(self.items),
            aim=self.aim,
            rng=self.rng,
            earlier=earlier,
            leaders=leaders,
        )


def simulate(
    true_ratings,
    votes,
    seed,
    *,
    aim="winners",
    fixed_k=None,
    hidden=False,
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
    site = Site(len(true_ratings), rng, aim=aim, fixed_k=fixed_k, hidden=hidden)
    crowd = site.crowd(
        lambda: at_random(rng) if rng.random() < careless else honest(truth, rng), patience, at_once
    )
    ratings = {}
    for stop in sorted({*checkpoints, votes}):
        while len(site.votes) < stop:
            next(crowd)
        ratings[stop] = np.array(site.table.elo)
    return Run(site.log(), np.array(site.voter_of_vote), np.array(site.random_flags), ratings)


def skipping(site, truth):
    return lambda left, right: None


def voting_at_random(site, truth):
    return at_random(site.rng)


def voting_honestly(site, truth):
    return honest(truth, site.rng)


def voting_leaders_down(site, truth):
    board = site.table.elo
    return lambda left, right: Outcome.LEFT if board[left] < board[right] else Outcome.RIGHT


def tiring_every_item(site, truth):
    """Knows the rules, and drives every item to its limit so that the favourite must be shown."""
    lead = Counter()

    def judge(left, right):
        winner, loser = (left, right) if lead[left] > lead[right] else (right, left)
        lead[winner] += 1
        lead[loser] -= 1
        return Outcome.LEFT if winner == left else Outcome.RIGHT

    return judge


TACTICS = (skipping, voting_at_random, voting_honestly, voting_leaders_down, tiring_every_item)


def backing(favourite, otherwise):
    """A judge who picks the favourite whenever it shows."""

    def judge(left, right):
        if favourite in (left, right):
            return Outcome.LEFT if favourite == left else Outcome.RIGHT
        return otherwise(left, right)

    return judge


def rank_after_attack(tactic, votes_before, seed, *, requests=500, votes=2000, **options):
    """Where the true 50th of 100 items ends, if one voter backs it after `votes_before` votes."""
    rng = random.Random(seed)
    truth = [0.0, *(rng.gauss(1500, 200) for _ in range(100))]
    site = Site(100, rng, **options)
    favourite = sorted(site.items, key=truth.__getitem__)[-50]
    crowd = site.crowd(lambda: honest(truth, rng))
    for _ in range(votes_before):
        next(crowd)
    attacker = site.arrive(backing(favourite, tactic(site, truth)), requests)
    while attacker.patience:
        site.answer(attacker)
    for _ in range(votes - votes_before):
        next(crowd)
    board = bradley_terry.ratings(site.log()) if site.aim == "order" else site.table.elo
    return sum(board[item] >= board[favourite] for item in site.items)


def panel(size, seed, deviation=200, **options):
    """The checks on six judges who give 120 votes each. The first tosses a coin."""
    rng = random.Random(seed)
    truth = [0.0, *(rng.gauss(1500, deviation) for _ in range(size))]
    site = Site(size, rng, **options)
    judges = [site.arrive(judge, 120) for judge in (at_random(rng), *[honest(truth, rng)] * 5)]
    for judge in rng.sample(120 * judges, 720):
        site.answer(judge)
    log, voter = site.log(), np.array(site.voter_of_vote)
    untimed, unknown = np.full(len(log), np.nan), np.full(6, -1)
    return fair_play.check_voters(log, voter, untimed, bradley_terry.ratings(log), unknown)


class Scene:
    """Simulated visitors with clocks and network addresses, for the fair-play checks."""

    def __init__(self, seed, size=100, deviation=200, aim="winners"):
        self.rng = random.Random(seed)
        self.truth = [0.0, *(self.rng.gauss(1500, deviation) for _ in range(size))]
        self.site = Site(size, self.rng, aim=aim)
        self.middling = sorted(self.site.items, key=self.truth.__getitem__)[size // 2]
        self.addresses, self.roles, self.times = [], [], []
        self._scripts = []

    def people(self, count, *, address=None, within=600, brief=0.3, judge=None, role="honest"):
        """They start `within` some seconds. A share of them leave after one to five votes."""
        for _ in range(count):
            patience = self.rng.randint(*((1, 5) if self.rng.random() < brief else (12, 60)))
            own_address = 1000 + len(self._scripts) if address is None else address
            visit = self._visit(judge or honest(self.truth, self.rng), patience, own_address, role)
            self._scripts.append((self.rng.uniform(0, within), len(self._scripts), visit))

    def stuffer(self, cookies, votes_each, *, address, fishing=True, start=20):
        """Votes under many cookies. If `fishing`, drops those not shown the middling item."""

        def script():
            for _ in range(cookies):
                voter = self._arrive(backing(self.middling, at_random(self.rng)), address, "cheat")
                while fishing and not any(
                    self.middling in pair[:2] for pair in voter.pending_ballots
                ):
                    # With nobody left to vote, it might never come up.
                    if not self._scripts and self.rng.random() < 0.001:
                        return
                    yield 0.2
                    voter = self._arrive(voter.judge, address, "cheat")
                voter.pending_ballots = deque(
                    sorted(voter.pending_ballots, key=lambda p: self.middling not in p[:2])
                )
                for _ in range(self.rng.randint(*votes_each)):
                    yield 1.0
                    self.site.answer(voter)

        self._scripts.append((start, len(self._scripts), script()))

    def play(self):
        """Runs every script in order of time. Gives the log, voters, times and addresses."""
        heapq.heapify(self._scripts)
        while self._scripts:
            now, number, script = heapq.heappop(self._scripts)
            pause = next(script, None)
            self.times += [now] * (len(self.site.votes) - len(self.times))
            if pause is not None:
                heapq.heappush(self._scripts, (now + pause, number, script))
        columns = self.site.voter_of_vote, self.times, self.addresses
        return self.site.log(), *map(np.array, columns)

    def flagged(self, checks, role):
        """How many voters in this role were flagged, and how many voted."""
        voted = [v for v, own in enumerate(self.roles) if own == role and checks.votes[v]]
        return np.array([sum(voter in checks.reasons for voter in voted), len(voted)])

    def _arrive(self, judge, address, role):
        self.addresses.append(address)
        self.roles.append(role)
        return self.site.arrive(judge, 0)

    def _visit(self, judge, patience, address, role):
        voter = self._arrive(judge, address, role)
        for _ in range(patience):
            yield self.rng.lognormvariate(1.0, 0.6)
            if voter.pending_ballots:
                self.site.answer(voter)
