import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ratings.maths import agreement


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 20)), min_size=2, max_size=70))
def test_tau_equals_scipys_with_ties(pairs):
    first, second = zip(*pairs, strict=True)
    expected = stats.kendalltau(first, second).statistic
    assert agreement.kendall_tau(first, second) == (
        None if np.isnan(expected) else pytest.approx(expected)
    )


def test_tau_equals_scipys_on_a_large_field():
    first, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    expected = stats.kendalltau(first, first + noise).statistic
    assert agreement.kendall_tau(first, first + noise) == pytest.approx(expected)


@pytest.mark.parametrize("scores", [[], [3.0], [3.0, 3.0]])
def test_no_order_has_no_tau(scores):
    assert agreement.between(scores, scores).tau is None
    assert agreement.pairs_right(scores, scores) == 0.5


def test_equal_scores_share_a_rank():
    assert agreement.ranks([5, 9, 5, 1]).tolist() == [2, 1, 2, 4]


def test_top_ten_overlap():
    scores = np.arange(30.0)
    assert agreement.between(scores, scores) == agreement.Agreement(1, 10, 10)
    assert agreement.between(scores, -scores) == agreement.Agreement(-1, 0, 10)
    assert agreement.top_overlap(scores, np.roll(scores, -3)) == 7


def test_a_tie_across_tenth_place_is_not_broken_by_position():
    assert agreement.top_overlap(np.arange(20), np.zeros(20)) == 5
    assert agreement.top_overlap(-np.arange(20), np.zeros(20)) == 5


def test_a_small_field_compares_its_top_half():
    assert agreement.between(range(9), range(9)).top == 4
