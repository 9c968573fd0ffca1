"""Voters who sort, through the real routes."""

import re

import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

from ratings import limits
from ratings.editing import contests, invitations, items
from ratings.errors import InvalidInput
from ratings.models import Contest, Item, SortingStep, Status
from ratings.voting import clearing, corrections, sorting
from ratings.voting.replay import verify
from tests.commands.running import board, run
from tests.factories import make_contest, reloaded, run_jobs
from tests.forms import form_with
from tests.voters import HTMX, Visitor, result_of

pytestmark = pytest.mark.django_db


def number(title):
    return int(title.split()[1])


class Sorter(Visitor):
    def __init__(self, address, worth=lambda n: -n):
        self.worth = worth
        super().__init__(Client(), address)

    def answer(self):
        ballot = self.pending_ballots[0]
        left, right = self.worth(number(ballot.left)), self.worth(number(ballot.right))
        reply = self.vote("tie" if left == right else "left" if left > right else "right")
        assert result_of(reply) == "SAVED"
        return reply.text

    def go_on(self, until="Your list is complete"):
        """Returns the clicks."""
        clicks = 1
        while until not in self.answer():
            clicks += 1
        return clicks

    def step_back(self):
        token = re.search(r'id="undo".*?"ballot" value="(.*?)"', self.reload().text, re.DOTALL)[1]
        reply = self.client.post(f"{self.address}undo/", {"ballot": token}, headers=HTMX)
        self.reload()
        return result_of(reply)

    def own_list(self):
        page = self.client.get(f"{self.address}mine/").text
        return [int(n) for n in re.findall(r'<b dir="auto">Item (\d+)', page)]

    def place_again(self, item):
        form_with(self.client, f"{self.address}mine/", "Place again").send(item=item)
        self.reload()


def places():
    return {number(row["title"]): (row["rank"], row["average_place"]) for row in board("test")}


def test_sixty_items_are_sorted_exactly_with_the_top_ten_first():
    contest = make_contest(60, aim="sort")
    voter = Sorter(contest.url)
    assert "First place in 58 clicks" in voter.answer()
    assert "Nobody has a top ten yet" in voter.client.get("/c/test/leaderboard/").text
    clicks = 1 + voter.go_on("Your top ten is ready")
    assert clicks <= 104
    assert voter.own_list() == list(range(1, len(voter.own_list()) + 1))
    assert list(places().items())[:10] == [(n, (n, n)) for n in range(1, 11)]

    voter.reload()
    clicks += voter.go_on()
    assert clicks <= 297
    assert voter.own_list() == list(range(1, 61))
    assert places() == {n: (n, n) for n in range(1, 61)}
    assert verify(contest).replayed_votes == clicks
    assert SortingStep.objects.count() == sorting.UNDO_STEPS + 1


def test_the_leaderboard_averages_the_lists_that_count():
    contest = make_contest(4, aim="sort")
    Sorter(contest.url).go_on()
    Sorter(contest.url, {1: 0, 2: 2, 3: 1, 4: 1}.get).go_on()
    Sorter(contest.url).answer()
    both = {2: (1, 1.5), 1: (2, 2.5), 3: (3, 2.75), 4: (4, 3.25)}
    assert places() == both
    assert "the average of 2 voters" in Client().get("/c/test/leaderboard/").text

    second = contest.voters.order_by("pk")[1].pk
    corrections.set_excluded(contest, [second], True)
    assert places() == {n: (n, n) for n in range(1, 5)}
    corrections.set_excluded(contest, [second], False)
    clearing.clear(contest, 10**9)
    assert set(places().values()) == {(None, None)}
    clearing.bring_back(contest, contest.clearings.get().pk)
    assert places() == both

    contests.delete(contest)
    run_jobs()
    assert not SortingStep.objects.exists()


def test_answers_are_undone_one_after_another_even_days_later():
    contest = make_contest(30, aim="sort")
    voter, pairs = Sorter(contest.url, lambda n: n), []
    for _ in range(25):
        pairs.append(voter.pending_ballots[0].pair)
        voter.answer()
    contest.voters.update(answered_at=1)
    for pair in reversed(pairs[-sorting.UNDO_STEPS :]):
        assert (voter.step_back(), voter.pending_ballots[0].pair) == ("UNDONE", pair)
    assert voter.step_back() == "TOO_LATE"
    assert verify(contest).replayed_votes == 5


def test_undoing_everything_leaves_no_trace_in_the_list():
    voter = Sorter(make_contest(5, aim="sort").url, lambda n: n)
    for _ in range(voter.go_on()):
        assert voter.step_back() == "UNDONE"
    voter.worth = lambda n: -n
    voter.go_on()
    assert voter.own_list() == [1, 2, 3, 4, 5]


def test_a_slip_is_mended_by_placing_one_item_again():
    voter = Sorter(make_contest(20, aim="sort").url)
    for _ in range(12):
        voter.answer()
    voter.prefer(number)
    wronged = min(map(number, voter.last.pair))
    voter.go_on()
    assert voter.own_list() != list(range(1, 21))
    voter.place_again(wronged)
    assert f"Item {wronged}" in voter.pending_ballots[0].pair
    assert len([rank for rank, _ in places().values() if rank]) == 19
    voter.go_on()
    assert voter.own_list() == list(range(1, 21))


