"""Clearing test votes and bringing them back, through the Voters page."""

import sqlite3
from itertools import count

import pytest
from django.db import connection
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.editing import invitations
from ratings.models import Voter
from ratings.models.database import insert_rows
from ratings.results import cache
from ratings.results.standings import STANDINGS
from ratings.voting import clearing, corrections
from ratings.voting.replay import verify
from tests.factories import add_votes, make_contest, ratings, reloaded, run_jobs
from tests.forms import form_with
from tests.voters import Visitor

_slugs = count()


@pytest.fixture
def contest(owner):
    return make_contest(20, owner=owner)


@pytest.fixture
def press(owner_client):
    return lambda button: form_with(owner_client, "/manage/test/voters/", button).send().text


def guest_of(contest, name="Guest 1"):
    invitations.invite(contest, [name])
    return Visitor(Client(), invitations.current(contest).get(name=name).link(contest.url))


def cast(voter, votes):
    """So many, or as many as the voter may."""
    voter.reload()
    for turn in range(votes):
        if voter.pending_ballots:
            voter.vote(["left", "right"][turn % 2])


def counted(contest):
    check = verify(contest)
    assert check.passed
    return check.replayed_votes


def test_each_clearing_comes_back_by_itself(contest, press):
    cast(Visitor(Client(), contest.url), 50)
    assert "Set aside 50 votes of 1 voter. The ratings now rest on 0 votes." in press("Clear")
    cast(Visitor(Client(), contest.url), 30)
    real = ratings(contest)
    press("Clear")
    assert "Brought back 30 votes of 1 voter." in press("Bring back")
    assert (counted(contest), ratings(contest)) == (30, real)
    press("Bring back")
    assert counted(contest) == 80


@pytest.mark.parametrize("invited", [False, True])
def test_a_quota_holds_through_a_round_trip(owner, press, invited):
    contest = make_contest(20, owner=owner, quota=5)
    voter = guest_of(contest) if invited else Visitor(Client(), contest.url)
    cast(voter, 9)
    press("Clear")
    assert "0 of 5 votes" in voter.reload().text
    cast(voter, 9)
    press("Bring back")
    cast(voter, 9)
    assert counted(contest) == 5


def test_a_click_in_between_costs_nothing_and_is_told_of(contest, press):
    invitee, newcomer = guest_of(contest), Visitor(Client(), contest.url)
    cast(invitee, 40)
    press("Clear")
    cast(invitee, 1)
    cast(newcomer, 2)
    outcome = press("Bring back")
    assert "Brought back 40 votes of 1 voter." in outcome
    assert "cast meanwhile is set aside: 1 vote of 1 voter." in outcome
    assert (counted(contest), "You have cast 40 votes" in invitee.reload().text) == (42, True)
    press("Bring back")
    assert counted(contest) == 3


def test_imported_votes_stay_and_nothing_to_clear_is_said(contest, press):
    add_votes(contest, [("Item 1", "Item 2", "tie")])
    assert "That page showed no votes to clear." in press("Clear")
    assert (counted(contest), contest.clearings.count()) == (1, 0)


def test_a_stale_button_brings_nothing_else_back(contest, owner_client, press):
    for votes in (2, 3):
        cast(Visitor(Client(), contest.url), votes)
        press("Clear")
    stale = form_with(owner_client, "/manage/test/voters/", "Bring back")
    press("Bring back")
    assert "brought back already" in stale.send().text
    assert counted(contest) == 3


def test_exclusions_and_new_links_made_meanwhile_hold(contest, press):
    cheat = Visitor(Client(), contest.url)
    cast(cheat, 4)
    cast(guest_of(contest), 3)
    press("Clear")
    cast(cheat, 1)
    corrections.set_excluded(contest, [contest.voters.latest("pk").pk], True)
    invitations.revoke(old := invitations.current(contest).get())
    invitations.renew(invitations.current(contest).get())
    assert "Brought back 7 votes of 2 voters (4 votes excluded)" in press("Bring back")
    assert counted(contest) == 3
    assert Client().get(old.link(contest.url)).status_code == 403
    assert "You have cast 3 votes" in guest_of(contest).reload().text


