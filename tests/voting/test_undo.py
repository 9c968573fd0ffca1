import pytest
from django.db.models import F
from django.test import Client

from ratings.editing import contests, items
from ratings.models import Vote, Voter
from ratings.voting import corrections, undoing
from ratings.voting.replay import verify
from tests.factories import make_contest, ratings
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def contest():
    return make_contest(2)


@pytest.fixture
def voter(contest):
    return Visitor(Client(), contest.url)


def test_undo_restores_the_ratings_and_offers_the_pair_on_a_fresh_ballot(contest, voter):
    contests.update(contest, {"results": "on_closing"})
    voter.vote("left")
    reply = voter.undo()
    assert (result_of(reply), ratings(contest)) == ("UNDONE", {})
    assert "You have cast 0 votes" in reply.text
    (again,) = voter.pending_ballots
    assert again.pair == voter.last.pair
    assert again.fields["ballot"] != voter.last.fields["ballot"]
    assert result_of(voter.send(voter.last, "left")) == "WITHDRAWN"
    voter.vote("right")
    assert ratings(contest) == {again.left: 1420, again.right: 1580}
    assert list(Vote.objects.order_by("pk").values_list("undone", flat=True)) == [True, False]


def test_a_pair_whose_ratings_were_shown_can_be_undone_but_never_voted_on_again():
    contest = make_contest(4, slug="four")
    voter = Visitor(Client(), contest.url)
    assert "1580" in voter.vote().text
    revealed = voter.last
    for _ in range(2):
        assert "will not come back" in voter.undo().text
    assert (ratings(contest), result_of(voter.send(revealed, "right"))) == ({}, "WITHDRAWN")
    voter.reload()
    while voter.pending_ballots:
        assert voter.pending_ballots[0].pair != revealed.pair
        voter.vote()
    assert verify(contest).replayed_votes == 5


def test_a_skip_reveals_nothing_so_its_pair_comes_back(voter):
    assert "/items/" not in voter.vote("skip").text
    assert "Here is that pair again" in voter.undo().text
    assert voter.pending_ballots[0].pair == voter.last.pair


def test_undo_does_not_promise_a_pair_whose_item_has_gone():
    contest = make_contest(5, slug="five", results="staff")
    voter = Visitor(Client(), contest.url)
    voter.vote()
    items.set_status(contest.items.get(title=voter.last.left), "deleted")
    assert "will not come back" in voter.undo().text


def test_undo_after_closing_says_that_the_vote_stands(contest, voter):
    voter.vote()
    contests.set_state(contest, "closed")
    reply = voter.undo().text
    assert ("that answer stands" in reply, "not counted" in reply) == (True, False)
    assert verify(contest).replayed_votes == 1


def test_later_votes_are_replayed_as_if_it_had_never_been_cast(contest, voter):
    voter.prefer(lambda title: title == "Item 1")
    Visitor(Client(), contest.url).prefer(lambda title: title == "Item 2")
    voter.undo()
    assert ratings(contest) == {"Item 1": 1420, "Item 2": 1580}


def test_undo_sent_twice_takes_back_one_vote():
    contest = make_contest(5, slug="five", results="staff")
    voter = Visitor(Client(), contest.url)
    voter.vote()
    voter.vote()
    assert [result_of(voter.undo()) for _ in range(2)] == ["UNDONE", "UNDONE"]
    assert verify(contest).replayed_votes == 1
    assert len(voter.pending_ballots) == 4


def test_only_the_last_vote_can_be_undone():
    voter = Visitor(Client(), make_contest(5, slug="five").url)
    voter.vote()
    earlier = voter.last
    voter.vote()
    voter.last = earlier
    assert result_of(voter.undo()) == "TOO_LATE"


@pytest.mark.parametrize("since", ["seconds", "votes", "a recompute"])
def test_undo_is_refused_once_too_much_has_happened(contest, voter, since, monkeypatch):
    voter.vote()
    if since == "seconds":
        Voter.objects.update(answered_at=F("answered_at") - undoing.UNDO_SECONDS)
    elif since == "votes":
        monkeypatch.setattr(undoing, "UNDO_LATER_VOTES", 1)
        for _ in range(2):
            Visitor(Client(), contest.url).vote()
    else:
        corrections.set_k(contest, 32)
    before = ratings(contest)
    assert result_of(voter.undo()) == "TOO_LATE"
    assert ratings(contest) == before
