"""A vote log replayed under any of the three formulas, with a record of what went wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ratings.maths import elo
from ratings.maths.formulas import Fault, Formula, Step, step
from ratings.maths.log import Log

EXAMPLES_KEPT = 3


@dataclass(frozen=True)
class Example:
    vote: int
    """Its place in the log, from 1."""
    left: int
    right: int
    step: Step


class Replay:
    """Ratings of items numbered from 0. Its memory does not grow with the votes played."""

    def __init__(self, formula: Formula, size: int, fixed_k: float | None = None) -> None:
        self.formula = formula
        self.fixed_k = fixed_k
        self.ratings = [elo.START] * size
        self.votes = [0] * size
        self.played = 0
        self.faults = dict.fromkeys(Fault, 0)
        self.examples: dict[Fault, list[Example]] = {fault: [] for fault in Fault}
        self.forecasts = 0
        """Votes that had a favourite beforehand and a winner afterwards."""
        self.forecasts_right = 0

    def play(self, votes: Iterable[tuple[int, int, int]]) -> None:
        formula, ratings, counts, fixed_k = self.formula, self.ratings, self.votes, self.fixed_k
        for left, right, outcome in votes:
            done = step(
                formula,
                ratings[left],
                ratings[right],
                counts[left],
                counts[right],
                outcome,
                fixed_k,
            )
            ratings[left], ratings[right] = done.left.after, done.right.after
            counts[left] += 1
            counts[right] += 1
            self.played += 1
            for fault in done.faults:
                self.faults[fault] += 1
                if self.faults[fault] <= EXAMPLES_KEPT:
                    self.examples[fault].append(Example(self.played, left, right, done))
            favourite = done.favourite
            if favourite and favourite.score != 0.5:
                self.forecasts += 1
                self.forecasts_right += favourite.score == 1


def stages(log: Log, most: int) -> Iterator[Log]:
    """The log in parts of about equal length, none of them empty."""
    stops = np.linspace(0, len(log), min(most, len(log)) + 1).round().astype(int)
    return (log[start:stop] for start, stop in pairwise(stops))
