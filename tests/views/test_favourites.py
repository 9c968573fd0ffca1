"""A voter's own page, and the link that shares it."""

import re

import numpy as np
import pytest
from django.test import Client

from ratings.maths import bradley_terry, simulated, taste
from ratings.maths.log import Log
from ratings.models import Vote
from tests.factories import add_votes, make_contest
from tests.voters import Visitor

pytestmark = pytest.mark.django_db

NAMES = [f"Item {n}" for n in range(1, 6)]


def judged(contest, key):
    voter = Visitor(Client(), contest.url)
    while voter.pending_ballots:
        voter.prefer(key)
    return voter


def titles_on(page):
    return re.findall(r'<b dir="auto">(.*?)</b>', page.text)


def shared_link(page):
    return re.search(r'readonly value="http://[^/]+(.*?)"', page.text)[1]


@pytest.mark.parametrize(("sign", "agreed"), [(1, 10), (-1, 0)])
def test_favourites_are_the_voters_own_order_beside_the_crowds(sign, agreed):
    crowd = [(b, a, "left") for at, a in enumerate(NAMES) for b in NAMES[at + 1 :]] * 5
    voter = judged(add_votes(make_contest(5), crowd), lambda title: sign * int(title[-1]))
    page = voter.client.get("/c/test/mine/")
    assert titles_on(page) == NAMES[::-sign][:4]
    assert f"in {agreed} of 10 picks" in page.text


def test_a_lone_voter_is_not_told_that_the_crowd_agrees():
    page = judged(make_contest(5), str).client.get("/c/test/mine/")
    assert "It takes a few more votes" in page.text


def test_a_voter_who_tosses_a_coin_agrees_about_half_the_time_even_in_a_small_crowd():
    rng, agreed, compared, flattered = np.random.default_rng(1), 0, 0, 0
    for seed in range(40):
        crowd = simulated.contest(30, 150, 150, seed=seed).log
        pairs = [rng.choice(30, 2, replace=False) for _ in range(40)]
        own = Log.of(30, [(left, right, 2 * rng.integers(2)) for left, right in pairs])
        both = Log.of(30, [*crowd, *own])
        fit, votes = bradley_terry.fit(both), np.sum(both.tallies(), axis=0)
        counts = taste.agreement(own, taste.ratings_without(own, fit.rating, fit.error, votes))
        agreed, compared = agreed + counts[0], compared + counts[1]
        flattered += taste.agreement(own, fit.rating)[0]
    assert agreed / compared == pytest.approx(0.5, abs=0.04)
    assert flattered / compared > 0.57


def test_the_shared_link_shows_the_same_and_gives_no_way_to_vote_as_its_owner():
    contest = make_contest(5)
    voter = judged(contest, str)
    mine, friend = voter.client.get("/c/test/mine/"), Client()
    link = shared_link(mine)
    seen = friend.get(link)
    assert titles_on(seen) == titles_on(mine)
    assert voter.client.cookies["voter"].value not in link + seen.text
    assert not friend.cookies
    Visitor(friend, contest.url).vote()
    assert len(set(Vote.objects.values_list("voter"))) == 2
    assert friend.get(link.replace("/picks/", "/picks/1")).status_code == 404
    make_contest(slug="other")
    assert friend.get(link.replace("/test/", "/other/")).status_code == 404


def test_with_hidden_results_the_page_does_not_depend_on_other_votes_or_name_files():
    contest = make_contest(0, pictures=4, results="on_closing")
    voter = judged(contest, str)
    before = voter.client.get("/c/test/mine/").text
    judged(contest, lambda address: [-ord(letter) for letter in address])
    assert voter.client.get("/c/test/mine/").text == before
    assert (before.count("/pictures/800/") > 2, "secret" in before, "/items/" in before) == (
        True,
        False,
        False,
    )


def test_someone_who_has_not_voted_is_told_how_to_begin(client):
    make_contest()
    assert "Start voting" in client.get("/c/test/mine/").text
