"""Which pair to offer next. This module is on the vote path, so it does without NumPy.

Each item has a Gaussian belief, from its Elo and its number of votes. It weighs more the less sure
that is and, where the aim is the winners, the nearer it lies to the edge of the top. A ballot takes
the heaviest item, and the heavy opponent against which the result is most in doubt.
"""

import math
import random
import threading
from bisect import bisect_left, bisect_right, insort
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from itertools import accumulate, islice
from typing import NamedTuple

from ratings.maths.elo import POINTS_PER_LOGIT, SCALE, expected
from ratings.maths.exposure import MOST_SHOWINGS, ExposureCounts, ExposureLimits


class Aim(StrEnum):
    WINNERS = "winners"
    ORDER = "order"
    RANDOM = "random"


POOL_SIZE = 400
LEADERS = 100
RANDOM_SHARE = {Aim.WINNERS: 0.0, Aim.ORDER: 0.1, Aim.RANDOM: 1.0}
"""Where every pair is close, a few random ones hold the scale together and show who guesses."""
FAIR_MINIMUM = 0.2
"""Of the average number of votes. An item with fewer goes first, however weak it looks."""
_LATE_MINIMUM, _MINIMUM_GROWTH = 0.7, 0.01
"""That share grows with each vote an item, since ever more votes teach the top ever less."""
_NEWEST = 20
_LARGEST_TOP = 10

# The constants below were tuned by simulation, on 100 items with deviation 200.
_PRIOR_PRECISION = 0.6
_VOTE_PRECISION = 0.2
"""What a vote between near equals adds, in natural-log units."""
_UNANSWERED_VOTES = 1.2
"""What a ballot that is still out counts as."""
_EDGE_VARIANCE, _EDGE_FOCUS = 0.017, 0.42
_VARIANCE_POWER = 0.72
_OPPONENT_SCALE = SCALE / 1.15
_JITTER = 0.3
"""Or processes that work from the same ratings would all offer the same pair."""
_LEAST_INTEREST = 0.012
"""The weight of an item far from the edge."""
_BEHIND = 2
"""Added to the weight of an item that is short of its minimum. No other weight reaches it."""
_ANCHORED_VOTES = 20
"""Up to so many votes an item, one that is behind gets a random opponent. Later only some do."""

_CHOICE = 16
_FIRST_ITEMS, _OPPONENTS = 3, 4
"""How many are proposed. The voter may have had them, which costs a query each to find out."""
_STILL_OUT = 5
_RANDOM_ATTEMPTS = 40


def top_size(items: int) -> int:
    """How many places count as the winners: ten, or fewer in a field of under 55."""
    return min(_LARGEST_TOP, max(3, math.ceil(items / 6)), math.ceil(items / 3))


class Candidate(NamedTuple):
    item: int
    elo: float
    votes: int


class Pair(NamedTuple):
    left: int
    right: int
    random: bool
    """Whether the pair was drawn without regard to ratings."""


def is_earned(votes: int, earned_ballots: int) -> bool:
    """Whether a voter's next ballot may be chosen by rating, while the results are hidden.

    Such a pair gives away that its items are close, so each costs one counted vote. The latest
    vote is left out, because it can still be undone.
    """
    return earned_ballots < votes - 1


def sample_numbers(numbers: Sequence[int], rng: random.Random) -> list[int]:
    """Which item numbers to load beside the leaders when a contest is larger than the pool."""
    older = numbers[:-_NEWEST]
    drawn = rng.sample(older, min(len(older), POOL_SIZE - LEADERS - _NEWEST))
    return [*drawn, *numbers[-_NEWEST:]]


