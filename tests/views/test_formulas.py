import pickle

import numpy as np
import pytest
from django.contrib.auth.models import User

from ratings.editing import items
from ratings.maths import simulated
from ratings.maths.formulas import Formula
from ratings.models import Status
from ratings.results import cache, formulas
from tests.factories import add_log, add_votes, make_contest, ratings, reloaded, run_jobs
from tests.shared_data import shared
from tests.views.test_lab import words

ADDRESS = "/manage/test/formulas/"
TWO_WINS = [("Ash", "Birch", "left")] * 2


@pytest.fixture
def contest(owner):
    return make_contest(["Ash", "Birch", "Cedar"], owner=owner)


def test_only_the_owner_sees_it(contest, client):
    assert client.get(ADDRESS)["Location"].startswith("/login/")
    client.force_login(User.objects.create_user("member"))
    assert client.get(ADDRESS).status_code == 403
    client.force_login(User.objects.create_user("other", is_staff=True))
    assert client.get(ADDRESS).status_code == 404


def test_with_no_votes_it_still_shows_the_formulas(contest, owner_client):
    response = owner_client.get(ADDRESS)
    assert "There is nothing to replay yet" in words(response)
    assert response.text.count("<math") == 3
    assert "Pole at −40" in response.text


def test_two_wins_rank_last_and_the_real_ratings_stand(contest, owner_client):
    add_votes(contest, TWO_WINS, fixed_k=32)
    before = ratings(contest)
    text = words(owner_client.get(ADDRESS))
    assert "changes the rank of 2 of 2 items, and puts “Birch” first in place of “Ash”." in text
    assert "Ra = 1,500.00 + 32 × (1 − 5.0000) = 1,372.00, down after a win" in text
    assert "Cost the winner points 0 1 0" in text
    assert "Cedar" not in text
    assert ratings(contest) == before


def test_a_division_by_zero_is_counted_and_worked_through(contest, owner_client):
    add_votes(contest, TWO_WINS, fixed_k=40)
    text = words(owner_client.get(ADDRESS))
    assert "Divided by zero 0 1 0" in text
    assert "Ea = 1 / (1 + 10 × (1,460.00 − 1,500.00) / 400) = 1 / 0" in text


def test_one_tie_has_no_order_to_compare(contest, owner_client):
    add_votes(contest, [("Ash", "Birch", "tie")])
    text = words(owner_client.get(ADDRESS))
    assert "On this one vote" in text
    assert "τ = –" in text


def test_items_that_left_are_replayed_but_not_ranked_or_named(contest, owner_client):
    add_votes(contest, TWO_WINS, fixed_k=32)
    items.set_status(contest.items.get(title="Birch"), Status.DELETED)
    text = words(owner_client.get(ADDRESS))
    assert "Birch" not in text
    assert "Deleted item 2" in text
    assert "1,372" in text


def test_the_elo_replay_is_the_stored_ratings(contest):
    contest = add_votes(contest, [*TWO_WINS, ("Cedar", "Ash", "tie"), ("Birch", "Cedar", "right")])
    places = formulas.compute(contest).under[Formula.ELO].places
    assert [place.rating for place in places] == sorted(ratings(contest).values(), reverse=True)


def test_real_votes(owner, owner_client):
    add_log(make_contest(0, owner=owner), shared("llmfao.csv").read_text("utf-8"), fixed_k=32)
    text = words(owner_client.get(ADDRESS))
    assert "τ = 0.14" in text
    assert "39,949" in text
    assert "3,289" in words(owner_client.get(ADDRESS, {"page": 3}))


def test_a_large_contest_is_replayed_by_the_worker(contest, owner_client, monkeypatch):
    add_votes(contest, TWO_WINS)
    monkeypatch.setattr(cache, "_SMALL_VOTES", 0)
    assert "will fill in by itself" in words(owner_client.get(ADDRESS))
    run_jobs()
    assert "On these 2 votes" in words(owner_client.get(ADDRESS, headers={"HX-Request": "true"}))
    add_votes(reloaded(contest), [("Cedar", "Ash", "left")])
    assert "reach to vote 2 of 3" in words(owner_client.get(ADDRESS))


def test_the_reports_size_does_not_grow_with_the_contest():
    small, large = (
        formulas.compare(simulated.contest(items, 200, 4 * items, 1).log, np.arange(items), None)
        for items in (600, 4000)
    )
    assert len(large.under[Formula.FILM].places) == formulas.PLACES_KEPT
    assert len(pickle.dumps(large)) < 1.1 * len(pickle.dumps(small))
