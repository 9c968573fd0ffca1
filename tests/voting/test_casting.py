"""Voting through the real route, as the page does it."""

import re
from datetime import timedelta
from itertools import combinations

import pytest
from django.db import IntegrityError
from django.test import Client
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.editing import contests, items
from ratings.imports.item_import import import_items
from ratings.models import Choice, Contest, State, Status, Vote
from ratings.voting.replay import verify
from tests.factories import add_votes, make_contest, ratings, reloaded
from tests.voters import HTMX, Visitor, ballots_in, result_of

pytestmark = pytest.mark.django_db


def visit(contest, **options):
    return Visitor(Client(**options), contest.url)


@pytest.mark.parametrize(
    ("choice", "left", "right", "message"),
    [
        ("left", 1580, 1420, "+80"),
        ("right", 1420, 1580, "+80"),
        ("tie", 1500, 1500, ">0.0<"),
    ],
)
def test_a_first_vote_moves_both_ratings_and_says_so(choice, left, right, message):
    contest = make_contest()
    voter = visit(contest)
    reply = voter.vote(choice)
    assert ratings(contest) == {voter.last.left: left, voter.last.right: right}
    assert message in reply.text
    assert "You have cast 1 vote<" in reply.text
    assert len(ballots_in(reply.text)) == 1


def test_a_skip_changes_no_rating_and_spends_its_pair():
    contest = make_contest(2)
    voter = visit(contest)
    assert "You have seen every pair" in voter.vote("skip").text
    assert ratings(contest) == {}
    assert reloaded(contest).counters.votes == 0


@pytest.mark.parametrize("aim", ["winners", "order", "random"])
def test_a_voter_meets_every_pair_exactly_once(aim):
    voter, seen = visit(make_contest(9, aim=aim)), []
    while voter.pending_ballots:
        seen.append(voter.pending_ballots[0].pair)
        voter.vote()
    titles = [f"Item {n}" for n in range(1, 10)]
    assert sorted(map(sorted, seen)) == sorted(map(sorted, combinations(titles, 2)))


def test_a_client_that_only_follows_the_replies_also_reaches_every_pair():
    voter = visit(make_contest(5))
    ballots, answered = voter.pending_ballots, 0
    while ballots:
        ballots = ballots_in(voter.send(ballots[0], "left").text)
        answered += 1
    assert answered == Vote.objects.count() == 10


def test_new_items_give_a_finished_voter_more_to_judge(tmp_path):
    contest = make_contest(2)
    voter = visit(contest)
    voter.vote()
    (tmp_path / "more.txt").write_text("Late")
    import_items(contest, [tmp_path / "more.txt"])
    voter.reload()
    assert [("Late" in ballot.pair) for ballot in voter.pending_ballots] == [True, True]


@pytest.mark.parametrize(
    ("choose", "message"),
    [
        ("Item 1", "72% of the crowd"),
        ("Item 2", "28% of the crowd"),
        ("tie", "split (72 to 28|28 to 72)"),
    ],
)
def test_the_crowds_share_is_elos_expectation_before_the_vote(choose, message):
    voter = visit(add_votes(make_contest(2), [("Item 1", "Item 2", "left")]))
    reply = voter.vote("tie") if choose == "tie" else voter.prefer(choose.__eq__)
    assert re.search(message, reply.text)
    assert all(f'href="/c/test/items/{number}/"' in reply.text for number in (1, 2))


@pytest.mark.parametrize("results", ["on_closing", "staff"])
def test_hidden_results_reveal_nothing_of_the_pair_just_judged(results):
    reply = visit(make_contest(0, pictures=2, results=results)).vote().text
    assert not re.search(r"/items/|secret|1580|crowd", reply)


