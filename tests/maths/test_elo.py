import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from ratings.maths.elo import START, Outcome, Table, expected, k_factor, rate
from tests.maths.logs import llmfao, llmfao_golden, logs

seeded = settings(derandomize=True, deadline=None, max_examples=60)
any_rating = st.floats(-1e300, 1e300)
usual_rating = st.floats(0, 3000)
vote_counts = st.integers(0, 10**7)


@pytest.mark.parametrize(("gap", "score"), [(0, 0.5), (-200, 0.759747), (400, 1 / 11)])
def test_expected_scores(gap, score):
    assert expected(1500, 1500 + gap) == approx(score, abs=5e-7)


def test_a_smaller_scale_makes_the_curve_steeper():
    assert expected(1500, 1600, scale=100) == approx(1 / 11)


@seeded
@given(any_rating, any_rating)
def test_expected_scores_sum_to_one_at_any_gap(a, b):
    assert 0 <= expected(a, b) <= 1
    assert expected(a, b) + expected(b, a) == approx(1)


@pytest.mark.parametrize(("votes", "k"), [(0, 160), (8, 80), (32, 32), (312, 4), (10**6, 4)])
def test_k_settles_as_votes_come(votes, k):
    assert k_factor(votes) == k
    assert k_factor(votes, fixed_k=24) == 24


@pytest.mark.parametrize(
    ("outcome", "fixed_k", "after"),
    [
        (Outcome.LEFT, None, (1580, 1420)),
        (Outcome.RIGHT, None, (1420, 1580)),
        (Outcome.TIE, None, (1500, 1500)),
        (Outcome.LEFT, 32, (1516, 1484)),
    ],
)
def test_a_first_vote(outcome, fixed_k, after):
    assert rate(START, START, 0, 0, outcome, fixed_k) == after


def test_each_item_moves_by_its_own_k():
    assert rate(START, START, 0, 1000, Outcome.LEFT) == (1580, 1498)


def test_a_tie_draws_unequal_items_together():
    assert rate(1900, 1500, 0, 0, Outcome.TIE, 22) == approx((1891, 1509))


@seeded
@given(usual_rating, usual_rating, vote_counts, vote_counts)
def test_the_winner_gains_and_the_loser_pays_no_more_than_k(a, b, votes_a, votes_b):
    new_a, new_b = rate(a, b, votes_a, votes_b, Outcome.LEFT)
    assert a < new_a <= a + k_factor(votes_a)
    assert b > new_b >= b - k_factor(votes_b)


@seeded
@given(usual_rating, usual_rating, vote_counts, vote_counts, st.sampled_from(Outcome))
def test_sides_do_not_matter(a, b, votes_a, votes_b, outcome):
    swapped = rate(b, a, votes_b, votes_a, 2 - outcome)
    assert rate(a, b, votes_a, votes_b, outcome) == approx(swapped[::-1], abs=1e-9)


@seeded
@given(logs())
def test_fixed_k_is_zero_sum(log):
    table = Table(log.size, fixed_k=32)
    table.play(log)
    assert sum(table.elo) == approx(START * log.size)


@seeded
@given(logs(), st.integers(0, 30))
def test_playing_in_parts_gives_the_same_ratings(log, cut):
    whole, parts = Table(log.size), Table(log.size)
    assert whole.play(log) == parts.play(log[:cut]) + parts.play(log[cut:])
    assert whole.elo == parts.elo
    assert whole.votes == parts.votes == sum(log.tallies()).tolist()


def test_a_table_grows_without_disturbing_its_items():
    table = Table(2)
    assert table.play([(1, 0, Outcome.LEFT)]) == [1580, 1420]
    table.grow(3)
    table.grow(1)
    assert (table.elo, table.votes) == ([1420, 1580, 1500], [1, 1, 0])


def test_k_of_four_reproduces_llmfao():
    titles, log = llmfao()
    table = Table(log.size, fixed_k=4)
    table.play(log)
    assert table.elo == approx(llmfao_golden("elo", titles) + 500, abs=1e-8)
