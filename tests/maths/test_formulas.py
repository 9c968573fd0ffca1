import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.maths import agreement, elo, formulas, replays
from ratings.maths.elo import Outcome
from ratings.maths.formulas import Fault, Formula
from ratings.maths.log import Log
from tests.shared_data import shared

quick = settings(derandomize=True, deadline=None, max_examples=50)
votes_on_five = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 4), st.sampled_from(Outcome)).filter(
        lambda vote: vote[0] != vote[1]
    ),
    max_size=60,
)


def replayed(formula, votes, k, size=5):
    replay = replays.Replay(formula, size, k)
    replay.play(votes)
    return replay


@pytest.mark.parametrize(
    ("gap", "by_elo", "by_film", "total"),
    [
        (0, 0.5, 1, 2),
        (-20, 0.5288, 2, 2.6667),
        (-40, 0.5573, None, None),
        (-100, 0.6401, -0.6667, -0.3810),
        (100, 0.3599, 0.2857, -0.3810),
    ],
)
def test_check_values(gap, by_elo, by_film, total):
    right, wrong = (
        formulas.step(formula, 1500, 1500 + gap, 0, 0, Outcome.LEFT)
        for formula in (Formula.ELO, Formula.FILM)
    )
    assert (right.left.expected, right.total) == pytest.approx((by_elo, 1), abs=5e-5)
    assert (wrong.left.expected, wrong.total) == pytest.approx((by_film, total), abs=5e-5)


@quick
@given(st.integers(-3000, 3000).filter(lambda gap: abs(gap) != 40))
def test_the_films_scores_never_add_up_to_one(gap):
    step = formulas.step(Formula.FILM, 0, gap, 0, 0, Outcome.TIE)
    assert step.total == pytest.approx(3200 / (1600 - gap**2))
    assert Fault.UNBALANCED in step.faults


@pytest.mark.parametrize(("gap", "score"), [(0, 0.9975), (3, 0.2857), (309, 0), (-1e9, 1)])
def test_the_caret_is_no_repair(gap, score):
    assert formulas.caret(0, gap) == pytest.approx(score, abs=5e-5)


def test_winning_twice_ranks_last():
    first, second = formulas.streak(Formula.FILM, 1500, 1500, Outcome.LEFT, 2, 32)
    assert (first.left.after, first.right.after) == (1500, 1468)
    assert (second.left.after, second.right.after) == pytest.approx((1372, 1450.22), abs=0.005)
    assert second.faults == [Fault.IMPOSSIBLE, Fault.WINNER_LOST, Fault.UNBALANCED]


def test_a_vote_that_divides_by_zero_is_counted_and_moves_nothing():
    replay = replayed(Formula.FILM, [(0, 1, Outcome.LEFT)] * 6, 40, size=2)
    assert replay.ratings == [1500, 1460]
    assert replay.faults[Fault.UNDEFINED] == 5
    assert [example.vote for example in replay.examples[Fault.UNDEFINED]] == [2, 3, 4]
    assert replay.forecasts == 0


def test_forecasts_leave_out_ties_and_votes_with_no_favourite():
    outcomes = [Outcome.LEFT, Outcome.LEFT, Outcome.TIE, Outcome.RIGHT]
    replay = replayed(Formula.ELO, [(0, 1, outcome) for outcome in outcomes], 32)
    assert (replay.forecasts_right, replay.forecasts) == (1, 2)


def test_the_films_favourite_is_the_underdog_beyond_the_pole():
    step = formulas.step(Formula.FILM, 1600, 1500, 0, 0, Outcome.LEFT)
    assert step.favourite is step.right


@quick
@given(votes_on_five, st.sampled_from([None, 4, 32]))
def test_an_elo_replay_is_the_sites_own_and_faultless(votes, k):
    table = elo.Table(5, k)
    table.play(votes)
    replay = replayed(Formula.ELO, votes, k)
    assert replay.ratings == table.elo
    assert not any(replay.faults.values())


@quick
@given(votes_on_five, st.integers(1, 80))
def test_stages_cover_the_log_once(votes, most):
    stages = list(replays.stages(Log.of(5, votes), most))
    assert [vote for stage in stages for vote in stage] == votes
    assert len(stages) <= most
    assert all(len(stage) for stage in stages)


def test_the_film_on_real_votes():
    numbers = {}
    with shared("llmfao.csv").open(encoding="utf-8") as file:
        votes = [
            (
                numbers.setdefault(row["left"], len(numbers)),
                numbers.setdefault(row["right"], len(numbers)),
                Outcome[row["winner"].upper()],
            )
            for row in csv.DictReader(file)
        ]
    right, wrong = (
        replayed(formula, votes, 32, len(numbers)).ratings
        for formula in (Formula.ELO, Formula.FILM)
    )
    assert (min(wrong), max(wrong)) == pytest.approx((3288.55, 39949.48), abs=0.005)
    assert agreement.kendall_tau(right, wrong) == pytest.approx(0.135, abs=0.0005)