def test_first_visits_to_two_contests_at_once_both_count():
    first, second = visit(make_contest(slug="one")), visit(make_contest(slug="two"))
    # One browser keeps only the later of two cookies with one name and path.
    first.client.cookies["voter"] = second.client.cookies["voter"].value
    assert result_of(first.vote()) == result_of(second.vote()) == "SAVED"


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_items_are_explained(count):
    voter = visit(make_contest(count))
    assert "needs two items" in voter.reload().text
    assert voter.pending_ballots == []


def test_a_reload_returns_the_ballots_already_held():
    voter = visit(make_contest(30))
    before = [(b.fields["ballot"], b.left, b.right) for b in voter.pending_ballots]
    voter.reload()
    assert [(b.fields["ballot"], b.left, b.right) for b in voter.pending_ballots] == before
    assert len(before) == 3


def test_a_retry_gets_a_normal_reply_and_changes_nothing():
    contest = make_contest()
    voter = visit(contest)
    voter.vote("left")
    after = ratings(contest)
    again, otherwise = voter.send(voter.last, "left"), voter.send(voter.last, "right")
    assert (again.status_code, result_of(again)) == (200, "SAVED_BEFORE")
    assert (otherwise.status_code, result_of(otherwise)) == (200, "ANSWERED_OTHERWISE")
    assert len(ballots_in(again.text)) == 3
    assert (ratings(contest), Vote.objects.count()) == (after, 1)


def test_the_database_itself_refuses_a_ballot_twice():
    visit(make_contest()).vote()
    twin = Vote.objects.get()
    twin.pk = None
    with pytest.raises(IntegrityError):
        twin.save()


def test_a_ballot_is_bound_to_its_voter_and_its_contest():
    contest, other = make_contest(), make_contest(slug="other")
    one, another = visit(contest), visit(contest)
    assert another.send(one.pending_ballots[0], "left").status_code == 400
    elsewhere = Visitor(one.client, other.url)
    elsewhere.pending_ballots[0].fields["ballot"] = one.pending_ballots[0].fields["ballot"]
    assert elsewhere.vote().status_code == 400
    assert not Vote.objects.exists()


@settings(max_examples=150)
@given(data=st.data())
def test_no_altered_ballot_counts_or_breaks_the_server(data):
    contest = make_contest(slug=f"c{Contest.objects.count()}")
    voter = visit(contest)
    ballot = voter.pending_ballots[0]
    token = ballot.fields["ballot"]
    text = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
    cut = data.draw(st.integers(0, len(token)))
    altered = (
        token[:cut] + data.draw(text | st.sampled_from(["9" * 5000, "٣", "\0"])) + token[cut + 1 :]
    )
    choice = data.draw(st.sampled_from(Choice.labels) | text)
    action = data.draw(st.sampled_from(["vote/", "undo/", "embed/vote/"]))
    reply = voter.client.post(
        contest.url + action,
        {"ballot": altered, "choice": choice, "voter": data.draw(text)},
        headers=data.draw(st.sampled_from([HTMX, {}])),
    )
    assert reply.status_code < 500
    is_real = altered == token and choice in Choice.labels and action == "vote/"
    assert contest.votes.count() == is_real


def test_a_vote_needs_the_csrf_token_and_the_cookie():
    voter = visit(make_contest(), enforce_csrf_checks=True)
    ballot = voter.pending_ballots[0]
    bare = {"ballot": ballot.fields["ballot"], "choice": "left"}
    assert voter.client.post(ballot.action, bare).status_code == 403
    assert voter.send(ballot, "left").status_code == 200
    assert voter.send(voter.pending_ballots[-1], "left").status_code == 200
    del voter.client.cookies["voter"], voter.client.cookies["first_key"]
    assert voter.vote().status_code == 400
    assert Vote.objects.count() == 2


def test_a_ballot_whose_item_has_retired_is_withdrawn():
    contest = make_contest(6)
    voter = visit(contest)
    gone = voter.pending_ballots[0].left
    items.set_status(contest.items.get(title=gone), Status.RETIRED)
    assert result_of(voter.vote()) == "WITHDRAWN"
    assert not Vote.objects.exists()
    while voter.pending_ballots:
        assert gone not in voter.pending_ballots[0].pair
        voter.vote()
    assert Vote.objects.count() == 10


