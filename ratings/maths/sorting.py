"""One person's exact order, best first, in about the fewest answers. It does without NumPy.

A knock-out tournament finds the best in n − 1 answers. Each next takes at most log₂ n more, and the
whole order takes what merge sort does. An item that cannot play in it (one that came late, was
skipped, or is being placed again) waits, and is then placed by binary insertion.
"""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from operator import attrgetter
from typing import Self

from msgspec import Struct, structs

TOP = 10
"""The places that are settled before any others."""
MOST_SKIPS = 3
"""An item is left off the list once it has been skipped with so many of its possible neighbours."""

_EMPTY, _UNKNOWN = 0, -1

Pair = tuple[int, int]


class Waiting(Struct, array_like=True):
    item: int
    due: int = TOP
    """It is compared with the list once that is this long, or the tournament is over."""
    above: tuple[int, ...] = ()
    """Items that are known to be better."""
    below: tuple[int, ...] = ()
    after: int = 0
    """It came right after this item, but the two have never met. So they meet first."""


class Sorting(Struct, array_like=True):
    """It is stored, so fields may be added at the end but never moved."""

    leaves: list[int]
    """The items in the tournament. Node k has children 2k and 2k + 1, and the last n are leaves."""
    best: list[int]
    """By node, the leaf of the best item that is still under it."""
    size: int
    answers: int = 0
    placed: list[int] = []
    equals: dict[int, tuple[int, ...]] = {}
    """Items that tied with another go wherever it does."""
    waiting: list[Waiting] = []
    skipped: tuple[Pair, ...] = ()
    left_out: tuple[int, ...] = ()
    gaps: tuple[Pair, ...] = ()
    """An item, and the one that followed it until that was taken off to be placed again.

    The order across a gap rested on that one's answers, and a slip among them can hold several
    items back. So the items after it move up for as long as they beat the item before it.
    """

    @classmethod
    def of(cls, items: list[int]) -> Self:
        size = len(items)
        best = [_UNKNOWN] * size + list(range(size, 2 * size)) if size else [_EMPTY, _EMPTY]
        return cls(items, best, size)

    def copy(self) -> Self:
        """For trying an answer, which never changes `leaves`."""
        return structs.replace(
            self,
            best=self.best.copy(),
            placed=self.placed.copy(),
            equals=self.equals.copy(),
            waiting=self.waiting.copy(),
        )

    @property
    def count_placed(self) -> int:
        tied = self.equals.keys() & self.placed if self.equals else ()
        return len(self.placed) + sum(len(self.equals[item]) for item in tied)

    @property
    def is_finished(self) -> bool:
        """Once `pair` has been called."""
        return self.best[1] == _EMPTY and not self.waiting

    @property
    def has_top(self) -> bool:
        """Whether the first ten are there, apart from any that are waiting to be placed."""
        is_long = len(self.placed) + sum(not entry.due for entry in self.waiting) >= TOP
        return is_long or (self.best[1] == _EMPTY and self.count_placed > 1)

    @property
    def latest(self) -> int | None:
        """The end of the list, while that is where it grows."""
        is_growing = self.placed and self.best[1] != _EMPTY and self._due() is None
        return self.placed[-1] if is_growing else None

    @property
    def answers_to_first(self) -> int:
        return max(len(self.leaves) - 1 - self.answers, 1)

    @property
    def progress(self) -> float:
        return 1 if self.is_finished else min(self.answers / max(clicks_for(self.size), 1), 0.98)

    def ranked(self) -> list[tuple[int, int]]:
        """The list so far, as places from 1 and items."""
        rows: list[tuple[int, int]] = []
        for item in self.placed:
            place = len(rows) + 1
            rows += [(place, each) for each in self._with_equals([item])]
        return rows

    def unplaced(self) -> list[int]:
        """Those that are known to come after the list so far."""
        size = len(self.leaves)
        return self._with_equals(item for at, item in enumerate(self.leaves, size) if self.best[at])

    def pair(self) -> Pair | None:
        """The two items to ask about, or None at the end. What needs no answer is settled first."""
        while True:
            if (at := self._due()) is not None:
                if opponent := self._opponent_or_settle(at):
                    return self.waiting[at].item, opponent
            elif self.gaps and self._close_a_gap():
                continue
            elif node := self._open_match():
                return self._item_at(2 * node), self._item_at(2 * node + 1)
            elif self.best[1] != _EMPTY:
                self.placed.append(self._item_at(1))
                self._withdraw(self.best[1])
            elif not self.waiting:
                return None

    def prefer(self, winner: int) -> None:
        """This and the next two answer the pair that `pair` has just given."""
        self.answers += 1
        if (at := self._due()) is not None:
            entry, opponent = self.waiting[at], self._opponent_or_settle(at)
            if winner == opponent:
                self.waiting[at] = structs.replace(entry, above=(*entry.above, opponent))
            else:
                self.waiting[at] = structs.replace(entry, below=(*entry.below, opponent))
        else:
            node = self._open_match()
            self.best[node] = self.best[2 * node + (winner != self._item_at(2 * node))]

    def tie(self) -> None:
        self.answers += 1
        if (at := self._due()) is not None:
            stays, goes = self._opponent_or_settle(at), self.waiting.pop(at).item
        else:
            node = self._open_match()
            stays, goes = self._item_at(2 * node), self._item_at(2 * node + 1)
            self._withdraw(self.best[2 * node + 1])
            self.best[node] = self.best[2 * node]
        self.equals[stays] = (*self.equals.get(stays, ()), goes, *self.equals.pop(goes, ()))

    def skip(self) -> None:
        """One of the two will be placed by way of other items."""
        if (at := self._due()) is not None:
            self.skipped += ((self.waiting[at].item, self._opponent_or_settle(at)),)
            return
        node = self._open_match()
        pair = self._item_at(2 * node), self._item_at(2 * node + 1)
        # Of an item that is skipped a second time, the voter probably has no opinion.
        side = not self._skipped_with(pair[0])
        leaf = step = self.best[2 * node + side]
        below: list[int] = []
        while step // 2 != node:
            below += self._contenders(step ^ 1)
            step //= 2
        self._withdraw(leaf)
        own = set(self._with_equals([pair[side]]))
        above = [*self.placed[-1:], *(e.item for e in self.waiting if own.intersection(e.below))]
        self.waiting.append(Waiting(pair[side], TOP, tuple(above), tuple(below)))
        self.skipped += (pair,)

    def place_again(self, item: int, have_met: Callable[[int, int], bool]) -> bool:
        """Forget the answers about one item. False unless it is on the list, or was left out."""
        if (at := self._position(item)) is None and item not in self.left_out:
            return False
        if at and self.placed[at] == item and item not in self.equals:
            before, following = self.placed[at - 1], self.placed[at + 1 : at + 2]
            if not (following and have_met(before, following[0])):
                self.gaps += ((before, item),)
        self._remove(item)
        self.skipped = tuple(pair for pair in self.skipped if item not in pair)
        self.waiting.insert(0, Waiting(item, due=0))
        return True

    def keep_to(self, items: Collection[int]) -> None:
        """Follow a contest whose items have changed."""
        waiting = (entry.item for entry in self.waiting)
        known = {*self._with_equals([*self.placed, *waiting]), *self.unplaced(), *self.left_out}
        for item in known.difference(items):
            self._remove(item)
        self.waiting += [Waiting(item) for item in sorted(set(items) - known)]
        self.size = len(items)

    def _with_equals(self, items: Iterable[int]) -> list[int]:
        return [each for item in items for each in (item, *self.equals.get(item, ()))]

    def _item_at(self, node: int) -> int:
        return self.leaves[self.best[node] - len(self.leaves)]

    def _contenders(self, node: int) -> list[int]:
        """The items under a node that nothing else under it is known to beat."""
        if self.best[node] == _UNKNOWN:
            return self._contenders(2 * node) + self._contenders(2 * node + 1)
        return [self._item_at(node)] if self.best[node] else []

    def _open_match(self) -> int:
        """The node whose match must be played next, or 0 once the winner is known."""
        best, node = self.best, 1
        while node and best[1] == _UNKNOWN:
            one, other = best[2 * node], best[2 * node + 1]
            if _UNKNOWN in (one, other):
                node = 2 * node + (one != _UNKNOWN)
            elif one and other:
                return node
            else:
                best[node], node = one or other, node // 2
        return 0

    def _withdraw(self, leaf: int) -> None:
        self.best[leaf], node = _EMPTY, leaf // 2
        while node and self.best[node] == leaf:
            self.best[node], node = _UNKNOWN, node // 2

    def _due(self) -> int | None:
        reached = math.inf if self.best[1] == _EMPTY else len(self.placed)
        return next((at for at, entry in enumerate(self.waiting) if entry.due <= reached), None)

    def _position(self, item: int) -> int | None:
        return next(self._positions([item]), None)

    def _positions(self, items: Iterable[int]) -> Iterator[int]:
        """Of those that are on the list."""
        firsts = {other: first for first, others in self.equals.items() for other in others}
        for item in items:
            try:
                yield self.placed.index(firsts.get(item, item))
            except ValueError:
                continue

    def _skipped_with(self, item: int) -> list[int]:
        return [pair[pair[0] == item] for pair in self.skipped if item in pair]

    def _known(self, entry: Waiting, side: Callable[[Waiting], tuple[int, ...]]) -> set[int]:
        """The items above or below a waiting one, also by way of others that wait."""
        known = set(side(entry))
        # Only items that were skipped are known to be above or below each other.
        while self.skipped and (
            further := {
                item
                for other in self.waiting
                if known.intersection(self._with_equals([other.item]))
                for item in side(other)
            }.difference(known)
        ):
            known |= further
        return known

    def _opponent_or_settle(self, at: int) -> int:
        """The item that halves where a waiting one may belong. Without one it is settled, for 0."""
        entry = self.waiting[at]
        low = max(self._positions(self._known(entry, attrgetter("above"))), default=-1) + 1
        limits = [*self._positions(self._known(entry, attrgetter("below")))]
        limits += [place + 1 for place in self._positions([entry.after])]
        high = min(limits, default=len(self.placed))
        # It may belong after the list so far, which its last item settles in one answer.
        is_open = not limits and self.best[1] != _EMPTY
        middle = high - 1 if is_open or (entry.after and not entry.below) else (low + high) // 2
        skipped = {p for p in self._positions(self._skipped_with(entry.item)) if low <= p < high}
        near = range(max(low, middle - len(skipped)), min(high, middle + len(skipped) + 1))
        untried = [place for place in near if place not in skipped]
        if untried and len(skipped) < MOST_SKIPS:
            return self.placed[min(untried, key=lambda place: abs(place - middle))]
        if is_open and len(skipped) < MOST_SKIPS:
            self.waiting[at] = structs.replace(entry, due=max(TOP, 2 * len(self.placed)))
        elif skipped and len(skipped) >= min(MOST_SKIPS, len(self.placed)):
            self.left_out += (self.waiting.pop(at).item, *self.equals.pop(entry.item, ()))
        else:
            self.placed.insert(high, self.waiting.pop(at).item)
        return 0

    def _close_a_gap(self) -> bool:
        """False if the only gaps are at the end of the list so far."""
        for gap in self.gaps:
            before, taken = gap
            at = self._position(before)
            if at == len(self.placed) - 1:
                continue
            self.gaps = tuple(other for other in self.gaps if other != gap)
            if at is not None and self._position(taken) != at + 1:
                following = self.placed.pop(at + 1)
                self.waiting.insert(0, Waiting(following, due=0, after=before))
                self.gaps += ((before, following),)
            return True
        return False

    def _remove(self, item: int) -> None:
        """If others tied with it, the first of them takes its place."""
        heir, *others = self.equals.pop(item, ()) or (0,)
        if others:
            self.equals[heir] = tuple(others)
        self.equals = {
            first: rest
            for first, equals in self.equals.items()
            if (rest := tuple(each for each in equals if each != item))
        }
        self.left_out = tuple(each for each in self.left_out if each != item)
        if item in self.placed:
            at = self.placed.index(item)
            self.placed[at : at + 1] = [heir] if heir else []
        self.waiting = [
            structs.replace(entry, item=heir) if entry.item == item else entry
            for entry in self.waiting
            if heir or entry.item != item
        ]
        if item in self.leaves:
            at = self.leaves.index(item)
            # The heir may still be named by the leaf that it started from.
            self.leaves = [0 if each == heir else each for each in self.leaves]
            self.leaves[at] = heir
            if not heir:
                self._withdraw(at + len(self.leaves))


def clicks_for(size: int) -> int:
    """About how many answers the whole order takes: merge sort's average (Knuth, 5.2.4)."""
    return max(round(size * math.log2(size) - 1.22 * size + 1), size - 1) if size > 1 else 0


def clicks_for_top(size: int) -> int:
    """At most how many the first ten take, of more than ten."""
    rounds = (size - 1).bit_length()
    return size - 1 + (TOP - 1) * (rounds - 1)