def test_items_that_come_later_are_placed_and_those_that_go_are_dropped():
    contest = make_contest(16, aim="sort")
    voter = Sorter(contest.url)
    voter.go_on()
    items.add(contest, Item(title="Item 0"))
    items.set_status(contest.items.get(number=5), Status.RETIRED)
    assert 'class="button primary" href="/c/test/">' in voter.client.get("/c/test/mine/").text
    assert (places()[0], places()[16]) == ((None, None), (15, 15))
    voter.reload()
    assert voter.go_on() == 4
    assert voter.own_list() == list(places()) == [0, 1, 2, 3, 4, *range(6, 17)]


def test_an_item_that_is_always_skipped_is_left_out_until_it_is_placed():
    voter = Sorter(make_contest(12, aim="sort").url)
    while voter.pending_ballots:
        voter.vote("skip") if "Item 3" in voter.pending_ballots[0].pair else voter.answer()
    assert voter.own_list() == [1, 2, *range(4, 13), 3]
    assert "Skipped, so left out" in voter.client.get("/c/test/mine/").text
    voter.place_again(3)
    voter.go_on()
    assert voter.own_list() == list(range(1, 13))


def test_someone_who_skips_everything_can_still_place_items():
    voter = Sorter(make_contest(4, aim="sort").url)
    while voter.pending_ballots:
        voter.vote("skip")
    for item in voter.own_list()[1:]:
        voter.place_again(item)
        voter.go_on()
    assert voter.own_list() == [1, 2, 3, 4]


def test_an_author_sorts_all_but_their_own():
    contest = make_contest(6, aim="sort")
    contest.items.filter(number=2).update(author="Member", author_key="member")
    invitations.invite(contest, ["Member"])
    voter = Sorter(contest.voters.get().link(contest.url))
    voter.go_on()
    assert voter.own_list() == [1, 3, 4, 5, 6]
    assert "5 of 5 in place" in voter.client.get("/c/test/mine/").text


@pytest.mark.parametrize("choice", ["left", "right", "tie", "skip"])
def test_the_page_holds_the_ballot_that_follows_each_answer(choice):
    voter = Sorter(make_contest(9, aim="sort").url)
    branch = rf'data-choices="[a-z ]*{choice}.*?name="ballot" value="(.*?)"'
    for _ in range(5):
        token = re.search(branch, voter.reload().text, re.DOTALL)[1]
        early = voter.client.post(
            "/c/test/vote/", {"ballot": token, "choice": "left"}, headers=HTMX
        )
        assert result_of(early) == "WITHDRAWN"
        voter.vote(choice)
        assert [ballot.fields["ballot"] for ballot in voter.pending_ballots] == [token]


def test_a_sorter_is_shown_nothing_of_hidden_results():
    contest = make_contest(12, aim="sort", results="staff")
    Sorter(contest.url).go_on()
    voter = Sorter(contest.url)
    while voter.pending_ballots:
        assert "/items/" not in voter.answer()
    assert "crowd" not in voter.client.get("/c/test/mine/").text


def test_first_ballots_count_however_the_items_changed_between_reloads():
    contest = make_contest(4, aim="sort")
    # Each has a draw of their own. In most, a reload keeps some ballots and replaces others.
    voters = [Sorter(contest.url) for _ in range(30)]
    for status in (Status.RETIRED, Status.ACTIVE):
        items.set_status(contest.items.get(number=4), status)
        for voter in voters:
            voter.reload()
    for voter in voters:
        voter.go_on()
        assert voter.own_list() == [1, 2, 3, 4]


def test_too_many_items_cannot_be_sorted(monkeypatch):
    monkeypatch.setattr(limits, "SORTED_ITEMS", 5)
    contest = make_contest(5, aim="sort")
    with pytest.raises(InvalidInput, match="At most 5 items can be sorted"):
        items.add(contest, Item(title="One more"))
    make_contest(6, slug="six")
    with pytest.raises(Exception, match="At most 5 items can be sorted"):
        run("configure", "six", "aim=sort")


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 13), st.integers(1, 7)), max_size=40))
def test_whatever_happens_the_ratings_match_the_log_and_the_list_can_be_finished(steps):
    contest = make_contest(7, aim="sort", slug=f"run-{Contest.objects.count()}")
    voter, other = Sorter(contest.url), Sorter(contest.url, lambda n: n)
    for action, item in steps:
        if action < 4:
            voter.pending_ballots and voter.vote(["left", "right", "tie", "skip"][action])
        elif action < 7:
            voter.step_back()
        elif action < 9:
            other.pending_ballots and other.vote()
        elif action == 9:
            voter.client.post(f"{contest.url}mine/again/", {"item": item})
        elif action < 12:
            status = Status.RETIRED if action == 10 else Status.ACTIVE
            items.set_status(contest.items.get(number=item), status)
        else:
            contests.update(contest, {"aim": "sort" if action == 12 else "winners"})
        if action >= 9:
            voter.reload()
    contests.update(contest, {"aim": "sort"})
    for item in contest.items.all():
        items.set_status(item, Status.ACTIVE)
    voter.reload()
    while voter.pending_ballots:
        voter.answer()
    assert sorted(voter.own_list()) in ([], list(range(1, 8)))
    assert verify(contest).replayed_votes == reloaded(contest).counters.votes
