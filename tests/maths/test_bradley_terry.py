import pickle
import tracemalloc

import choix
import evalica
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ratings.maths import strengths
from ratings.maths.bradley_terry import NoFit, Obstacle, fit, ratings
from ratings.maths.elo import POINTS_PER_LOGIT, Outcome, expected
from ratings.maths.log import Log
from tests.maths.logs import baseball, llmfao, llmfao_golden, logs, random_pairs, round_robin
from tests.simulation import simulate

LEFT, TIE, RIGHT = Outcome.LEFT, Outcome.TIE, Outcome.RIGHT
seeded = settings(derandomize=True, deadline=None, max_examples=50)


def on_elo_scale(logits):
    return 1500 + POINTS_PER_LOGIT * (logits - np.mean(logits))


def held(result, truth):
    return np.mean((result.low <= truth) & (truth <= result.high))


def refusal(log):
    with pytest.raises(NoFit) as caught:
        fit(log, prior=False)
    return caught.value


class TestPlainFit:
    def test_reproduces_llmfao(self):
        titles, log = llmfao()
        published = on_elo_scale(np.log(llmfao_golden("bradley_terry", titles)))
        assert fit(log, prior=False).rating == approx(published, abs=0.01)

    @pytest.mark.parametrize(
        ("team", "ability", "error"),
        [
            ("Milwaukee", 1.5814, 0.3433),
            ("Detroit", 1.4364, 0.3396),
            ("Toronto", 1.2945, 0.3367),
            ("New York", 1.2476, 0.3359),
            ("Boston", 1.1077, 0.3339),
            ("Cleveland", 0.6839, 0.3319),
        ],
    )
    def test_reproduces_baseball(self, team, ability, error):
        teams, log = baseball()
        result = fit(log, prior=False)
        contrast = np.zeros(log.size)
        contrast[[teams.index(team), teams.index("Baltimore")]] = np.array([1, -1])
        contrast /= POINTS_PER_LOGIT
        assert contrast @ result.rating == approx(ability, abs=1e-4)
        assert np.sqrt(contrast @ result.covariance @ contrast) == approx(error, abs=1e-4)

    def test_two_items_have_the_textbook_answer(self):
        result = fit(Log.of(2, [(0, 1, LEFT)] * 10 + [(0, 1, RIGHT)]), prior=False)
        assert result.rating == approx([1700, 1300])
        assert result.error == approx([POINTS_PER_LOGIT * np.sqrt(1 / 10 + 1) / 2] * 2)

    @pytest.mark.parametrize("size", [20, 520], ids=["dense", "sparse"])
    def test_agrees_with_choix(self, size):
        _, log = random_pairs(size, 40 * size, seed=1, deviation=120)
        duels = [(a, b) if outcome == LEFT else (b, a) for a, b, outcome in log]
        theirs = on_elo_scale(choix.ilsr_pairwise(size, duels))
        assert ratings(log, prior=False) == approx(theirs, abs=1e-4)

    def test_agrees_with_evalica_on_ties(self):
        _, log = random_pairs(30, 2000, seed=2, ties=0.4)
        winner = {LEFT: evalica.Winner.X, TIE: evalica.Winner.Draw, RIGHT: evalica.Winner.Y}
        left, right, outcomes = zip(*log, strict=True)
        theirs = evalica.bradley_terry(
            left, right, [winner[outcome] for outcome in outcomes], tolerance=1e-12, limit=10_000
        ).scores.sort_index()
        assert ratings(log, prior=False) == approx(on_elo_scale(np.log(theirs.values)), abs=1e-4)

    @seeded
    @given(logs())
    def test_every_item_scores_what_its_rating_expects(self, log):
        ring = [(item, item + 1, TIE) for item in range(log.size - 1)]
        log = Log.of(log.size, [*log, *ring])
        rating = fit(log, prior=False).rating
        surplus = np.zeros(log.size)
        for left, right, outcome in log:
            surprise = outcome / 2 - expected(rating[left], rating[right])
            surplus[[left, right]] += surprise, -surprise
        assert surplus == approx(0, abs=1e-6)

    def test_follows_a_long_chain(self):
        votes = [(item, item + 1, end) for item in range(199) for end in (LEFT, LEFT, RIGHT)]
        gaps = np.diff(ratings(Log.of(200, votes), prior=False))
        assert gaps == approx(-400 * np.log10(2))

    def test_names_unbeaten_items(self):
        error = refusal(Log.of(6, [(1, 2, TIE), (2, 3, TIE), (4, 1, LEFT), (2, 5, RIGHT)]))
        assert error.items == [4, 5]
        assert error.obstacle is Obstacle.UNBEATEN

    def test_names_a_winless_item(self):
        error = refusal(Log.of(3, [(0, 1, TIE), (1, 2, LEFT)]))
        assert error.items == [2]
        assert error.obstacle is Obstacle.WINLESS

    def test_names_a_set_that_only_its_own_members_beat(self):
        error = refusal(Log.of(5, [(0, 1, TIE), (1, 2, TIE), (3, 4, TIE), (3, 0, LEFT)]))
        assert error.items == [3, 4]
        assert error.obstacle is Obstacle.UNBEATEN

    def test_names_items_outside_the_largest_group(self):
        error = refusal(Log.of(6, [(0, 1, TIE), (3, 4, TIE), (4, 5, TIE)]))
        assert error.items == [0, 1]
        assert error.obstacle is Obstacle.DISCONNECTED

    def test_says_so_when_it_cannot_settle(self):
        votes = [(item, item + 1, end) for item in range(12_000) for end in (LEFT, LEFT, RIGHT)]
        assert refusal(Log.of(12_001, votes)).obstacle is Obstacle.NO_CONVERGENCE

    def test_a_refusal_survives_pickling(self):
        error = refusal(round_robin(3))
        copy = pickle.loads(pickle.dumps(error))
        assert (copy.obstacle, copy.items) == (error.obstacle, [0])