def test_someone_counted_again_meanwhile_comes_back_counted(contest, press):
    cast(guest_of(contest), 3)
    corrections.set_excluded(contest, [contest.voters.get().pk], True)
    press("Clear")
    press("Count the 1 excluded")
    press("Bring back")
    assert counted(contest) == 3


def test_a_stale_clear_button_spares_later_voters(contest, owner_client):
    cast(Visitor(Client(), contest.url), 2)
    stale = form_with(owner_client, "/manage/test/voters/", "Clear")
    cast(Visitor(Client(), contest.url), 6)
    assert "Set aside 2 votes of 1 voter. The ratings now rest on 6 votes." in stale.send().text


def test_a_link_is_revoked_from_a_page_older_than_a_clearing(contest, owner_client, press):
    cast(guest_of(contest), 1)
    stale = form_with(owner_client, "/manage/test/share/", "Revoke")
    press("Clear")
    stale.send()
    assert invitations.current(contest).get().revoked


def test_a_cleared_vote_that_is_sent_again_stays_cleared(contest, press):
    voter = Visitor(Client(), contest.url)
    voter.vote()
    press("Clear")
    assert (voter.send(voter.last, "left").status_code, counted(contest)) == (400, 0)
    cast(voter, 4)
    assert counted(contest) == 4


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([*"vvvxcb"])), max_size=14))
def test_a_round_trip_changes_nothing_whatever_came_before(db, steps):
    contest = make_contest(5, slug=f"mix-{next(_slugs)}", quota=3)
    people = [guest_of(contest, f"Guest {n}") for n in (1, 2)]
    people += [Visitor(Client(), contest.url) for _ in range(2)]

    def clear():
        clearing.clear(contest, 10**9)

    for who, action in steps:
        if action == "v":
            cast(people[who], 2)
        elif action == "x":
            present = contest.voters.filter(clearing=None).order_by("pk")[who:][:1]
            corrections.set_excluded(contest, [voter.pk for voter in present], True)
        elif action == "c":
            clear()
        elif chosen := contest.clearings.order_by("pk")[who % 2 :].first():
            clearing.bring_back(contest, chosen.pk)
        assert counted(contest) <= 3 * len(people)

    def state():
        rows = [model.order_by("pk").values() for model in (contest.voters, contest.clearings)]
        return ratings(contest), reloaded(contest).counters.onlookers, *map(list, rows)

    before, earlier = state(), list(contest.clearings.values_list("pk", flat=True))
    clear()
    for made in contest.clearings.exclude(pk__in=earlier):
        clearing.bring_back(contest, made.pk)
    assert state() == before


def test_more_voters_than_a_statement_has_variables(contest):
    if connection.vendor == "sqlite":
        # As in a stock build. Debian's allows 250,000.
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    shared = {"contest": contest.pk}
    insert_rows(Voter, ["key"], [(str(n),) for n in range(33_000)], shared)
    cast(Visitor(Client(), contest.url), 2)
    corrections.set_excluded(contest, list(contest.voters.values_list("pk", flat=True)), True)
    assert counted(contest) == 0
    assert clearing.clear(contest, 10**9) == clearing.Contents(voters=1, votes=2, excluded_votes=2)
    assert (contest.voters.count(), contest.clearings.get().onlookers) == (1, 33_000)


def test_a_contest_with_many_void_votes_is_not_small(contest, monkeypatch):
    monkeypatch.setattr(cache, "_SMALL_VOTES", 5)
    assert cache.is_small(reloaded(contest).counters)
    cast(Visitor(Client(), contest.url), 11)
    clearing.clear(contest, 10**9)
    assert STANDINGS.get(reloaded(contest)) is None
    run_jobs()
    assert STANDINGS.get(reloaded(contest)).votes == 0
