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
from ratings.maths.pairing import Aim, Candidate, Matchmaker
from tests.benchmarks.aims import STANDARD, measure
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
@given(pools, st.sampled_from(Aim), st.integers(0, 30), st.integers(0, 1000))
def test_proposals_are_distinct_pairs_from_any_pool(candidates, aim, leading, unloaded):
    items = [candidate.item for candidate in candidates]
    matchmaker = Matchmaker(
        candidates,
        field_size=len(items) + unloaded,
        aim=aim,
        leaders=items[:leading],
        rng=random.Random(0),
    )
    proposals = list(matchmaker.proposals(ExposureCounts(), random.Random(0)))
    pairs = {frozenset(pair[:2]) for pair in proposals}
    assert len(pairs) == len(proposals) <= 55
    assert pairs <= set(map(frozenset, combinations(items, 2)))
    assert bool(pairs) == (len(items) > 1)
    assert aim != Aim.RANDOM or all(pair.random for pair in proposals)


@pytest.mark.parametrize("aim", Aim)
@pytest.mark.parametrize("size", [0, 1, 2, 3, 9])
def test_a_voter_is_dealt_every_pair_once_and_then_none(size, aim):
    rng = random.Random(size)
    site = Site(size, rng, aim=aim)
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
        [Candidate(n, 1500, 0) for n in range(1, 101)],
        field_size=100,
        aim=Aim.WINNERS,
        rng=random.Random(0),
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
    run = simulate(field(2000), 10_000, seed=1, aim="random")
    showings = sum(run.log.tallies())
    leaders = np.argsort(run.elo[10_000])[-pairing.LEADERS :]
    assert showings[-20:].mean() == pytest.approx(10, abs=2.5)
    assert showings[leaders].mean() == pytest.approx(10, abs=1.5)


@pytest.mark.parametrize(
    ("aim", "fewest", "most", "most_for_a_voter"),
    [(Aim.WINNERS, 14, 300, 19), (Aim.ORDER, 36, 44, 5)],
)
def test_ballots_are_varied_and_every_item_has_its_showings(aim, fewest, most, most_for_a_voter):
    truth = np.append(0, field(100))
    run = simulate(truth[1:], 2000, seed=1, aim=aim)
    assert run.random.mean() == pytest.approx(pairing.RANDOM_SHARE[aim], abs=0.02)
    assert (truth[run.log.left] > truth[run.log.right]).mean() == pytest.approx(0.5, abs=0.03)
    showings = sum(run.log.tallies())[1:]
    assert fewest <= showings.min() and showings.max() <= most
    for voter in range(run.voter.max()):
        ballots = [set(vote[:2]) for vote in run.log[run.voter == voter]]
        assert not any(one & following for one, following in pairwise(ballots))
        seen = Counter(item for pair in ballots for item in pair)
        assert max(seen.values(), default=0) <= most_for_a_voter


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize(("aim", "share"), [(Aim.WINNERS, pairing.FAIR_MINIMUM), (Aim.ORDER, 0.8)])
def test_a_late_item_catches_up(size, aim, share):
    rng = random.Random(1)
    truth = [0, *field(size), 1300]
    site = Site(size, rng, aim=aim)
    crowd = site.crowd(lambda: honest(truth, rng))
    for _ in range(10 * size):
        next(crowd)
    site.table.grow(size + 2)
    for _ in range(200):
        next(crowd)
    assert site.table.votes[-1] >= share * 20


def test_a_late_item_that_is_the_best_reaches_the_top():
    rng = random.Random(1)
    truth = [0, *field(100), 2300]
    site = Site(100, rng)
    crowd = site.crowd(lambda: honest(truth, rng))
    for step in range(2500):
        site.table.grow(102 if step >= 2000 else 101)
        next(crowd)
    assert sum(elo > site.table.elo[-1] for elo in site.table.elo) < 3


def test_each_aim_beats_the_others_at_its_own_job():
    winners, order, at_random = (
        measure(STANDARD, [1000], range(15), aim=aim)[:, 0].mean(axis=0) for aim in Aim
    )
    assert winners[0] > max(order[0], at_random[0]) + 0.08
    assert order[1] < min(winners[1], at_random[1]) - 0.005


@pytest.mark.parametrize("tactic", TACTICS)
@pytest.mark.parametrize("votes_before", [0, 2000])
@pytest.mark.parametrize("aim", [Aim.WINNERS, Aim.ORDER])
def test_one_voter_cannot_lift_a_middling_item_into_the_top_ten(tactic, votes_before, aim):
    assert rank_after_attack(tactic, votes_before, seed=1, aim=aim) > 10
