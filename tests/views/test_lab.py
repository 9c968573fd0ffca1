import html
import re
from importlib import import_module

import pytest
from django.urls import reverse

from ratings.lab.controls import Number

LESSONS = ["film", "fermi", "averages", "herding"]
FROM_THE_CONTROLS = {"HX-Request": "true", "HX-Trigger": "panel"}


def words(response):
    """What a reader sees, having checked that the page is sound."""
    assert response.status_code == 200
    assert not re.search(r"\b(nan|inf|None)\b", response.text)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def lesson(client, name, **state):
    return words(client.get(reverse(f"lab_{name}"), state))


def controls_of(name):
    return import_module(f"ratings.lab.{name}").CONTROLS


def test_the_index_links_every_lesson_and_needs_no_database(client):
    index = client.get("/lab/").text
    assert all(f'href="{reverse(f"lab_{name}")}"' in index for name in LESSONS)


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.parametrize("end", ["low", "high"])
def test_the_ends_of_every_range_draw(client, name, end):
    ends = {k: getattr(c, end) for k, c in controls_of(name).items() if isinstance(c, Number)}
    assert "must be" not in lesson(client, name, **ends)


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.parametrize("bad", ["-1", "1e12", "nan", "", "<b>\0", "9" * 5000])
def test_bad_values_are_named_and_replaced(client, name, bad):
    controls = controls_of(name)
    text = lesson(client, name, **dict.fromkeys(controls, bad))
    for control in controls.values():
        assert f"“{control.label}” must be {control.rule}, so {control.default} is used." in text


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"a": 1500}, "Elo gives A a chance of 50%. The film gives A 100% and B 100%."),
        ({"a": 1540}, "The film’s formula divides by zero"),
        ({"a": 1600}, "Ea 0.6401 impossible −0.6667 1.0000"),
        ({"a": 1500, "times": 2}, "A wins twice, and ranks last."),
        ({"a": 1500, "times": 2}, "A 1,372.00 won, yet fell B 1,450.22"),
        ({"a": 1500, "times": 2, "winner": "b"}, "B wins twice, and ranks last."),
        ({"a": 1500, "times": 2, "k": 40}, "Then it divides by zero"),
        ({"a": 0, "b": 4000, "winner": "tie"}, "Elo gives A a chance of 0%."),
    ],
)
def test_the_film(client, state, expected):
    assert expected in lesson(client, "film", **state)


def test_the_curves_coincide_only_at_the_matching_temperature(client):
    assert "The curves coincide" in lesson(client, "fermi", kt=173.72)
    assert "They meet at kT = 800 / ln 10 = 347.44" in lesson(client, "fermi", kt=173.72, scale=800)


def test_the_bump_reranks_the_field(client):
    assert "but the liquidity mean prefers" in lesson(client, "averages")
    assert "keeps first place. The bump moves 0 of the 100" in lesson(
        client, "averages", adjustment=0
    )


def test_herding_starts_even(client):
    assert "Nobody has responded yet" in lesson(client, "herding", visits=0)


@pytest.mark.parametrize(
    ("query", "state"),
    [
        ({"visits": 5, "seed": 1, "add": "visits=10"}, "?visits=15"),
        ({"visits": 9999, "add": "visits=1000"}, "?visits=10000"),
        ({"visits": 5, "silent": 20, "set": "visits=0"}, "?visits=0&silent=20"),
        ({"set": "visits=1e9&other=1", "add": "seed=x"}, ""),
    ],
)
def test_a_button_leads_to_a_plain_address(client, query, state):
    assert client.get("/lab/herding/", query)["Location"] == f"/lab/herding/{state}"


@pytest.mark.parametrize("name", LESSONS)
def test_the_controls_get_only_parts_to_swap(client, name):
    fragment = client.get(reverse(f"lab_{name}"), headers=FROM_THE_CONTROLS).text
    assert "<h1>" not in fragment
    assert "hx-swap-oob" in fragment


def test_only_get_is_allowed(client):
    assert client.post("/lab/film/").status_code == 405
