import pickle
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ratings.maths import posterior
from ratings.maths.bradley_terry import fit
from ratings.maths.certainty import assess, reliability, too_close, win_chances
from ratings.maths.elo import Outcome, expected
from ratings.maths.log import Log
from ratings.maths.planning import plan_for
from tests.benchmarks.aims import measure, normal
from tests.maths.logs import logs, random_pairs, round_robin
from tests.simulation import simulate


def assessed(log, among=None):
    return assess(fit(log), log, np.ones(log.size, dtype=bool) if among is None else among)


def ranks(ratings):
    return np.argsort(np.argsort(-ratings)) + 1


@pytest.mark.parametrize("size", [0, 1, 2, 50])
def test_without_votes_nothing_is_known(size):
    result = assessed(Log.of(size, []))
    assert np.isnan([result.best_rank, result.first_chance, result.win_chance]).all()
    assert (result.top_settled, result.order_settled) == (0, 0)
    assert (result.more_for_top, result.more_for_order) == (None, None)


def test_a_few_votes_are_too_few_for_a_forecast():
    result = assessed(random_pairs(100, 60, seed=1)[1])
    assert (result.more_for_top, result.more_for_order) == (None, None)


def test_random_clicks_get_no_forecast():
    result = assessed(random_pairs(300, 3000, seed=1, deviation=0)[1])
    assert result.order_settled < 0.7
    assert result.more_for_top is None


def test_a_clear_order_is_settled():
    result = assessed(Log.of(6, list(round_robin(6)) * 40))
    assert result.best_rank.tolist() == result.worst_rank.tolist() == [1, 2, 3, 4, 5, 6]
    assert result.first_chance[0] > 0.99
    assert (result.top_size, result.more_for_top, result.more_for_order) == (2, 0, 0)


def test_the_chance_of_being_first_between_two_items_is_the_normal_one():
    log = Log.of(2, [(0, 1, Outcome.LEFT)] * 55 + [(0, 1, Outcome.RIGHT)] * 45)
    assert assessed(log).first_chance[0] == approx(NormalDist().cdf(1), abs=0.03)


def test_a_well_judged_pair_keeps_its_order_though_its_place_is_unsure():
    pair = [(0, 1, Outcome.LEFT)] * 5500 + [(0, 1, Outcome.RIGHT)] * 4500
    result = assessed(Log.of(3, [*pair, (1, 2, Outcome.TIE)]))
    assert result.first_chance[1] == 0
    assert (result.best_rank.tolist(), result.worst_rank.tolist()) == ([1, 2, 1], [2, 3, 3])


def test_a_retired_item_takes_no_rank():
    result = assessed(Log.of(4, list(round_robin(4)) * 40), np.arange(4) > 0)
    assert np.isnan([result.best_rank[0], result.first_chance[0], result.win_chance[0]]).all()
    assert result.worst_rank[1:].tolist() == [1, 2, 3]


def test_late_items_unsettle_a_contest_but_need_only_catch_up():
    _, log = random_pairs(30, 9000, seed=2)
    before, after = assessed(log), assessed(Log(45, log.left, log.right, log.outcome))
    assert before.more_for_order == 0
    assert after.order_settled == approx(0.5 + (before.order_settled - 0.5) * 870 / 1980, abs=0.01)
    assert after.top_settled < before.top_settled - 0.2
    assert 50 < after.more_for_order < 1000
    assert np.isnan(after.best_rank[30:]).all()
    assert after.worst_rank[:30].max() == 30


def test_estimates_match_the_truth_in_simulation():
    claimed, actual, held = [], [], []
    for seed in range(40):
        truth, log = random_pairs(60, 900, seed)
        result, true_rank, shown = assessed(log), ranks(truth), ranks(fit(log).rating)
        right = np.subtract.outer(true_rank, true_rank) * np.subtract.outer(shown, shown) > 0
        claimed.append((result.top_settled, result.order_settled))
        actual.append((np.mean(true_rank[shown <= 10] <= 10), right.sum() / (60 * 59)))
        held.append((result.best_rank <= true_rank) & (true_rank <= result.worst_rank))
    top_gap, order_gap = np.mean(claimed, axis=0) - np.mean(actual, axis=0)
    assert abs(top_gap) < 0.04
    assert abs(order_gap) < 0.01
    assert 0.94 <= np.mean(held) <= 0.98


def test_the_votes_asked_for_reach_the_goals():
    reached = []
    for seed in range(15):
        _, log = random_pairs(40, 40_000, seed)
        early = assessed(log[:400])
        for_top = assessed(log[: 400 + early.more_for_top])
        for_order = assessed(log[: 400 + early.more_for_order])
        reached.append((for_top.top_settled, for_order.order_settled))
    assert np.mean(reached, axis=0) == approx([early.top_goal, early.order_goal], abs=0.025)


