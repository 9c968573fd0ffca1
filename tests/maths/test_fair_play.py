import csv
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit

from ratings.maths import bradley_terry
from ratings.maths.elo import POINTS_PER_LOGIT, Outcome
from ratings.maths.fair_play import Kind, Reason, check_voters
from ratings.maths.log import Log
from ratings.maths.side_bias import left_bias
from tests.shared_data import shared
from tests.simulation import Scene, at_random, panel

HALL, OWN = 0, 1


def checked(scene):
    log, voter, time, address = scene.play()
    return check_voters(log, voter, time, bradley_terry.ratings(log), address)


def check_one_each(votes, voters, times):
    log = Log.of(100, votes)
    voter, time = np.array(voters, dtype=np.int64), np.array(times, dtype=float)
    return check_voters(log, voter, time, np.full(100, 1500.0), np.full(max(voters) + 2, -1))


def test_figures_for_each_voter():
    votes = [(1, 2, 2), (3, 4, 0), (1, 3, 1), (5, 6, 2), (2, 1, 0), (1, 2, 0), (1, 2, 2)]
    checks = check_one_each(votes, [0, 0, 0, 0, 1, 2, 3], [10, 0, 13, np.nan, 5, 6, 7])
    np.testing.assert_equal(checks.votes, [4, 1, 1, 1, 0])
    np.testing.assert_equal(checks.pace, [6.5, *[np.nan] * 4])
    np.testing.assert_equal(checks.left_share, [2 / 3, 0, 0, 1, np.nan])
    np.testing.assert_equal(checks.agreement, [1, 1, 0, 1, np.nan])
    assert checks.reasons == {}


@pytest.mark.parametrize(("side", "outcome"), [("left", 2), ("right", 0)])
def test_a_same_side_clicker_is_told_in_words(side, outcome):
    votes = [(n, n + 50, outcome) for n in range(29)] + [(1, 2, 2 - outcome)]
    assert check_one_each(votes, [0] * 30, range(30)).reasons == {
        0: Reason(Kind(f"always_{side}"), count=29, votes=30)
    }


def test_haste_counts_only_where_others_take_their_time():
    votes, voters = [(n, n + 50, Outcome.TIE) for n in range(30)], np.repeat([0, 1, 2], 10)
    mixed = check_one_each(votes, voters, np.cumsum(np.repeat([0.2, 3, 3], 10)))
    assert {who: reason.kind for who, reason in mixed.reasons.items()} == {0: Kind.HASTY}
    assert check_one_each(votes, voters, np.zeros(30)).reasons == {}


def test_a_contrary_voter_is_flagged():
    scene = Scene(1, deviation=400)
    scene.people(100)
    truth = scene.truth
    scene.people(5, brief=0, role="cheat", judge=lambda a, b: 2 * (truth[a] < truth[b]))
    checks = checked(scene)
    contrary = [who for who, reason in checks.reasons.items() if reason.kind == Kind.CONTRARY]
    assert {scene.roles[who] for who in contrary} == {"cheat"}


def test_own_votes_do_not_flatter_a_voter_in_a_sparse_contest():
    means = []
    for seed in range(6):
        scene = Scene(seed, size=300)
        scene.people(30, brief=0)
        scene.people(30, brief=0, judge=at_random(scene.rng), role="random")
        agreement, roles = checked(scene).agreement, np.array(scene.roles)
        means.append([agreement[roles == role].mean() for role in ("random", "honest")])
    guessers, honest = np.mean(means, axis=0)
    assert guessers == pytest.approx(0.5, abs=0.04)
    assert honest > 0.55


@pytest.mark.parametrize("brief", [0, 0.5, 1])
@pytest.mark.parametrize("size", [12, 100])
def test_a_hall_of_honest_people_is_left_alone(size, brief):
    scene = Scene(2, size)
    scene.people(200, address=HALL, within=1, brief=brief)
    assert len(checked(scene).reasons) <= 4


@pytest.mark.parametrize(
    ("cookies", "votes_each", "address", "fishing"),
    [
        (6, (1, 1), OWN, True),
        (30, (6, 12), OWN, True),
        (30, (1, 1), HALL, True),
        (30, (2, 5), HALL, True),
        (100, (1, 3), HALL, False),
        (50, (4, 10), OWN, False),
    ],
)
def test_stuffers_are_flagged_and_their_neighbours_are_not(cookies, votes_each, address, fishing):
    # Under any other aim, an item that has had its votes hardly comes up for those who fish.
    scene = Scene(3, aim="random" if fishing else "winners")
    scene.people(200, address=HALL, within=5)
    scene.stuffer(cookies, votes_each, address=address, fishing=fishing)
    checks = checked(scene)
    assert scene.flagged(checks, "cheat")[0] >= 0.95 * cookies
    assert scene.flagged(checks, "honest")[0] <= 4
    if fishing:
        assert {reason.item for reason in checks.reasons.values()} - {None} == {scene.middling}


