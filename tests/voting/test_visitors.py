"""Someone who only looks leaves nothing behind but a count, and learns nothing that is hidden."""

import random
import re

import pytest
from django.test import Client

from ratings.editing import items
from ratings.maths import pairing
from ratings.models import ContestCounters, Item, RateLimitBucket, Status, Voter
from ratings.voting import pools
from ratings.voting.ballots import pack_ballots
from ratings.voting.cast import issued_ballot
from tests.factories import add_votes, make_contest, ratings, reloaded
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db


def onlookers(contest):
    return reloaded(contest).counters.onlookers


def test_looking_stores_only_a_count_and_locks_nobody_out(settings):
    settings.RATE_FACTOR = 0.005
    contest = make_contest()
    for _ in range(10):
        assert (
            Client().get(contest.url).status_code == Client().head(contest.url).status_code == 200
        )
    assert (onlookers(contest), Voter.objects.count(), RateLimitBucket.objects.count()) == (
        10,
        0,
        0,
    )

    invitee = Visitor(Client(), contest.url)
    invitee.reload()
    assert onlookers(contest) == 11
    assert (result_of(invitee.vote()), onlookers(contest)) == ("SAVED", 10)


def test_the_first_ballots_count_in_any_order_whatever_is_added_meanwhile():
    contest = make_contest(30)
    voter = Visitor(Client(), contest.url)
    first = voter.pending_ballots[::-1]
    add_votes(contest, [("New 1", "New 2", "tie")])
    assert [result_of(voter.send(ballot, "left")) for ballot in first] == ["SAVED"] * 3
    assert [result_of(voter.send(ballot, "left")) for ballot in first] == ["SAVED_BEFORE"] * 3
    titles = dict(contest.items.values_list("number", "title"))
    cast = contest.votes.filter(ballot__isnull=False).order_by("pk")
    assert [(titles[v.left], titles[v.right]) for v in cast] == [(b.left, b.right) for b in first]


def test_a_visitors_withdrawn_ballot_is_replaced_and_the_others_stay():
    contest = make_contest(200)
    voter = Visitor(Client(), contest.url)
    gone, *others = voter.pending_ballots
    items.set_status(contest.items.get(title=gone.left), Status.RETIRED)
    voter.reload()
    assert [ballot.pair for ballot in voter.pending_ballots[:2]] == [
        ballot.pair for ballot in others
    ]
    assert result_of(voter.vote()) == result_of(voter.send(others[1], "left")) == "SAVED"
    assert result_of(voter.send(others[0], "left")) == "SAVED_BEFORE"
    assert [result_of(voter.vote()) for _ in range(2)] == ["SAVED"] * 2
    assert (onlookers(contest), len(ratings(contest)) >= 6) == (0, True)


def test_a_first_token_does_not_show_its_items():
    contest = make_contest(30)
    voter = Visitor(Client(), contest.url)
    token = voter.pending_ballots[0].fields["ballot"]
    ballot = issued_ballot(contest, voter.client.cookies["voter"].value, token)
    assert f"Item {ballot.left}" == voter.pending_ballots[0].left
    assert pack_ballots([ballot])[4:12].hex() not in token


def test_an_embed_keeps_its_first_ballots_in_its_address():
    contest, client = make_contest(30, allows_embedding=True), Client()
    start = re.search(r'id="start".*?href="(.*?)"', client.get("/c/test/embed/").text)[1]
    embedded = Visitor(client, start)
    first = embedded.pending_ballots
    embedded.reload()
    assert (embedded.pending_ballots, onlookers(contest), Voter.objects.count()) == (first, 1, 0)
    embedded.vote()
    assert "You have cast 1 vote" in embedded.reload().text


def ranked(size, **settings):
    """A contest in which many votes have put the items in the order of their numbers."""
    rng = random.Random(size)
    pairs = [sorted(rng.sample(range(1, size + 1), 2)) for _ in range(30 * size)]
    contest = make_contest(size, **settings)
    return add_votes(contest, [(f"Item {a}", f"Item {b}", "right") for a, b in pairs])


def mean_gap(ballots):
    """As a share of what random pairs of 30 items give."""
    gaps = [abs(int(ballot.left[5:]) - int(ballot.right[5:])) for ballot in ballots]
    return sum(gaps) / len(gaps) / (31 / 3)


def only_loading(voter):
    return voter.pending_ballots


def skipping(voter):
    return [voter.vote("skip") and voter.pending_ballots[-1] for _ in range(3)]


def undoing_every_vote(voter):
    voter.vote()
    voter.undo()
    return voter.pending_ballots[-1:]


@pytest.mark.parametrize("look", [only_loading, skipping, undoing_every_vote])
def test_pairs_that_no_counted_vote_has_earned_are_random_while_results_are_hidden(look):
    def gap_in(contest):
        pools.rng.seed(1)
        return mean_gap([b for _ in range(60) for b in look(Visitor(Client(), contest.url))])

    assert gap_in(ranked(30, slug="live")) < 0.55
    assert 0.8 < gap_in(ranked(30, results="on_closing")) < 1.2


def test_each_vote_but_the_latest_earns_one_close_pair():
    contest = ranked(30, results="staff")
    voter = Visitor(Client(), contest.url)
    for choice in ["left"] * 6 + ["skip"] * 14:
        voter.vote(choice)
    drawn = contest.votes.filter(ballot__isnull=False).order_by("pk").values_list("random")
    assert [at_random for (at_random,) in drawn] == [True] * 4 + [False] * 5 + [True] * 11


def test_random_pairs_do_not_favour_the_leaders_where_most_items_have_retired(monkeypatch):
    monkeypatch.setattr(pairing, "POOL_SIZE", 40)
    monkeypatch.setattr(pairing, "LEADERS", 10)
    contest = make_contest(6000, results="staff")
    Item.objects.exclude(number__in=range(1, 5000, 100)).update(status=Status.RETIRED)
    ContestCounters.objects.update(active_items=50)
    leaders = {f"Item {n}" for n in range(1, 1000, 100)}
    add_votes(contest, [(leader, "Item 4901", "left") for leader in leaders])
    pools.rng.seed(1)
    visits = [Visitor(Client(), contest.url).pending_ballots for _ in range(50)]
    shown = [title for ballots in visits for ballot in ballots for title in ballot.pair]
    assert sum(title in leaders for title in shown) / len(shown) < 0.3