def test_a_thinned_field_gives_much_the_same_answers(monkeypatch):
    _, log = random_pairs(600, 18_000, seed=3)
    full = assessed(log)
    monkeypatch.setattr(posterior, "MOST_ITEMS", 100)
    thinned = assessed(log)
    assert thinned.top_settled == approx(full.top_settled, abs=0.03)
    assert thinned.order_settled == approx(full.order_settled, abs=0.01)
    assert thinned.first_chance == approx(full.first_chance, abs=0.08)
    assert np.abs(thinned.best_rank - full.best_rank).mean() < 6
    assert np.abs(thinned.worst_rank - full.worst_rank).mean() < 6


def test_rank_ranges_hold_in_a_large_field_and_the_result_stays_small():
    truth, log = random_pairs(5000, 50_000, seed=4)
    result = assessed(log)
    held = (result.best_rank <= ranks(truth)) & (ranks(truth) <= result.worst_rank)
    assert held.mean() == approx(0.95, abs=0.015)
    assert len(pickle.dumps(result)) < 40 * log.size


@settings(derandomize=True, deadline=None, max_examples=60)
@given(logs(), st.lists(st.booleans(), min_size=8, max_size=8))
def test_any_log_gives_consistent_answers(log, flags):
    among, fitted = np.array(flags[: log.size]), fit(log)
    result, ranked = assess(fitted, log, among), among & (fitted.component >= 0)
    assert pickle.dumps(assess(fitted, log, among)) == pickle.dumps(result)
    for column in (result.best_rank, result.worst_rank, result.first_chance, result.win_chance):
        assert np.array_equal(np.isfinite(column), ranked)
    assert 0 <= result.top_settled <= 1
    assert 0 <= result.order_settled <= 1
    assert (result.more_for_top == 0) == (result.top_settled >= result.top_goal)
    assert (result.more_for_order == 0) == (result.order_settled >= result.order_goal)
    if ranked.any():
        assert result.best_rank[ranked].min() == 1
        assert result.worst_rank[ranked].max() == ranked.sum()
        assert result.first_chance[ranked].sum() == approx(1)
        assert result.win_chance[ranked].mean() == approx(0.5)


@pytest.mark.parametrize(("size", "tolerance"), [(2, 1e-12), (200, 1e-12), (20_000, 1e-5)])
def test_win_chance_is_the_mean_expected_score_against_the_others(size, tolerance):
    ratings = np.random.default_rng(5).normal(1500, 300, size).round(1)
    chances = win_chances(ratings)
    for item in (0, ratings.argmin(), ratings.argmax()):
        scores = [expected(ratings[item], other) for other in np.delete(ratings, item)]
        assert chances[item] == approx(np.mean(scores), abs=tolerance)


def test_places_are_too_close_while_the_gap_is_within_its_margin():
    assert too_close(1597, 30, 1500, 40)
    assert too_close(1500, 40, 1597, 30)
    assert not too_close(1599, 30, 1500, 40)


@pytest.mark.parametrize("deviation", [100, 200])
def test_close_pairs_do_not_flatter_the_reliability(deviation):
    gaps = []
    for seed in range(12):
        truth = np.random.default_rng(seed).normal(1500, deviation, 60)
        fitted = fit(simulate(truth, 900, seed, aim="order").log)
        true = np.corrcoef(truth, fitted.rating[1:])[0, 1] ** 2
        gaps.append(reliability(fitted, np.arange(61) > 0) - true)
    assert -0.1 < np.mean(gaps) < 0.02


@pytest.mark.parametrize("aim", ["winners", "order", "random"])
def test_the_votes_that_are_planned_reach_the_goal(aim):
    plan, seeds = plan_for(aim, 40), range(20 if aim == "winners" else 8)
    top, wrong, _ = measure(normal(40, 200), [plan.votes], seeds, plan.top or 1, aim=aim).mean(0)[0]
    assert (top if plan.top else 1 - wrong) == approx(0.9, abs=0.04 if plan.top else 0.015)


def test_a_plan_shares_its_votes_among_the_invited_but_never_repeats_a_pair():
    assert plan_for("winners", 300, invited=40)[:4] == (3700, 40, 93, 10)
    assert plan_for("order", 5, invited=2)[:3] == (85, 9, 10)
    assert [plan_for(aim, 0).votes for aim in ("winners", "order", "sort")] == [0, 0, 0]
