"""Which pair to offer next. This module is on the vote path, so it does without NumPy.

Each item is due a share of the showings, largest where it is in doubt whether the item belongs at
the top. A ballot draws an item that is behind on its share, then an opponent of about its rating.
"""

import math
import random
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from ratings.maths.exposure import MOST_SHOWINGS, ExposureCounts, ExposureLimits

POOL_SIZE = 400
LEADERS = 100
RANDOM_SHARE = 0.1
_NEWEST = 20

# An item's share of the showings.
_FEWEST_TOP_PLACES = 3
_MOST_TOP_PLACES = LEADERS // 2
_LEAST_SHARE = 0.28  # of the share of an item on the edge of the top
_WARM_UP = 13  # votes an item, on average, before ratings are trusted to set shares in full
_HEAD_START = 4  # votes that an item is taken to have before its first
_WIDTH_BELOW = 320.0  # Elo points from the edge, times the square root of the item's votes
_WIDTH_ABOVE = 640.0  # wider, because the order within the top matters too

# The draw strongly favours items that are behind, yet is not a queue: processes working from the
# same ratings would all offer the head of a queue.
_URGENCY = 8
_FURTHEST_BEHIND = 1.6

_CLOSE_POINTS = 60.0
_CLOSE_PLACES = 4

# Attempts at one ballot: by need, then close pairs of any items, then any pair.
_ATTEMPTS_BY_NEED = 20
_CLOSE_ATTEMPTS = 32
_ATTEMPTS = 48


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
    """Pairs from one snapshot of a contest's ratings. Threads may share it.

    `candidates` are the pool: all `field_size` active items, or a sample of them. `leaders` are the
    items that are in a sample only because they lead.
    """

    def __init__(
        self,
        candidates: Sequence[Candidate],
        *,
        field_size: int,
        adaptive: bool,
        leaders: Collection[int] = (),
    ) -> None:
        ranked = sorted(candidates, key=attrgetter("elo"))
        self._items = [candidate.item for candidate in ranked]
        self._ratings = [candidate.elo for candidate in ranked]
        self._field_size = max(field_size, len(ranked), 1)
        self._adaptive = adaptive and len(ranked) > 2
        self._weights = [0.0, *accumulate(_weights(ranked, field_size))] if self._adaptive else []
        leading = set(leaders)
        self._uniform_draw = _uniform_draw(self._items, field_size, leading)
        counts = [candidate.votes for candidate in ranked if candidate.item not in leading]
        self._contest_votes = sum(counts) / max(len(counts), 1) * field_size / 2
        # Where most of the field waits outside the pool, loading one costs more and matters less.
        self._ballots_left = max(20, len(ranked) // (2 if field_size > 10 * POOL_SIZE else 5))

    @property
    def is_used_up(self) -> bool:
        """Whether enough ballots have been issued that the snapshot should be taken again."""
        return self._ballots_left <= 0

    def issued(self, pair: Pair) -> None:
        # Racing threads may lose a count, which only makes the snapshot last a ballot longer.
        self._ballots_left -= 1

    def proposals(
        self, exposure: ExposureCounts, rng: random.Random, *, earned: bool | None = None
    ) -> Iterator[Pair]:
        """A few dozen pairs at most, best first. They may include pairs the voter has had.

        While results are hidden, `earned` decides which ballots are random: see `is_earned`.
        """
        if len(self._items) < 2:
            return
        limits = ExposureLimits(exposure, self._field_size, self._contest_votes)
        by_rating = self._adaptive and (rng.random() >= RANDOM_SHARE if earned is None else earned)
        offered: set[tuple[int, int]] = set()
        for attempt in range(_ATTEMPTS):
            at_random = not by_rating or attempt >= _CLOSE_ATTEMPTS
            place = 0 if at_random else self._first_place(attempt, rng)
            one = self._any_item(rng) if at_random else self._items[place]
            if not limits.admits(one):
                continue
            other = self._any_item(rng) if at_random else self._opponent(place, attempt, rng)
            if one != other and (one, other) not in offered and limits.admits(other):
                yield on_random_sides(one, other, at_random, rng)
                offered.update(((one, other), (other, one)))

    def _any_item(self, rng: random.Random) -> int:
        items, chances = self._uniform_draw
        return items[_draw(chances, 0, len(items), rng)]

    def _first_place(self, attempt: int, rng: random.Random) -> int:
        size = len(self._items)
        by_need = attempt < _ATTEMPTS_BY_NEED
        return _draw(self._weights, 0, size, rng) if by_need else rng.randrange(size)

    def _opponent(self, place: int, attempt: int, rng: random.Random) -> int:
        """An item of about the same rating. Later attempts look further."""
        ratings, size = self._ratings, len(self._items)
        reach = _CLOSE_PLACES + attempt // 2
        low = bisect_left(ratings, ratings[place] - _CLOSE_POINTS, 0, max(place - reach, 0))
        high = bisect_right(ratings, ratings[place] + _CLOSE_POINTS, min(place + reach + 1, size))
        if attempt < _ATTEMPTS_BY_NEED:
            return self._items[_draw_another(self._weights, low, high, place, rng)]
        return self._items[rng.randrange(low, high)]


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


def _weights(ranked: Sequence[Candidate], field_size: int) -> list[float]:
    """A weight for each item, weakest first: about 1 if it has had its share of showings."""
    places = min(max(field_size // 10, _FEWEST_TOP_PLACES), _MOST_TOP_PLACES, len(ranked) // 2)
    edge = (ranked[-places].elo + ranked[-places - 1].elo) / 2
    showings = [candidate.votes + _HEAD_START for candidate in ranked]
    focus = (1 - _LEAST_SHARE) * min((sum(showings) / len(ranked) - _HEAD_START) / _WARM_UP, 1)
    shares = []
    for (_, elo, _), shown in zip(ranked, showings, strict=True):
        gap = (elo - edge) / (_WIDTH_ABOVE if elo > edge else _WIDTH_BELOW)
        shares.append(1 - focus + focus * math.exp(-0.5 * gap * gap * shown))
    due = sum(showings) / sum(shares)
    behind = [due * share / shown for share, shown in zip(shares, showings, strict=True)]
    return [(lag if lag < _FURTHEST_BEHIND else _FURTHEST_BEHIND) ** _URGENCY for lag in behind]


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


def _draw(totals: list[float], low: int, high: int, rng: random.Random) -> int:
    """A place from `low` up to but not `high`, by the weights whose running totals are given."""
    point = totals[low] + rng.random() * (totals[high] - totals[low])
    return bisect_right(totals, point, low + 1, high) - 1


def _draw_another(totals: list[float], low: int, high: int, taken: int, rng: random.Random) -> int:
    below, above = totals[taken] - totals[low], totals[high] - totals[taken + 1]
    if taken + 1 == high or rng.random() * (below + above) < below:
        return _draw(totals, low, taken, rng)
    return _draw(totals, taken + 1, high, rng)


def on_random_sides(one: int, other: int, at_random: bool, rng: random.Random) -> Pair:
    return Pair(one, other, at_random) if rng.random() < 0.5 else Pair(other, one, at_random)
