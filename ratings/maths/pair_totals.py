"""A vote log summed by pair, and the components into which its graph falls."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ratings.maths.log import Floats, Ints, Log


@dataclass(frozen=True)
class PairTotals:
    """One entry for each pair that met, sorted, so the order of the votes leaves no trace.

    Only items with votes appear, numbered afresh from 0. `items` holds their numbers in the log.
    """

    items: Ints
    first: Ints
    second: Ints
    votes: Floats
    score: Floats
    """What `first` took from `second`: its wins plus half the ties."""

    @classmethod
    def of(cls, log: Log) -> Self:
        # Each vote becomes one key: lower item, higher item, the lower one's half points. A plain
        # sort of these is several times quicker than an argsort, the more so in a narrow type.
        narrow = np.min_scalar_type(4 * log.size**2)
        left, right, outcome = (part.astype(narrow) for part in (log.left, log.right, log.outcome))
        keys = np.minimum(left, right) * log.size + np.maximum(left, right)
        keys = np.sort(keys << 2 | np.where(left < right, outcome, 2 - outcome))
        pairs = keys >> 2
        opens_a_pair = np.ones(len(keys), dtype=np.bool_)
        opens_a_pair[1:] = pairs[1:] != pairs[:-1]
        starts = np.flatnonzero(opens_a_pair)
        first, second = np.divmod(pairs[starts].astype(np.int64), log.size)
        voted = np.zeros(log.size, dtype=np.bool_)
        voted[first] = voted[second] = True
        renumbered = np.cumsum(voted) - 1
        return cls(
            items=np.flatnonzero(voted),
            first=renumbered[first],
            second=renumbered[second],
            votes=np.diff(starts, append=len(keys)).astype(np.float64),
            score=np.add.reduceat(keys & 3, starts, dtype=np.float64) / 2,
        )

    @property
    def size(self) -> int:
        return len(self.items)

    def gaps(self, values: Floats) -> Floats:
        """For each pair, the first item's value less the second's."""
        return values[self.first] - values[self.second]

    def totals(self, for_first: Floats, for_second: Floats) -> Floats:
        """For each item, the sum of what its pairs give it."""
        totals = np.bincount(self.first, for_first, self.size)
        totals += np.bincount(self.second, for_second, self.size)
        return totals.astype(np.float64, copy=False)

    def matrix(self, values: Floats) -> csr_array:
        """With each pair's value in the first item's row and the second's column."""
        row_starts = np.searchsorted(self.first, np.arange(self.size + 1))
        return csr_array((values, self.second, row_starts), (self.size, self.size))

    def components(self) -> Ints:
        """Each item's connected component in the graph of votes, numbered from the largest."""
        _, component = connected_components(self.matrix(self.votes), directed=False)
        largest_first = np.argsort(-np.bincount(component), kind="stable")
        return np.argsort(largest_first)[component]

    def one_sided(self) -> tuple[Ints, Ints]:
        """The smallest set that won every vote against the rest, and the smallest that lost all.

        They are strongly connected components. Both hold every item when there is only one.
        """
        scored, conceded = self.score > 0, self.score < self.votes
        taker = np.concatenate([self.first[scored], self.second[conceded]])
        giver = np.concatenate([self.second[scored], self.first[conceded]])
        points = csr_array((np.ones(len(taker)), (taker, giver)), shape=(self.size, self.size))
        _, strong = connected_components(points, connection="strong")
        across = strong[taker] != strong[giver]
        sizes = np.bincount(strong)

        def smallest_without(members: Ints) -> Ints:
            candidates = np.setdiff1d(np.arange(len(sizes)), strong[members])
            smallest = candidates[sizes[candidates] == sizes[candidates].min()]
            # Single items are named together; larger sets make sense only one at a time.
            chosen = smallest if sizes[smallest[0]] == 1 else smallest[:1]
            return self.items[np.isin(strong, chosen)]

        return smallest_without(giver[across]), smallest_without(taker[across])
