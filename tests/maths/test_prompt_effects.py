import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ratings.maths import bradley_terry, prompt_effects
from ratings.maths.certainty import assess
from tests.benchmarks.prompts import FITS, agreement_of_halves, held
from tests.maths.logs import by_prompt, logs


@pytest.mark.parametrize("luck", [0, 90])
@pytest.mark.parametrize(("prompts", "each"), [(10, 300), (100, 40), (2000, 5)])
def test_intervals_hold_with_and_without_luck(prompts, each, luck):
    runs = [by_prompt(20, prompts, each, seed, luck=luck) for seed in range(20)]
    shares = [held(truth, prompt_effects.fit(log, prompt)) for truth, log, prompt in runs]
    assert np.mean(shares) == approx(0.95, abs=0.03)


def test_the_spread_of_luck_is_learnt():
    for luck in (60, 150):
        _, log, prompt = by_prompt(30, 40, 500, 1, luck=luck)
        assert prompt_effects.fit(log, prompt).prompt_spread == approx(luck, rel=0.1)


def test_halves_of_llmfao_agree():
    ours, plain = (
        np.mean([agreement_of_halves(fit, s) for s in range(5)]) for fit in FITS.values()
    )
    assert ours > 0.9 > 0.8 > plain


def test_without_luck_it_is_much_the_plain_fit():
    _, log, prompt = by_prompt(10, 50, 200, 2)
    ours, plain = prompt_effects.fit(log, prompt), bradley_terry.fit(log)
    assert ours.rating == approx(plain.rating, abs=4)
    assert ours.error == approx(plain.error, rel=0.1)


def test_where_more_prompts_are_said_to_help_more_they_do():
    for prompts, each, needs_prompts in [(10, 600, True), (300, 20, False)]:
        now, with_prompts, with_votes = (
            prompt_effects.fit(*by_prompt(10, *size, 3, luck=90)[1:])
            for size in [(prompts, each), (2 * prompts, each), (prompts, 2 * each)]
        )
        gains = [np.mean(now.error**2 - fit.error**2) for fit in (with_prompts, with_votes)]
        assert (now.prompt_share > 0.5, gains[0] > 2 * gains[1]) == (needs_prompts, needs_prompts)


def test_no_votes_are_asked_for_that_cannot_help():
    _, log, prompt = by_prompt(30, 5, 3000, 4, luck=120, deviation=60)
    sure = assess(prompt_effects.fit(log, prompt), log, np.ones(30, bool))
    assert (sure.order_settled < 0.9, sure.more_for_order) == (True, None)


def test_it_applies_only_where_votes_share_prompts_that_competitors_span():
    _, log, prompt = by_prompt(10, 20, 30, 5)
    assert prompt_effects.applies(log, prompt)
    for group in (0 * prompt, 0 * prompt + 7, np.arange(len(log)) + 1):
        assert not prompt_effects.applies(log, group)


@given(logs(min_votes=1), st.integers(0, 1000))
def test_any_log_gives_finite_ratings_whatever_its_order(log, seed):
    rng = np.random.default_rng(seed)
    group, order = rng.integers(4, size=len(log)), rng.permutation(len(log))
    fit, voted = prompt_effects.fit(log, group), sum(log.tallies()) > 0
    assert np.array_equal(np.isfinite(fit.rating), voted) and (fit.error[voted] > 0).all()
    assert np.nanmean(fit.rating) == approx(1500)
    assert np.nanmax(np.abs(fit.rating - 1500)) < 3000
    assert prompt_effects.fit(log[order], group[order]).rating == approx(
        fit.rating, abs=1, nan_ok=True
    )
    assert 0 <= assess(fit, log, voted).order_settled <= 1
