import numpy as np
import pytest

from ratings.maths import agreement


@pytest.mark.parametrize(
    ("second", "tau"), [([1, 2], 1), ([2, 1], -1), ([1, 3, 2, 4], 4 / 6), ([1, 1, 2], 2 / 6**0.5)]
)
def test_tau_is_the_kind_that_allows_for_ties(second, tau):
    assert agreement.kendall_tau(range(len(second)), second) == pytest.approx(tau)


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