@pytest.mark.parametrize("how", ["by hand", "by the clock"])
def test_a_closed_contest_takes_no_vote_on_an_earlier_ballot(how):
    contest = make_contest(closes_at=timezone.now() + timedelta(minutes=1))
    voter = visit(contest)
    assert voter.vote().status_code == 200
    if how == "by hand":
        contests.set_state(contest, State.CLOSED)
    else:
        contests.update(contest, {"closes_at": timezone.now() - timedelta(seconds=1)})
    late = voter.pending_ballots[0]
    assert result_of(voter.undo()) == "TOO_LATE"
    assert voter.send(late, "left").status_code == 409
    assert result_of(voter.send(voter.last, "left")) == "SAVED_BEFORE"
    assert verify(contest).replayed_votes == 1


def test_a_quota_shows_progress_and_a_finish():
    voter = visit(make_contest(10, quota=4, results="on_closing"))
    voter.vote("skip")
    replies = [voter.vote().text for _ in range(4)]
    assert "1 of 4 votes" in replies[0]
    assert "That is all 4 votes" in replies[-1]
    assert voter.pending_ballots == []
    voter.undo()
    assert [ballot.pair for ballot in voter.pending_ballots] == [voter.last.pair]


def test_a_lowered_quota_stops_ballots_already_dealt():
    contest = make_contest(10)
    voter = visit(contest)
    voter.vote()
    contests.update(contest, {"quota": 1})
    assert result_of(voter.vote()) == "WITHDRAWN"
    assert Vote.objects.count() == 1


def test_ballots_are_blind():
    contest = make_contest(0, pictures=4, results="on_closing")
    contest.items.update(author="Zelda Author", link="https://example.org/zelda")
    voter = visit(contest)
    text = voter.reload().text + voter.vote().text
    assert not re.search(r"secret|zelda|points|\b1580\b", text, re.IGNORECASE)
    contests.update(contest, {"captions": True})
    captioned = voter.reload().text
    assert "secret name" in captioned
    assert "Zelda Author" not in captioned


def test_titles_stay_text():
    titles = ["<script>alert(1)</script>", '"><img src=x> {{ 7*7 }}']
    voter = visit(make_contest(titles))
    assert voter.pending_ballots[0].pair == set(titles)
    voter.vote()
    for path in ("", "leaderboard/", "items/1/", "items/2/", "live/"):
        assert not re.search("<script>alert|<img src=x", voter.client.get(f"/c/test/{path}").text)


def test_sides_are_random_and_random_ballots_are_recorded():
    contest = make_contest(30)
    voter = visit(contest)
    for _ in range(300):
        voter.prefer(lambda title: int(title.split()[1]))
    assert 100 < contest.votes.filter(choice=Choice.LEFT).count() < 200
    assert 5 < contest.votes.filter(random=True).count() < 200


def test_voting_works_without_htmx():
    voter = visit(make_contest())
    ballot = voter.pending_ballots[0]
    page = voter.client.post(ballot.action, ballot.fields | {"choice": "left"}, follow=True)
    assert page.redirect_chain[0][1] == 303
    assert all(part in page.text for part in ("Too new", "+80", f"<bdi>{ballot.left}"))
    assert "Pwned" not in voter.client.get("/c/test/?message=Pwned").text


def test_a_contest_larger_than_the_pool_deals_from_all_of_it():
    voter, seen = visit(make_contest(1000)), set()
    for _ in range(400):
        seen |= voter.pending_ballots[0].pair
        voter.vote()
    numbers = [int(title.split()[1]) for title in seen]
    assert len(numbers) > 400
    assert {number // 100 for number in numbers} >= set(range(10))
