import numpy as np
import pytest

from ratings.maths import averages
from ratings.maths.averages import Liquidity


@pytest.mark.parametrize(
    ("average", "votes", "stars", "usual_bump", "high_ceiling_bump"),
    [
        (4.849, 3125, 5.0, 0.2, -0.079),
        (4.826, 9288, 5.0, 0.2, 0.16752),
        (4.769, 936, 5.0, 0.1344, -0.16656),
        (4.695, 1146, 4.5, 0.2, -0.15816),
        (4.799, 267, 5.0, -0.1332, -0.19332),
    ],
)
def test_check_values(average, votes, stars, usual_bump, high_ceiling_bump):
    assert averages.stars(average) == stars
    for liquidity, bump in (Liquidity(), usual_bump), (Liquidity(ceiling=1e4), high_ceiling_bump):
        assert averages.liquidity_mean(average, votes, liquidity) == pytest.approx(average + bump)


def test_a_higher_ceiling_swaps_the_leaders():
    leaders = [4.849, 4.826], [3125, 9288]
    assert averages.liquidity_mean(*leaders, Liquidity()).argmax() == 0
    assert averages.liquidity_mean(*leaders, Liquidity(ceiling=10_000)).argmax() == 1


def test_laplaces_rule():
    assert averages.laplace([18, 0], [23, 0]) == pytest.approx([0.76, 0.5])


def test_stars_run_from_a_half_to_five_and_quarters_round_up():
    assert averages.stars(averages.average([0, 0.5, 1])).tolist() == [0.5, 3, 5]
    assert averages.stars(2.25) == 2.5


def test_an_item_with_no_average_keeps_none():
    average = averages.average([np.nan])
    assert np.isnan(averages.stars(average)).all()
    assert np.isnan(averages.liquidity_mean(average, [0], Liquidity())).all()


@pytest.mark.parametrize("median", [6, 60, 600, 60_000])
def test_scaled_defaults_leave_the_median_item_alone(median):
    assert averages.bump(median, Liquidity.scaled_to(median)) == pytest.approx(0)


@pytest.mark.parametrize("median", [0, 0.1, float("nan")])
def test_scaled_defaults_exist_without_votes(median):
    assert Liquidity.scaled_to(median) == Liquidity(0, 1)


def test_a_ceiling_of_zero_is_refused():
    with pytest.raises(ValueError, match="ceiling must be above 0"):
        Liquidity(ceiling=0)
