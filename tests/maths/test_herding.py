"""The simulations against their known distributions."""

import numpy as np
import pytest
from scipy import stats

from ratings.maths import herding, simulated

RUNS = 20_000
UNLIKELY = 0.001


def fits(counts, distribution):
    values = np.arange(distribution.support()[1] + 1)
    observed = np.bincount(np.rint(counts).astype(int), minlength=len(values))
    return stats.chisquare(observed, len(counts) * distribution.pmf(values)).pvalue > UNLIKELY


def test_visitors_who_see_the_counts_end_anywhere():
    counts = 12 * herding.many_runs(RUNS, 12, 0, 1, sighted=True)[-1]
    assert fits(counts, stats.randint(0, 13))
    assert not fits(counts, stats.binom(12, 0.5))


def test_visitors_who_do_not_are_binomial():
    assert fits(10 * herding.many_runs(RUNS, 10, 0, 1, sighted=False)[-1], stats.binom(10, 0.5))


def test_silent_visitors_slow_the_herd_but_do_not_cure_it():
    shares = herding.many_runs(4000, 400, 0.5, 1, sighted=True)
    assert np.isnan(shares[2]).mean() == pytest.approx(0.5**3, abs=0.02)
    assert shares[-1].var() == pytest.approx(1 / 12, rel=0.06)


def test_both_stages_of_the_tree_are_urns():
    trees = [herding.tree(6, 0, seed) for seed in range(2000)]
    assert fits([tree.items.first for tree in trees], stats.randint(0, 7))
    up_votes = [branch.first for tree in trees for branch in tree.votes if branch.total == 4]
    assert fits(up_votes, stats.randint(0, 5))


def test_every_chance_starts_at_a_half():
    tree = herding.tree(0, 0.3, 1)
    assert [fork.chance for fork in (tree.engagement, tree.items, *tree.votes)] == [0.5] * 4


def test_the_trees_counts_add_up():
    tree = herding.tree(4000, 0.3, 1)
    assert tree.engagement.total == 4000
    assert tree.engagement.chance == pytest.approx(0.7, abs=0.025)
    assert tree.items.total == tree.engagement.first
    assert [branch.total for branch in tree.votes] == [tree.items.first, tree.items.second]
    assert tree.shares[-1] == tree.items.first / tree.items.total


def test_more_visits_carry_on_the_same_run():
    np.testing.assert_array_equal(
        herding.tree(500, 0.2, 7).shares[:40], herding.tree(40, 0.2, 7).shares
    )


def test_following_the_rating_harms_the_ranking():
    contests = [simulated.contest(30, 200, 1000, seed) for seed in range(8)]
    blind, half, herd = (
        np.mean([herding.follow_the_leader(each, share, 1).pairs_right[-1] for each in contests])
        for share in (0, 0.5, 1)
    )
    assert blind > 0.88 > half > 0.7 > herd
