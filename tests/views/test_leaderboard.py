import csv
import io
import json
import random
import re
from itertools import combinations

import pytest
from django.test import Client

from ratings.editing import contests, items
from ratings.models import Job, State, Status
from ratings.results import cache
from tests.factories import add_votes, make_contest, picture_name, reloaded, run_jobs
from tests.voters import HTMX, Visitor

pytestmark = pytest.mark.django_db


def titles_on(response):
    return re.findall(r'<a href="/c/[\w-]+/items/\d+/" dir="auto">([^<\n]+)</a>', response.text)


def downloaded(client, address):
    return b"".join(client.get(address).streaming_content).decode()


def rows_of(client):
    return json.loads(downloaded(client, "/c/test/leaderboard.json"))


def test_a_click_shows_on_the_leaderboard_at_once(client):
    contest = make_contest(3)
    assert "No votes yet" in client.get("/c/test/leaderboard/").text
    voter = Visitor(Client(), contest.url)
    voter.vote("right")
    winner, loser, unvoted = rows_of(client)
    assert (winner["title"], winner["elo"], winner["wins"]) == (voter.last.right, 1580, 1)
    assert (loser["rank"], loser["laplace"]) == (2, pytest.approx(1 / 3))
    assert (unvoted["rank"], unvoted["bt"], unvoted["stars"]) == (None, None, None)
    page = client.get("/c/test/leaderboard/")
    assert titles_on(page) == [winner["title"], loser["title"], unvoted["title"]]
    assert ("No votes yet" in page.text, "too close" in page.text) == (True, False)
    assert "too close to call with the next" in client.get("/c/test/leaderboard/?statistics").text


def test_rows_have_the_public_columns_in_both_formats(client):
    add_votes(make_contest(1, pictures=1), [("Item 1", "secret name 1", "right")])
    columns = "rank id title image elo votes wins losses ties bt bt_low bt_high win_chance "
    columns += "laplace stars liquidity"
    first, second = rows_of(client)
    assert " ".join(first) == columns
    assert first["bt_low"] < first["bt"] < first["bt_high"]
    assert (client.get(first["image"])["Content-Type"], second["image"]) == ("image/jpeg", None)
    table = list(csv.DictReader(io.StringIO(downloaded(client, "/c/test/leaderboard.csv"))))
    assert table[0] == {name: str(value) for name, value in first.items()}
    assert downloaded(client, "/c/test/leaderboard.csv?excel=1").startswith("\ufeffrank,")


def test_nine_items_judged_consistently_come_out_in_order(client):
    voter = Visitor(Client(), make_contest(9).url)
    while voter.pending_ballots:
        voter.prefer(lambda title: -int(title.split()[1]))
    in_order = [f"Item {n}" for n in range(1, 10)]
    assert titles_on(client.get("/c/test/leaderboard/?order=bt")) == in_order


def test_the_official_order_decides_ranks_and_either_can_be_viewed(client):
    # A won most, but B won last, which with a large K is what Elo remembers.
    votes = [("A", "B", "left")] * 5 + [("A", "B", "right")] * 2
    contest = add_votes(make_contest(["A", "B"]), votes, fixed_k=400)
    assert titles_on(client.get("/c/test/leaderboard/")) == ["B", "A"]
    assert titles_on(client.get("/c/test/leaderboard/?order=bt")) == ["A", "B"]
    contests.update(contest, {"order": "bt"})
    assert [row["title"] for row in rows_of(client)] == ["A", "B"]


@pytest.mark.parametrize("order", ["elo", "bt"])
def test_pages_hold_each_item_once_with_the_unranked_last(client, order):
    votes = [(f"Item {n}", f"Item {n + 1}", "left") for n in range(1, 61)]
    contest = add_votes(make_contest(160), votes)
    items.set_status(contest.items.get(number=7), Status.RETIRED)
    pages = [client.get(f"/c/test/leaderboard/?order={order}&page={n}") for n in range(1, 5)]
    listed = [title for page in pages for title in titles_on(page)]
    assert sorted(listed) == sorted(f"Item {n}" for n in range(1, 161) if n != 7)
    assert listed[60:] == [f"Item {n}" for n in range(62, 161)]


@pytest.mark.parametrize(
    ("query", "found"),
    [("ECLAIR", ["Éclair"]), ("brûlée creme", ["Crème brûlée"]), ("%", ["100%"]), ("air crè", [])],
)
def test_search_ignores_case_and_accents_and_treats_text_as_text(client, query, found):
    make_contest(["Éclair", "Crème brûlée", "100%"])
    assert titles_on(client.get("/c/test/leaderboard/", {"q": query})) == found


def test_search_follows_an_edit(client):
    item = make_contest(2).items.get(number=1)
    assert titles_on(client.get("/c/test/leaderboard/?q=plum")) == []
    items.edit(item, {"title": "Plum"})
    assert titles_on(client.get("/c/test/leaderboard/?q=plum")) == ["Plum"]


def test_a_live_refresh_gets_only_the_fragment(client):
    make_contest()
    fragment = client.get("/c/test/leaderboard/", headers=HTMX)
    assert fragment.text.strip().startswith('<section id="standings"')
    assert "HX-Request" in fragment["Vary"]


def test_sets_that_never_met_are_named(client):
    add_votes(make_contest(0), [("A", "B", "left"), ("C", "D", "left")])
    text = client.get("/c/test/leaderboard/?statistics").text
    assert "2 sets that have never met" in text
    assert text.count("Set 1") == text.count("Set 2") == 2


