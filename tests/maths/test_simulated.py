import numpy as np
import pytest
from scipy import stats

from ratings.maths import elo, herding, simulated
from ratings.maths.formulas import Formula


def test_the_field_follows_its_laws():
    field = simulated.field(1, size=5000)
    assert stats.kstest(field.votes, stats.lomax(500, scale=1e6).cdf).pvalue > 0.001
    assert stats.kstest(field.average, stats.uniform(0.5, 4.5).cdf).pvalue > 0.001
    assert len(simulated.field(1).votes) == 100


def test_votes_are_drawn_by_elos_formula_on_even_pairs():
    contest = simulated.contest(3, 200, 30_000, 1)
    log = contest.log
    assert not (log.left == log.right).any()
    for left, right in (0, 1), (1, 2), (2, 0), (1, 0):
        outcomes = log.outcome[(log.left == left) & (log.right == right)]
        assert len(outcomes) == pytest.approx(5000, rel=0.05)
        chance = elo.expected(contest.truth[left], contest.truth[right])
        assert outcomes.mean() / 2 == pytest.approx(chance, abs=0.025)


def test_more_votes_extend_the_same_contest():
    short, long = (simulated.contest(10, 200, votes, 3) for votes in (50, 200))
    assert list(long.log[:50]) == list(short.log)


def test_elo_recovers_more_of_the_truth():
    contests = [simulated.contest(40, 200, 2000, seed) for seed in range(4)]
    right, film, caret = (
        np.mean([simulated.recovery(each, formula, 32).pairs_right[-1] for each in contests])
        for formula in Formula
    )
    assert right > 0.88
    assert max(film, caret) < 0.82


def test_with_no_followers_a_contest_is_plain_elo():
    contest = simulated.contest(10, 200, 300, 1)
    plain = simulated.recovery(contest, Formula.ELO, None)
    assert herding.follow_the_leader(contest, 0, 1).ratings == plain.ratings
