import random
from itertools import pairwise
from statistics import mean

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.maths.sorting import TOP, Sorting, Waiting, clicks_for, clicks_for_top


class Sorter:
    """Prefers the lower `worth`, and fails if asked what their answers imply."""

    def __init__(self, size, seed, worth=lambda item: item):
        self.worth, self.clicks, self.met = worth, 0, set()
        self.sorting = Sorting.of(random.Random(seed).sample(range(1, size + 1), size))
        self.at_least, self.slipped = {}, None

    def implies(self, better, worse):
        seen, edge = set(), {better}
        while edge:
            seen |= edge
            edge = {other for item in edge for other in self.at_least.get(item, ())} - seen
        return worse in seen

    def forget(self, item):
        self.at_least = {a: worse - {item} for a, worse in self.at_least.items() if a != item}

    def run(self, until=lambda: False, skips=lambda pair: False, slip_at=None):
        while (pair := self.sorting.pair()) and not until():
            self.clicks += 1
            assert self.clicks < 5000
            better, worse = sorted(pair, key=self.worth, reverse=self.clicks == slip_at)
            self.check(better, worse)
            self.met.add(frozenset(pair))
            if skips(pair):
                self.sorting.skip()
                continue
            self.at_least.setdefault(better, set()).add(worse)
            if self.worth(better) == self.worth(worse):
                self.at_least.setdefault(worse, set()).add(better)
                self.sorting.tie()
            else:
                self.slipped = pair if self.clicks == slip_at else self.slipped
                self.sorting.prefer(better)
        return [item for _, item in self.sorting.ranked()]

    def check(self, one, other):
        assert one != other
        assert not (self.implies(one, other) or self.implies(other, one))

    def place_again(self, item):
        self.check = lambda *_: None
        assert self.sorting.place_again(item, lambda *pair: frozenset(pair) in self.met)


sizes, seeds = st.integers(0, 45), st.integers(0, 10**6)


@given(sizes, seeds)
def test_the_order_is_exact_and_grows_from_the_best(size, seed):
    sorter = Sorter(size, seed)

    def is_ever_wrong():
        assert sorter.sorting.placed == list(range(1, len(sorter.sorting.placed) + 1))

    assert sorter.run(is_ever_wrong) == list(range(1, size + 1))
    assert sorter.sorting.is_finished


@pytest.mark.parametrize("size", [11, 33, 60, 150])
def test_the_clicks_are_as_promised(size):
    tops, wholes = [], []
    for seed in range(30):
        sorter = Sorter(size, seed)
        sorter.check = lambda *_: None
        assert sorter.run(lambda s=sorter: s.sorting.has_top)[:TOP] == list(range(1, TOP + 1))
        tops.append(sorter.clicks)
        sorter.run()
        wholes.append(sorter.clicks)
    assert max(tops) <= clicks_for_top(size)
    assert mean(wholes) == pytest.approx(clicks_for(size), rel=0.03, abs=1.5)


def test_sixty_items_take_what_merge_sort_does():
    assert (clicks_for(60), clicks_for_top(60)) == (282, 104)