def test_an_items_page_has_its_record_against_each_opponent(client):
    votes = [("A", "B", "left"), ("B", "A", "right"), ("B", "A", "left"), ("A", "C", "tie")]
    contest = add_votes(make_contest(["A", "B", "C"]), votes)
    items.set_status(contest.items.get(title="C"), Status.RETIRED)
    text = re.sub(r"<[^>]+>|\s+", " ", client.get("/c/test/items/1/").text)
    assert re.search(r"B +2 +1 +0 +A retired item +0 +0 +1", text)
    assert client.get("/c/test/items/3/").status_code == 404


def test_a_large_contests_fit_comes_from_the_worker_and_says_how_far_it_reaches(
    client, monkeypatch
):
    monkeypatch.setattr(cache, "_SMALL_VOTES", 0)
    monkeypatch.setattr(cache, "_SHORTEST_LIFE", 0)
    monkeypatch.setattr(cache, "_LIFE_PER_SECOND_SPENT", 0)
    contest = make_contest()
    voter = Visitor(Client(), contest.url)
    voter.vote()
    for _ in range(2):
        page = client.get("/c/test/leaderboard/?statistics")
    assert "being worked out" in page.text
    assert "1580" in page.text
    assert Job.objects.count() == 1
    run_jobs()
    voter.vote()
    assert "reach to vote 1 of 2" in client.get("/c/test/leaderboard/?statistics").text
    contests.set_state(contest, State.CLOSED)
    assert "being counted" in client.get("/c/test/").text
    run_jobs()
    assert "The winners, after 2 votes" in client.get("/c/test/").text


def test_a_closed_contest_credits_authors_and_says_when_places_are_close(client):
    names = ["A", "B", "C", "D"]
    contest = add_votes(make_contest(names), [(*pair, "left") for pair in combinations(names, 2)])
    contest.items.filter(title="A").update(author="The first author")
    assert "first author" not in client.get("/c/test/items/1/").text
    contests.set_state(contest, State.CLOSED)
    text = client.get("/c/test/").text
    assert "by <bdi>The first author" in text
    assert "It was close" in text

    add_votes(reloaded(contest), [(*pair, "left") for pair in combinations(names, 2)] * 40)
    assert "It was close" not in client.get("/c/test/").text


def test_hidden_results_stay_hidden_after_closing(client):
    add_votes(make_contest(2, state="closed", results="staff"), [("Item 1", "Item 2", "left")])
    text = client.get("/c/test/").text
    assert "Voting has closed" in text
    assert "Item 1" not in text


def test_the_projector_keeps_hidden_results_from_the_room_until_asked(owner, owner_client):
    add_votes(make_contest(2, owner=owner, results="on_closing"), [("Item 1", "Item 2", "left")])
    assert "Item 1" not in owner_client.get("/c/test/live/").text
    assert "Item 1" in owner_client.get("/c/test/live/?reveal").text
    assert Client().get("/c/test/live/?reveal").status_code == 403


@pytest.mark.parametrize("order", ["elo", "bt"])
@pytest.mark.parametrize("address", ["leaderboard/", "live/", ""])
def test_every_figure_that_a_visitor_sees_agrees_with_the_order(client, order, address):
    rng, names = random.Random(4), [f"Item {n + 1}" for n in range(20)]
    votes = [(*rng.sample(names, 2), rng.choice(["left", "right"])) for _ in range(150)]
    contests.update(add_votes(make_contest(20), votes), {"order": order, "state": "closed"})
    text = client.get(f"/c/test/{address}").text.partition("<main")[2]
    for part in text.split("All places"):
        for pattern in (r"(\d+)%", r"(?:rating\">|Rated )(\d+)"):
            figures = list(map(int, re.findall(pattern, part)))
            assert figures == sorted(figures, reverse=True)
        assert len(re.findall(r"\d%", part)) >= 3


@pytest.mark.parametrize("order", ["elo", "bt"])
def test_equal_records_share_a_place_on_every_page_and_in_exports(client, order):
    votes = [(f"Item {n}", f"Item {n + 1}", "left") for n in range(1, 120, 2)]
    contest = add_votes(make_contest(120, order=order), votes)
    pages = (client.get(f"/c/test/leaderboard/?page={n}").text for n in (1, 2, 3))
    ranks = re.findall(r'<td class="rank">(\d+)', "".join(pages))
    assert list(map(int, ranks)) == [row["rank"] for row in rows_of(client)] == [1] * 60 + [61] * 60
    contests.set_state(contest, State.CLOSED)
    assert "Many items share first place" in client.get("/c/test/").text


def test_the_podium_has_all_who_share_a_place(client):
    add_votes(make_contest(0, state="closed"), [("A", "B", "left"), ("C", "D", "left")])
    places = re.findall(r'class="place">(\w+)', client.get("/c/test/").text)
    assert places == ["First", "First", "Third", "Third"]


def test_pictures_are_a_gallery_and_an_items_link_previews_that_item(client):
    contest = make_contest(0, pictures=3)
    assert 'class="gallery"' in client.get("/c/test/leaderboard/").text
    preview = dict(re.findall(r'"og:(\w+)" content="(.*?)"', client.get("/c/test/items/2/").text))
    assert preview["image"].endswith(picture_name(contest.items.get(number=2)))
    assert preview["title"].startswith("secret name 2")
    assert preview["url"].endswith("/c/test/items/2/")


def test_an_open_projector_follows_closing_and_reopening(owner, owner_client):
    contest = make_contest(owner=owner, results="staff", closes_at="2999-01-01T00:00Z")

    def shown():
        text = owner_client.get("/c/test/live/", headers=HTMX).text
        return [part in text for part in ("qr.svg", "2999-01-01", "has closed", "hx-trigger")]

    assert shown() == [True, True, False, True]
    contests.set_state(contest, State.CLOSED)
    assert shown() == [False, False, True, True]
    contests.set_state(contest, State.OPEN)
    assert shown()[0]
