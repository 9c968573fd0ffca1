"""A vote log as columns: the form in which every analysis takes its votes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_CHUNK = 50_000


@dataclass(frozen=True)
class Log:
    """Votes in order, on items numbered 0 to `size` - 1. Some numbers may have no votes."""

    size: int
    left: Ints
    right: Ints
    outcome: Ints
    """Values of `elo.Outcome`."""

    @classmethod
    def of(cls, size: int, votes: Iterable[tuple[int, int, int]]) -> Self:
        left, right, outcome = np.array(list(votes), dtype=np.int64).reshape(-1, 3).T.copy()
        return cls(size, left, right, outcome)

    def __len__(self) -> int:
        return len(self.left)

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        for start in range(0, len(self), _CHUNK):
            part = self[start : start + _CHUNK]
            yield from zip(
                part.left.tolist(), part.right.tolist(), part.outcome.tolist(), strict=True
            )

    def __getitem__(self, which: slice | Flags | Ints) -> Self:
        return type(self)(self.size, self.left[which], self.right[which], self.outcome[which])

    def tallies(self) -> tuple[Ints, Ints, Ints]:
        """Each item's wins, losses and ties."""
        own_scores = np.concatenate(
            [3 * self.left + self.outcome, 3 * self.right + 2 - self.outcome]
        )
        losses, ties, wins = np.bincount(own_scores, minlength=3 * self.size).reshape(-1, 3).T
        return wins, losses, ties