@pytest.mark.parametrize(("outcome", "word"), [(Outcome.LEFT, "for"), (Outcome.RIGHT, "against")])
def test_stuffing_names_the_item_and_needs_a_known_address(outcome, word):
    background = [(n, n + 1, Outcome.LEFT) for n in range(1, 99)]
    log = Log.of(100, [(7, other, outcome) for other in range(10, 18)] + background)
    voter, time = np.minimum(np.arange(len(log)), 8), np.full(len(log), np.nan)
    known, unknown = (
        check_voters(log, voter, time, np.full(100, 1500.0), np.array([address] * 8 + [5])).reasons
        for address in (0, -1)
    )
    expected = Reason(Kind(f"stuffing_{word}"), count=8, votes=1, item=7)
    assert all(known[who] == expected for who in range(8))
    assert not unknown.keys() & range(8)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(3, 5), st.integers(0, 2)), max_size=20),
    st.lists(st.integers(-1, 1), min_size=1, max_size=8),
    st.sampled_from([0, 1, np.nan]),
)
def test_any_small_log_gives_sound_figures(votes, addresses, tick):
    log, ratings = Log.of(7, votes), np.array([1500, 0, 9000, 1400, 1600, np.nan, np.nan])
    order = np.arange(len(log))
    checks = check_voters(log, order % len(addresses), order * tick, ratings, np.array(addresses))
    assert checks.votes.sum() == len(log)
    assert all(checks.votes[who] for who in checks.reasons)
    bias = left_bias(log, ratings)
    assert 0 <= bias.low <= bias.share <= bias.high <= 1


def test_columns_that_do_not_match_are_refused():
    log, ratings = Log.of(3, [(1, 2, 2)]), np.zeros(3)
    with pytest.raises(ValueError, match="one voter and one time"):
        check_voters(log, np.array([0]), np.zeros(2), ratings, np.array([0]))
    with pytest.raises(ValueError, match="addresses"):
        check_voters(log, np.array([1]), np.zeros(1), ratings, np.array([0]))


def test_left_bias_reproduces_the_baseball_home_advantage():
    with shared("baseball.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    teams = sorted({row[0] for row in rows})
    votes = [
        (teams.index(home), teams.index(away), outcome)
        for home, away, wins, losses in rows
        for outcome in [Outcome.LEFT] * int(wins) + [Outcome.RIGHT] * int(losses)
    ]
    log = Log.of(len(teams), votes)
    bias = left_bias(log, bradley_terry.ratings(log, prior=False))
    assert logit(bias.share) == pytest.approx(0.3023, abs=2e-4)
    error_behind_wilson = 2 * math.sinh((logit(bias.high) - logit(bias.low)) / 4) / 1.959964
    assert error_behind_wilson == pytest.approx(0.1309, abs=2e-4)


def test_left_bias_intervals_hold_the_truth():
    rng = np.random.default_rng(1)
    held = 0
    for _ in range(40):
        truth = rng.normal(1500, 200, 30)
        left = rng.integers(30, size=600)
        right = (left + rng.integers(1, 30, size=600)) % 30
        chance = expit((truth[left] - truth[right]) / POINTS_PER_LOGIT + logit(0.56))
        log = Log(30, left, right, 2 * (rng.random(600) < chance))
        bias = left_bias(log, bradley_terry.ratings(log))
        held += bias.low < 0.56 < bias.high
    assert held >= 35


def test_left_bias_at_the_extremes():
    ratings = np.full(4, 1500.0)
    nothing = left_bias(Log.of(4, []), ratings)
    assert nothing.low < 0.01 and nothing.share == 0.5 and nothing.high > 0.99
    assert left_bias(Log.of(4, [(1, 2, 2), (2, 1, 2)] * 15), ratings).low > 0.8


@pytest.mark.parametrize("size", [30, 100])
def test_a_judge_who_tosses_a_coin_among_five_colleagues_is_flagged(size):
    checks = [panel(size, seed, aim="order") for seed in range(20)]
    flagged = np.array([[who in each.reasons for who in range(6)] for each in checks])
    assert flagged[:, 0].mean() >= 0.8
    assert flagged[:, 1:].mean() <= 0.02
    assert {each.reasons[0].kind for each in checks if 0 in each.reasons} >= {Kind.GUESSING}


def test_infit_is_squared_surprise_over_its_expectation():
    # The favourite should win ten times in eleven. Voter 0 sees it lose once in two.
    log, voter = Log.of(2, [(0, 1, 2), (0, 1, 0), (0, 1, 2)]), np.array([0, 0, 1])
    checks = check_voters(log, voter, np.zeros(3), np.array([1700.0, 1300]), np.full(3, -1))
    np.testing.assert_allclose(checks.infit, [(1 + 100) / 20, 1 / 10, np.nan])