class TestWithPrior:
    def test_nine_items_judged_consistently_come_out_in_order(self):
        log = round_robin(9)
        assert len(log) == 36
        assert (np.diff(fit(log).rating) < -1).all()

    def test_unbeaten_and_winless_items_stay_finite(self):
        _, middle = random_pairs(8, 200, seed=3)
        extremes = [vote for item in range(8) for vote in [(8, item, LEFT), (9, item, RIGHT)]]
        rating = fit(Log.of(10, [*middle, *extremes * 3])).rating
        assert (rating.argmax(), rating.argmin()) == (8, 9)
        assert 500 < rating.min() < rating.max() < 2500

    def test_one_vote_says_little(self):
        result = fit(Log.of(2, [(0, 1, LEFT)]))
        assert result.low[0] < result.rating[1] < 1500 < result.rating[0] < result.high[1]

    def test_all_ties_leave_everything_level(self):
        result = fit(Log.of(4, [(0, 1, TIE), (1, 2, TIE), (2, 3, TIE)] * 20))
        assert result.rating == approx(1500)
        assert (result.error > 0).all()

    def test_a_short_chain_keeps_its_order(self):
        log = Log.of(8, [(item, item + 1, LEFT) for item in range(7)])
        assert (np.diff(fit(log).rating) < 0).all()

    @pytest.mark.parametrize(("wins", "gap"), [(750_000, 400 * np.log10(3)), (999_000, 1199.8)])
    def test_a_million_votes_on_one_pair_outweigh_the_prior(self, wins, gap):
        outcome = np.repeat([LEFT, RIGHT], [wins, 10**6 - wins])
        result = fit(Log(2, np.zeros_like(outcome), np.ones_like(outcome), outcome))
        assert result.rating[0] - result.rating[1] == approx(gap, abs=1)
        assert (result.error < 3).all()

    def test_a_million_votes_all_one_way_stay_finite(self):
        ones = np.ones(10**6, dtype=np.int64)
        result = fit(Log(2, ones - 1, ones, ones * LEFT))
        assert 1500 < result.low[0] < result.high[0] < 4000

    def test_groups_that_never_met_are_told_apart(self):
        result = fit(Log.of(6, [(0, 1, LEFT)] * 50 + [(3, 4, LEFT), (4, 5, TIE)]))
        assert result.component.tolist() == [1, 1, -1, 0, 0, 0]
        assert result.component.max() == 1
        assert result.error[0] > 100, "fifty votes within a group do not place the group"

    @pytest.mark.parametrize("deviation", [80, 200, 450])
    def test_learns_the_spread_of_the_field(self, deviation):
        truth, log = random_pairs(300, 9000, seed=4, deviation=deviation)
        result = fit(log)
        assert result.spread == approx(truth.std(), rel=0.1)
        assert 0.91 <= held(result, truth) <= 0.99

    def test_ties_do_not_flatten_the_field(self):
        truth, log = random_pairs(400, 2000, seed=5, deviation=100, ties=0.6)
        assert held(fit(log), truth) >= 0.92

    @pytest.mark.parametrize("deviation", [100, 400])
    def test_intervals_hold_under_adaptive_pairing(self, deviation):
        shares = []
        for seed in range(10):
            truth = np.random.default_rng(seed).normal(0, deviation, 100)
            result = fit(simulate(truth, 1000, seed).log)
            miss = result.rating[1:] - (1500 + truth - truth.mean())
            shares.append(np.mean(np.abs(miss) <= (result.high - result.rating)[1:]))
        assert 0.9 <= np.mean(shares) <= 0.98

    @seeded
    @given(logs(min_votes=1))
    def test_any_log_gives_finite_ratings_with_mean_1500(self, log):
        result, voted = fit(log), sum(log.tallies()) > 0
        assert np.array_equal(result.component >= 0, voted)
        assert np.array_equal(np.isfinite(result.rating + result.error), voted)
        assert (result.error[voted] > 0).all()
        assert result.rating[voted].mean() == approx(1500)

    @seeded
    @given(logs(), st.integers(0, 1000))
    def test_neither_the_order_of_votes_nor_their_sides_matter(self, log, seed):
        shuffled = log[np.random.default_rng(seed).permutation(len(log))]
        mirrored = Log(log.size, shuffled.right, shuffled.left, 2 - shuffled.outcome)
        one, other = fit(log), fit(mirrored)
        np.testing.assert_array_equal([one.rating, one.error], [other.rating, other.error])

    @seeded
    @given(logs())
    def test_the_numbering_of_items_does_not_matter(self, log):
        last = log.size - 1
        renumbered = Log(log.size, last - log.left, last - log.right, log.outcome)
        assert ratings(renumbered)[::-1] == approx(ratings(log), abs=0.01, nan_ok=True)


