"""Which pair to offer next. This module is on the vote path, so it does without NumPy."""

import random
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ratings.maths.memory import Memory

POOL_SIZE = 400
LEADERS = 100
_NEWEST = 20


class Entry(NamedTuple):
    item: int
    elo: float
    votes: int


class Pair(NamedTuple):
    left: int
    right: int
    random: bool
    """Whether the pair was drawn without regard to ratings."""


def sample_numbers(highest: int, rng: random.Random) -> list[int]:
    """The item numbers to load beside the leaders when a contest is larger than the pool."""
    older = range(1, max(highest - _NEWEST, 0) + 1)
    drawn = rng.sample(older, min(len(older), POOL_SIZE - LEADERS - _NEWEST))
    return [*drawn, *range(len(older) + 1, highest + 1)]


class Matchmaker:
    def __init__(
        self,
        entries: Sequence[Entry],
        *,
        field_size: int,
        adaptive: bool,
        leaders: Collection[int] = (),
    ) -> None:
        self._entries = sorted(entries, key=lambda entry: entry.elo)
        self._adaptive = adaptive
        self._ballots_left = max(8, len(entries) // 8)

    @property
    def spent(self) -> bool:
        return self._ballots_left <= 0

    def dealt(self, pair: Pair) -> None:
        self._ballots_left -= 1

    def proposals(self, memory: Memory, rng: random.Random) -> Iterator[Pair]:
        entries = self._entries
        if len(entries) < 2:
            return
        for attempt in range(30):
            at_random = not self._adaptive or rng.random() < 0.1
            reach = len(entries) if at_random else 10 + attempt
            first = rng.randrange(len(entries))
            second = rng.randrange(max(0, first - reach), min(len(entries), first + reach + 1))
            if first != second:
                yield Pair(entries[first].item, entries[second].item, at_random)

    def leftovers(self, items: Sequence[int], memory: Memory, rng: random.Random) -> Iterator[Pair]:
        return leftovers(items, memory, rng)


def leftovers(items: Sequence[int], memory: Memory, rng: random.Random) -> Iterator[Pair]:
    """Every pair of the items exactly once, those that the voter has met least first."""
    order = sorted(rng.sample(items, len(items)), key=memory.meetings)
    for place, item in enumerate(order):
        for other in order[:place]:
            yield Pair(item, other, False) if rng.random() < 0.5 else Pair(other, item, False)
