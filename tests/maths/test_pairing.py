import random
import subprocess
import sys
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.maths import pairing
from ratings.maths.exposure import ExposureCounts
from ratings.maths.pairing import Candidate, Matchmaker
from tests.benchmarks.winners import STANDARD, measure
from tests.simulation import TACTICS, Site, honest, rank_after_attack, simulate

seeded = settings(derandomize=True, deadline=None, max_examples=60)
pools = st.lists(
    st.builds(Candidate, st.integers(1, 5000), st.floats(-1e5, 1e5), st.integers(0, 10**7)),
    max_size=30,
    unique_by=lambda candidate: candidate.item,
)


def field(size):
    return np.random.default_rng(size).normal(1500, 200, size)


def test_the_vote_path_does_without_numpy():
    check = "import sys, ratings.maths.pairing; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[2])


@seeded
@given(pools, st.booleans(), st.integers(0, 30), st.integers(0, 1000))
def test_proposals_are_distinct_pairs_from_any_pool(candidates, adaptive, leading, unloaded):
    items = [candidate.item for candidate in candidates]
    matchmaker = Matchmaker(
        candidates, field_size=len(items) + unloaded, adaptive=adaptive, leaders=items[:leading]
    )
    proposals = list(matchmaker.proposals(ExposureCounts(), random.Random(0)))
    pairs = {frozenset(pair[:2]) for pair in proposals}
    assert len(pairs) == len(proposals) <= 48
    assert pairs <= set(map(frozenset, combinations(items, 2)))
    assert bool(pairs) == (len(items) > 1)
    assert adaptive or all(pair.random for pair in proposals)


@pytest.mark.parametrize("size", [0, 1, 2, 3, 9])
def test_a_voter_is_dealt_every_pair_once_and_then_none(size):
    rng = random.Random(size)
    site = Site(size, rng)
    voter = site.arrive(honest([0, *field(size)], rng), patience=100)
    while voter.pending_ballots:
        site.answer(voter)
    assert sorted(tuple(sorted(vote[:2])) for vote in site.votes) == [*combinations(site.items, 2)]


def test_leftovers_start_with_the_least_met():
    exposure = ExposureCounts()
    for pair in [(1, 2), (3, 5), (6, 7)]:
        exposure.issued(*pair)
    item, others = next(pairing.remaining_pairs(range(1, 9), exposure, random.Random(0)))
    assert ({item, others[0]}, set(others[1:3])) == ({4, 8}, {1, 2})


def test_a_snapshot_is_spent_after_some_tens_of_ballots():
    matchmaker = Matchmaker(
        [Candidate(n, 1500, 0) for n in range(1, 101)], field_size=100, adaptive=True
    )
    for _ in range(20):
        assert not matchmaker.is_used_up
        matchmaker.issued(pairing.Pair(1, 2, random=False))
    assert matchmaker.is_used_up


@pytest.mark.parametrize("highest", [0, 5, 401, 10**9])
def test_a_sample_is_bounded_and_holds_the_newest(highest):
    numbers = pairing.sample_numbers(range(1, highest + 1), random.Random(0))
    assert len(set(numbers)) == len(numbers) == min(highest, pairing.POOL_SIZE - pairing.LEADERS)
    assert all(1 <= number <= highest for number in numbers)
    assert not highest or highest in numbers


def test_random_ballots_favour_neither_the_leaders_nor_the_newest_of_a_large_field():
    run = simulate(field(2000), 10_000, seed=1, adaptive=False)
    showings = sum(run.log.tallies())
    leaders = np.argsort(run.elo[10_000])[-pairing.LEADERS :]
    assert showings[-20:].mean() == pytest.approx(10, abs=2.5)
    assert showings[leaders].mean() == pytest.approx(10, abs=1.5)


def test_ballots_are_varied_and_fair():
    truth = np.append(0, field(100))
    run = simulate(truth[1:], 4000, seed=1)
    assert run.random.mean() == pytest.approx(pairing.RANDOM_SHARE, abs=0.02)
    assert (truth[run.log.left] > truth[run.log.right]).mean() == pytest.approx(0.5, abs=0.03)
    assert sum(run.log.tallies())[1:].min() >= 40
    for voter in range(run.voter.max()):
        ballots = [set(vote[:2]) for vote in run.log[run.voter == voter]]
        assert not any(one & following for one, following in pairwise(ballots))
        assert max(Counter(item for pair in ballots for item in pair).values(), default=0) <= 5


@pytest.mark.parametrize("size", [100, 1000])
def test_a_late_item_catches_up(size):
    rng = random.Random(1)
    truth = [0, *field(size), 1500]
    site = Site(size, rng)
    crowd = site.crowd(lambda: honest(truth, rng))
    for _ in range(10 * size):
        next(crowd)
    site.table.grow(size + 2)
    for _ in range(400):
        next(crowd)
    assert site.table.votes[-1] >= 0.7 * np.median(site.table.votes)


def test_adaptive_pairing_finds_more_of_the_top_ten():
    plain, adaptive = (
        measure(STANDARD, [1500], range(15), adaptive=mode)[:, 0, 0].mean()
        for mode in (False, True)
    )
    assert adaptive > plain + 0.05


@pytest.mark.parametrize("tactic", TACTICS)
@pytest.mark.parametrize("votes_before", [0, 2000])
def test_one_voter_cannot_lift_a_middling_item_into_the_top_ten(tactic, votes_before):
    assert rank_after_attack(tactic, votes_before, seed=1) > 10