@pytest.mark.parametrize("prior", [True, False])
class TestEitherFit:
    @pytest.mark.parametrize("size", [0, 1, 2])
    def test_without_votes_nothing_is_rated(self, size, prior):
        result = fit(Log.of(size, []), prior=prior)
        assert np.isnan([result.rating, result.low, result.high, result.error]).all()
        assert result.component.tolist() == [-1] * size
        assert np.isnan(ratings(Log.of(size, []), prior=prior)).sum() == size

    def test_items_without_votes_change_nothing(self, prior):
        _, log = random_pairs(10, 300, seed=6)
        spaced = fit(Log(20, 2 * log.left, 2 * log.right, log.outcome), prior=prior)
        assert np.isnan(spaced.rating[1::2]).all()
        assert spaced.rating[::2] == approx(ratings(log, prior=prior))

    def test_approximate_errors_match_exact_ones(self, prior, monkeypatch):
        _, log = random_pairs(400, 12_000, seed=7, deviation=120)
        exact = fit(log, prior=prior)
        monkeypatch.setattr(strengths, "EXACT_UP_TO", 0)
        approximate = fit(log, prior=prior)
        assert approximate.covariance is None
        assert approximate.error == approx(exact.error, rel=0.01)
        assert approximate.rating == approx(exact.rating, abs=1)


def test_a_million_votes_on_100_000_items_fit_in_little_memory():
    truth, log = random_pairs(100_000, 1_000_000, seed=8)
    tracemalloc.start()
    result = fit(log)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 160e6
    assert held(result, truth) == approx(0.95, abs=0.005)