@given(sizes, seeds, st.integers(2, 6))
def test_equals_share_a_place(size, seed, each):
    sorter = Sorter(size, seed, lambda item: (item - 1) // each)
    sorter.run()
    places = {item: place for place, item in sorter.sorting.ranked()}
    assert places == {item: (item - 1) // each * each + 1 for item in range(1, size + 1)}
    assert sorter.sorting.count_placed == size


@given(st.integers(12, 45), seeds, st.sets(st.integers(1, 100), max_size=8))
def test_a_skipped_pair_stays_away_and_its_items_are_placed_by_way_of_others(size, seed, clicks):
    sorter, skipped = Sorter(size, seed), set()

    def skips(pair):
        assert frozenset(pair) not in skipped
        if is_skipped := sorter.clicks in clicks:
            skipped.add(frozenset(pair))
        return is_skipped

    order = sorter.run(skips=skips)
    assert sorted([*order, *sorter.sorting.left_out]) == list(range(1, size + 1))
    # Nothing but their own match can order two neighbours.
    assert all(a < b or {a, b} & set().union(*skipped) for a, b in pairwise(order))
    assert all(abs(a - b) <= 2 * len(skipped) for a, b in zip(order, sorted(order), strict=True))
    assert len(sorter.sorting.left_out) <= len(skipped) // 3


@given(seeds, st.sets(st.integers(1, 40), min_size=1, max_size=3))
def test_items_that_are_always_skipped_are_soon_left_out(seed, unknown):
    sorter, skips = Sorter(40, seed), []
    order = sorter.run(skips=lambda pair: unknown & set(pair) and not skips.append(pair))
    assert set(sorter.sorting.left_out) == unknown
    assert order == sorted(set(range(1, 41)) - unknown)
    assert len(skips) <= 6 * len(unknown)


@pytest.mark.parametrize("size", [2, 3, 30])
def test_skipping_everything_ends_and_makes_no_list(size):
    sorter = Sorter(size, 0)
    sorter.run(skips=lambda pair: True)
    assert sorter.clicks < 2 * size
    assert sorter.sorting.is_finished and not sorter.sorting.has_top


@given(st.integers(2, 45), seeds, st.integers(1, 150), st.integers(0, 1))
def test_placing_either_item_of_a_slip_again_mends_the_whole_list(size, seed, slip_at, which):
    sorter = Sorter(size, seed)
    sorter.run(slip_at=slip_at % (size - 1) + 1 if size < 30 else slip_at % 100 + 1)
    sorter.place_again(sorter.slipped[which])
    assert sorter.run() == list(range(1, size + 1))


@given(seeds, st.integers(1, 60))
def test_placing_an_item_again_takes_a_binary_search(seed, item):
    sorter = Sorter(60, seed)
    sorter.run()
    sorter.clicks = 0
    sorter.place_again(item)
    assert sorter.run() == list(range(1, 61))
    assert 5 <= sorter.clicks <= 6


@given(seeds, st.integers(0, 130), st.sets(st.integers(1, 45)), st.sampled_from([1, 3]))
def test_items_may_come_and_go_at_any_moment(seed, moment, items, each):
    sorter = Sorter(30, seed, lambda item: item * 17 % 46 // each)
    sorter.run(lambda: sorter.clicks >= moment)
    sorter.sorting.keep_to(items)
    for gone in set(range(1, 31)) - items:
        sorter.forget(gone)
    order = sorter.run()
    assert (sorted(order), sorted(order, key=sorter.worth)) == (sorted(items), order)


@given(st.integers(2, 25), seeds, st.lists(st.integers(0, 9), max_size=150))
def test_whatever_is_answered_it_ends_with_every_item_once(size, seed, actions):
    rng, items = random.Random(seed), set(range(1, size + 1))
    sorting = Sorter(size, seed).sorting
    for action in [*actions, *[9] * 1000]:
        if action == 0:
            sorting.place_again(rng.randint(1, 30), lambda *_: False)
        elif action == 1:
            sorting.keep_to(items := items ^ {rng.randint(1, 30)})
        elif pair := sorting.pair():
            assert set(pair) <= items and len(set(pair)) == 2
            before = msgspec.to_builtins(sorting)
            sorting.copy().skip()
            assert msgspec.to_builtins(sorting) == before
            {2: sorting.tie, 3: sorting.skip}.get(action, lambda p=pair: sorting.prefer(min(p)))()
    assert sorting.is_finished
    assert sorted([*(item for _, item in sorting.ranked()), *sorting.left_out]) == sorted(items)


def test_the_stored_form_never_changes():
    sorting = Sorting([7, 8], [-1, -1, 2, 3], 6, 5, [1], {1: (2,)}, [], ((7, 4),), (4,), ((1, 3),))
    sorting.waiting.append(Waiting(3, 0, (1,), (7,), 1))
    assert msgspec.json.encode(sorting) == (
        b'[[7,8],[-1,-1,2,3],6,5,[1],{"1":[2]},[[3,0,[1],[7],1]],[[7,4]],[4],[[1,3]]]'
    )