class Matchmaker:
    """Pairs from one snapshot of a contest's ratings, and what this process has seen since.

    `candidates` are the pool: all `field_size` active items, or a sample of them. `leaders` are the
    items that are in a sample only because they lead. The field may be one of several `groups`,
    among which a voter's ballots are shared. Threads may share it.
    """

    def __init__(
        self,
        candidates: Sequence[Candidate],
        *,
        field_size: int,
        aim: Aim,
        leaders: Collection[int] = (),
        rng: random.Random,
        earlier: "Matchmaker | None" = None,
        groups: int = 1,
    ) -> None:
        self._candidates = {candidate.item: candidate for candidate in candidates}
        self._field_size = max(field_size, len(candidates), 1)
        self._groups = groups
        self._aim = aim if len(candidates) > 2 else Aim.RANDOM
        leading = set(leaders)
        self._uniform_draw = _uniform_draw(list(self._candidates), field_size, leading)
        counts = [candidate.votes for candidate in candidates if candidate.item not in leading]
        self._average = sum(counts) / max(len(counts), 1)
        # Where most of the field waits outside the pool, loading one costs more and matters less.
        self._ballots_left = max(20, len(candidates) // (2 if field_size > 10 * POOL_SIZE else 5))

        self._latest: deque[Pair] = deque(earlier._latest.copy() if earlier else (), _STILL_OUT)
        self._out = Counter(item for pair in self._latest for item in pair[:2])
        self._lock, self._rng = threading.Lock(), rng
        self._weights: dict[int, float] = {}
        if self._aim is not Aim.RANDOM:
            best_first = sorted((candidate.elo for candidate in candidates), reverse=True)
            places = min(top_size(field_size), len(candidates) // 2)
            self._edge = (best_first[places - 1] + best_first[places]) / 2
            share = min(max(_MINIMUM_GROWTH * self._average, FAIR_MINIMUM), _LATE_MINIMUM)
            self._minimum = share * self._average
            self._weights = {candidate.item: self._weight(candidate) for candidate in candidates}
        self._queue = sorted((-weight, item) for item, weight in self._weights.items())

    @property
    def is_used_up(self) -> bool:
        """Whether enough ballots have been issued that the snapshot should be taken again."""
        return self._ballots_left <= 0

    def best(self, count: int) -> list[int]:
        by_rating = sorted(self._candidates.values(), key=lambda candidate: -candidate.elo)
        return [candidate.item for candidate in by_rating[:count]]

    def issued(self, pair: Pair) -> None:
        with self._lock:
            self._ballots_left -= 1
            self._latest.append(pair)
            for item in pair[:2]:
                self._out[item] += 1
                self._weigh_again(item)

    def rated(self, now: Candidate) -> None:
        """Take in a vote, which the next snapshot would bring too late."""
        with self._lock:
            if before := self._candidates.get(now.item):
                self._candidates[now.item] = now
                self._out[now.item] = max(self._out[now.item] - (now.votes - before.votes), 0)
                self._weigh_again(now.item)

    def proposals(
        self, exposure: ExposureCounts, rng: random.Random, *, earned: bool | None = None
    ) -> Iterator[Pair]:
        """A few dozen pairs at most, best first. They may include pairs the voter has had.

        While results are hidden, a ballot that is not `earned` is random: see `is_earned`.
        """
        if len(self._candidates) < 2:
            return
        limits = ExposureLimits(
            exposure,
            self._field_size * self._groups,
            self._average * self._field_size * self._groups / 2,
            focused=self._aim is Aim.WINNERS,
        )
        # With hidden results, each voter's unearned ballots already come to about a tenth.
        is_chosen = rng.random() >= RANDOM_SHARE[self._aim] if earned is None else earned
        offered: set[frozenset[int]] = set()
        if self._weights and is_chosen:
            heavy = list(islice((e for e in self._queue[:] if limits.admits(e[1])), _CHOICE))
            for at, (weight, one) in enumerate(heavy[:_FIRST_ITEMS]):
                opponents = self._best_opponents(heavy[at], heavy[at + 1 :])
                # If the weak met only each other, nothing would say how far behind they are.
                if -weight > _BEHIND and rng.random() * self._average < _ANCHORED_VOTES:
                    opponents[:0] = filter(limits.admits, [self._any_item(rng)])
                for other in opponents:
                    if one != other and (pair := frozenset((one, other))) not in offered:
                        yield on_random_sides(one, other, False, rng)
                        offered.add(pair)
        for _ in range(_RANDOM_ATTEMPTS):
            if limits.admits(one := self._any_item(rng)) and limits.admits(
                other := self._any_item(rng)
            ):
                pair = frozenset((one, other))
                if one != other and pair not in offered:
                    yield on_random_sides(one, other, True, rng)
                    offered.add(pair)

    def _best_opponents(
        self, first: tuple[float, int], others: list[tuple[float, int]]
    ) -> list[int]:
        """By what a vote is expected to teach: p(1 − p), times the two weights."""
        elo, gains = self._candidates[first[1]].elo, []
        for weight, item in others:
            chance = expected(elo, self._candidates[item].elo, _OPPONENT_SCALE)
            gains.append((chance * (1 - chance) * (first[0] + weight), item))
        return [item for _, item in sorted(gains)[:_OPPONENTS]]

    def _weight(self, candidate: Candidate) -> float:
        item, elo, votes = candidate
        soon = votes + _UNANSWERED_VOTES * self._out.get(item, 0)
        weight = (_PRIOR_PRECISION + _VOTE_PRECISION * soon) ** -_VARIANCE_POWER
        if soon < self._minimum:
            weight += _BEHIND
        elif self._aim is Aim.WINNERS:
            gap = (elo - self._edge) / POINTS_PER_LOGIT
            variance = 1 / (_PRIOR_PRECISION + _VOTE_PRECISION * votes) + _EDGE_VARIANCE
            weight *= _LEAST_INTEREST + math.exp(-_EDGE_FOCUS * gap * gap / variance)
        jitter = _JITTER if self._aim is Aim.WINNERS else _JITTER / 6
        return float(weight * (1 + jitter * self._rng.random()))

    def _weigh_again(self, item: int) -> None:
        if item in self._weights:
            del self._queue[bisect_left(self._queue, (-self._weights[item], item))]
            self._weights[item] = weight = self._weight(self._candidates[item])
            insort(self._queue, (-weight, item))

    def _any_item(self, rng: random.Random) -> int:
        items, totals = self._uniform_draw
        return items[bisect_right(totals, rng.random() * totals[-1], 1, len(items)) - 1]


def remaining_pairs(
    items: Sequence[int], exposure: ExposureCounts, rng: random.Random
) -> Iterator[tuple[int, list[int]]]:
    """Every pair of the items exactly once, as each item in turn with its remaining opponents.

    Least-shown items come first, and those held back last. Items that seem to have met all the
    others come after those, so that the first item nearly always has a pair left.
    """
    fallback_order = ExposureLimits(exposure, len(items)).fallback_order
    all_others = min(len(items) - 1, MOST_SHOWINGS)
    order = list(items)
    rng.shuffle(order)
    order.sort(key=lambda item: (exposure.times_shown(item) >= all_others, fallback_order(item)))
    for place, item in enumerate(order, 1):
        yield item, order[place:]


def _uniform_draw(
    items: list[int], field_size: int, leaders: set[int]
) -> tuple[list[int], list[float]]:
    """Items and running totals of their chances, such that the whole field is drawn evenly.

    The newest items are in every sample and the rest only in some, so the newest count for less.
    """
    sampled = sorted(set(items) - leaders)
    older = bisect_right(sampled, max(sampled, default=0) - _NEWEST)
    newest = len(sampled) - older
    if older < 2:
        # Nearly all of the sampled numbers were retired, or the contest is small.
        older, sampled, newest = 0, items, len(items)
    stands_for = max(field_size - newest, older) / max(older, 1)
    return sampled, [0.0, *accumulate([stands_for] * older + [1.0] * newest)]


def on_random_sides(one: int, other: int, at_random: bool, rng: random.Random) -> Pair:
    return Pair(one, other, at_random) if rng.random() < 0.5 else Pair(other, one, at_random)
