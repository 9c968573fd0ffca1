"""The vote log is the truth, whatever happens to it."""

import time
from itertools import count

import pytest
from django.db.models import F
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.jobs.lease import LeaseLost, acquire
from ratings.models import ContestCounters, MatchHistory, Rating
from ratings.results import history
from ratings.voting import corrections, staging
from ratings.voting.counting import void_voters
from ratings.voting.replay import recompute, verify
from tests.factories import add_votes, make_contest, ratings
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db

_slugs = count()
_SCORES = {"left": 1, "tie": 0.5, "right": 0}
_ACTIONS = [*_SCORES, *_SCORES, "skip", "undo", "undo", "exclude", "import"]


def textbook(votes, fixed_k):
    """A second implementation, from the formula as published."""
    elo, played = {}, {}
    for left, right, score in votes:
        a, b = elo.get(left, 1500), elo.get(right, 1500)
        for item, own, other, got in ((left, a, b, score), (right, b, a, 1 - score)):
            k = fixed_k or max(4, 1280 / (8 + played.get(item, 0)))
            elo[item] = own + k * (got - 1 / (1 + 10 ** ((other - own) / 400)))
            played[item] = played.get(item, 0) + 1
    return elo


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from(_ACTIONS)), min_size=10, max_size=40),
    st.sampled_from([None, 32.0]),
)
def test_stored_ratings_equal_a_replay_after_any_mix(steps, fixed_k):
    contest = make_contest(5, slug=f"mix-{next(_slugs)}")
    corrections.set_k(contest, fixed_k)
    voters = [Visitor(Client(), contest.url) for _ in range(3)]
    for voter in voters:
        voter.vote("skip")
    ids = list(contest.voters.order_by("pk").values_list("pk", flat=True))
    log, excluded = {}, set()
    for step, (who, action) in enumerate(steps):
        voter = voters[who]
        if action == "exclude":
            excluded ^= {who}
            corrections.set_excluded(contest, [ids[who]], who in excluded)
        elif action == "import":
            add_votes(contest, [(f"New {step}", "Item 1", "left")])
            log[step] = (None, f"New {step}", "Item 1", 1)
        elif action == "undo":
            if hasattr(voter, "last") and result_of(voter.undo()) == "UNDONE":
                log.pop(voter.last.fields["ballot"], None)
        elif voter.pending_ballots:
            voter.vote(action)
            if action != "skip":
                ballot = voter.last
                log[ballot.fields["ballot"]] = (who, ballot.left, ballot.right, _SCORES[action])

    counted = [vote for who, *vote in log.values() if who not in excluded]
    expected = textbook(counted, fixed_k)
    assert ratings(contest) == pytest.approx(expected, abs=1e-9)
    assert verify(contest).passed
    own = [n + 1 for n, vote in enumerate(counted) if "Item 1" in vote]
    path = [1500] + [textbook(counted[:n], fixed_k)["Item 1"] for n in own]
    assert [elo for _, elo in history.rating_history(contest, 1).path] == pytest.approx(
        path, abs=1e-3
    )


@pytest.mark.parametrize("column", ["elo", "wins", "losses", "ties"])
def test_verify_finds_a_stored_value_that_differs(column):
    contest = add_votes(
        make_contest(3), [("Item 1", "Item 2", "left"), ("Item 2", "Item 3", "tie")]
    )
    Rating.objects.filter(competitor=2).update(**{column: F(column) + 1})
    assert [each.number for each in verify(contest).differences] == [2]


def test_votes_cast_during_a_recompute_are_kept():
    contest = make_contest(12)
    honest, cheat = Visitor(Client(), contest.url), Visitor(Client(), contest.url)
    honest.vote()
    cheat.vote()
    interruptions = []

    def vote_meanwhile(doing, done, total):
        interruptions.append(doing)
        for _ in range(5):
            honest.vote()
            cheat.vote()

    corrections.set_excluded(contest, [contest.voters.latest("pk").pk], True, vote_meanwhile)
    check = verify(contest)
    assert interruptions
    assert (check.passed, check.replayed_votes) == (True, 1 + 5 * len(interruptions))


def test_a_recompute_that_fails_leaves_the_old_state_and_nothing_else():
    contest = add_votes(make_contest(2), [("Item 1", "Item 2", "left")])

    def fail(counters):
        raise OSError

    with pytest.raises(OSError), staging.staged_change(contest) as change:
        recompute(change, fixed_k=32, void=void_voters(), publish=fail)
    assert ratings(contest) == {"Item 1": 1580, "Item 2": 1420}
    assert verify(contest).passed
    assert Rating.objects.count() == MatchHistory.objects.count() == 2
    corrections.set_k(contest, 32)
    assert ratings(contest) == {"Item 1": 1516, "Item 2": 1484}
    assert Rating.objects.count() == MatchHistory.objects.count() == 2


def test_a_lease_that_has_lapsed_and_been_taken_cannot_write():
    contest = make_contest()
    with staging.staged_change(contest) as slow:
        ContestCounters.objects.update(lease_renewed_at=0)
        corrections.set_k(contest, 32)
        with pytest.raises(LeaseLost), slow.step():
            pass


def test_a_step_that_outlasts_a_lease_still_holds_it(monkeypatch):
    with staging.staged_change(make_contest()) as change:
        with change.step():
            later = time.time() + 3600
            monkeypatch.setattr(time, "time", lambda: later)
        assert acquire(ContestCounters.objects.get()) is None
