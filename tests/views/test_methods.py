import pytest
from django.contrib.auth.models import User

from ratings.maths.averages import Liquidity
from ratings.results import cache, leaderboard, standings
from ratings.results.methods import Method, Rankings
from tests.factories import add_votes, make_contest, run_jobs
from tests.views.test_lab import words

ADDRESS = "/manage/test/methods/"


def record(item, rival, wins, losses):
    return [(item, rival, "left")] * wins + [(item, rival, "right")] * losses


@pytest.fixture
def empty(owner):
    return make_contest(["Champion", "Brave", "Bully", "Weak", "Unseen"], owner=owner)


@pytest.fixture
def contest(empty):
    """Brave meets only the best and Bully mostly the worst, so their win rates mislead."""
    votes = record("Champion", "Brave", 18, 12) + record("Champion", "Bully", 11, 1)
    return add_votes(empty, votes + record("Bully", "Weak", 45, 5))


def test_only_the_owner_sees_it(empty, client):
    assert client.get(ADDRESS)["Location"].startswith("/login/")
    client.force_login(User.objects.create_user("other", is_staff=True))
    assert client.get(ADDRESS).status_code == 404


def test_no_votes(empty, owner_client):
    assert "nothing to compare until two items have votes" in words(owner_client.get(ADDRESS))


def test_one_tie(empty, owner_client):
    add_votes(empty, [("Brave", "Bully", "tie")])
    assert words(owner_client.get(ADDRESS)).count("No two items swap places.") == 6


def test_it_says_where_the_methods_disagree_and_why(contest, owner_client):
    text = words(owner_client.get(ADDRESS))
    assert "Bradley–Terry puts “Champion” first" in text
    assert (
        "Bully moves furthest, from place 3 to 1. It took 74% from 62 votes, which is worth less"
        in text
    )
    assert "from place 1 to 3. It has had 42 votes, against a median of 46." in text
    assert "Unseen" not in text


def test_the_scores_are_the_leaderboards(contest):
    now = standings.compute(contest)
    rows = Rankings(now, now.liquidity).rows(Method.BRADLEY_TERRY, slice(None))
    shown = leaderboard.page(contest, now, "bt", 0, 4)
    for ours, theirs in zip(rows, shown, strict=True):
        for method in set(Method) - {Method.WIN_RATE}:
            assert ours.under[method].score == pytest.approx(getattr(theirs, method), abs=1e-6)


def test_the_bump_reranks(contest):
    def order(liquidity):
        rankings = Rankings(standings.compute(contest), liquidity)
        return [row.item for row in rankings.rows(Method.LIQUIDITY, slice(None))]

    assert order(Liquidity(30, 32, 0)) == [1, 2, 3, 4]
    assert order(Liquidity(30, 32, 1)).index(3) < order(Liquidity(30, 32, 1)).index(2)


def test_the_controls_reach_the_page(contest, owner_client):
    text = words(owner_client.get(ADDRESS, {"floor": 0, "ceiling": 1, "adjustment": 0.75}))
    assert text.count("(+0.75)") == 4
    assert "“Ceiling” must be a whole number" in words(owner_client.get(ADDRESS, {"ceiling": 0}))


@pytest.mark.parametrize("method", Method)
def test_any_method_can_order_the_table(contest, owner_client, method):
    assert owner_client.get(ADDRESS, {"by": method}).text.count('aria-sort="ascending"') == 1


def test_a_large_contest_fills_in_whole(contest, owner_client, monkeypatch):
    monkeypatch.setattr(cache, "_SMALL_VOTES", 0)
    assert "will fill in by itself" in words(owner_client.get(ADDRESS))
    run_jobs()
    filled = owner_client.get(ADDRESS, headers={"HX-Request": "true"})
    assert "Champion" in words(filled)
    assert "hx-swap-oob" not in filled.text
