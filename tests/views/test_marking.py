"""What an owner gets where the aim is the whole order, and what Overview says of each aim."""

import csv
import random

import pytest
from django.test import Client

from ratings.editing import contests, invitations
from ratings.maths import grades
from tests.commands.running import board, exported
from tests.factories import add_log, add_votes, make_contest, reloaded
from tests.forms import form_with
from tests.voters import Visitor


@pytest.fixture
def contest(owner):
    """Ten essays, Item 1 the best. Three judges err now and then, and a fourth tosses a coin."""
    rng, rows = random.Random(1), ["left,right,winner,voter"]
    for judge in ("Judge 1", "Judge 2", "Judge 3", "=Coin"):
        for _ in range(120):
            left, right = rng.sample(range(1, 11), 2)
            chance = 0.5 if judge == "=Coin" else 1 / (1 + 3 ** (left - right))
            winner = "left" if rng.random() < chance else "right"
            rows.append(f"Item {left},Item {right},{winner},{judge}")
    add_log(contest := make_contest(10, aim="order", owner=owner), "\n".join(rows))
    return reloaded(contest)


def test_the_judges_are_listed_with_their_infit_and_flags(contest, owner_client):
    coin, *honest = exported("test", "voters")
    assert (coin["voter"], coin["votes"], coin["flag"]) == ("=Coin", 120, "guessing")
    assert coin["infit"] > 1.3 > max(judge["infit"] for judge in honest)
    assert {judge["flag"] for judge in honest} == {None}
    download = owner_client.get("/manage/test/voters.csv").getvalue().decode()
    assert next(csv.DictReader(download.splitlines()))["voter"] == "'=Coin"
    page = owner_client.get("/manage/test/voters/").text
    assert f">{coin['infit']:.2f}<" in page and "tossing a coin" in page


def test_grades_follow_the_official_order_and_are_the_owners_alone(contest, owner_client):
    form = form_with(owner_client, "/manage/test/settings/", "Save settings")
    form.send(grades="Top=2; Good: 50%; Pass")
    rows = board("test")
    assert [row["grade"] for row in rows] == ["Top"] * 2 + ["Good"] * 3 + ["Pass"] * 5
    assert [row["bt"] for row in rows] == sorted((row["bt"] for row in rows), reverse=True)
    for address in ("/c/test/leaderboard/", "/c/test/leaderboard.json"):
        assert b"Good" in owner_client.get(address).getvalue()
        assert b"Good" not in Client().get(address).getvalue()


def test_equals_share_a_grade_and_an_item_without_votes_has_none(db):
    contest = make_contest(5, grades="A=1, B")
    add_votes(contest, [("Item 1", "Item 2", "left"), ("Item 3", "Item 4", "left")])
    assert [row["grade"] for row in board("test")] == ["A", "A", "B", "B", None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", [None] * 10),
        ("9=1, 8=3", ["9", "8", "8", *[None] * 7]),
        ("A* = 10 %,A=20%, B", ["A*", "A", *["B"] * 8]),
        ("A=25%, B=75%, C=100%", [*"AABBBBBCCC"]),
    ],
)
def test_boundaries_are_last_places_or_shares(text, expected):
    assert [grades.grade_of(grades.parsed(text), rank, 10) for rank in range(1, 11)] == expected


@pytest.mark.parametrize("text", ["A, B", "A=70%, B=60%", "A=5, B=5", "A=x", "=5", "A=5 B=9"])
def test_boundaries_that_are_unclear_are_refused(text):
    assert grades.parsed(text) is None


@pytest.mark.parametrize(
    ("aim", "said"),
    [
        ("winners", {"The top 3"}),
        ("order", {"The whole order", "Scale separation"}),
        ("sort", {"sorted every item"}),
        ("random", {"The top 3", "The whole order"}),
    ],
)
def test_enough_votes_speaks_of_the_aim_alone(contest, owner_client, aim, said):
    owner_client.get("/manage/test/")
    contests.update(contest, {"aim": aim})
    page = owner_client.get("/manage/test/").text
    topics = {"The top 3", "The whole order", "Scale separation", "sorted every item"}
    assert {topic for topic in topics if topic in page} == said


def test_the_votes_needed_are_told_before_the_first(owner, owner_client):
    contest = make_contest(100, owner=owner)
    page = owner_client.get("/manage/test/").text
    assert "roughly 2,100 votes</b>: 53 voters with 40 each" in page
    invitations.invite(contest, [f"Member {n}" for n in range(30)])
    assert "30 voters with 70 each" in owner_client.get("/manage/test/").text
    form_with(owner_client, "/manage/test/", "Set a quota of 70").send()
    assert reloaded(contest).quota == 70
    Visitor(Client(), contest.url).vote()
    assert "roughly 2,100" not in owner_client.get("/manage/test/").text


def test_a_new_contest_starts_with_the_order_of_its_aim(owner_client):
    for aim in ("order", "sort"):
        form_with(owner_client, "/manage/", "Create").send(title=aim, aim=aim)
    made = contests.Contest.objects.order_by("pk").values_list("aim", "order")
    assert list(made) == [("order", "bt"), ("sort", "place")]
