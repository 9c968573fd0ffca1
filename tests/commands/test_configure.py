import io
import re
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from ratings.models import Contest
from tests.factories import add_votes, make_contest, ratings, reloaded


@pytest.fixture
def contest(db):
    return make_contest(2, state="draft", captions=True, quota=9)


def configure(*changes, slug="test"):
    out = io.StringIO()
    call_command("configure", slug, *changes, stdout=out, stderr=io.StringIO())
    return dict(line.split("=", 1) for line in out.getvalue().splitlines())


def test_it_changes_what_is_named_and_prints_everything(contest):
    before = configure()
    assert {"state": "draft", "captions": "true", "closes_at": ""}.items() <= before.items()
    after = configure(
        *("state=Open", "results=on_closing", "quota=", "allows-entries=yes", "question=1+1=?"),
        "closes_at=2040-07-01 20:00+02:00",
    )
    assert dict(after.items() - before.items()) == {
        **{"state": "open", "results": "on_closing", "quota": "", "allows_entries": "true"},
        **{"question": "1+1=?", "closes_at": "2040-07-01T18:00:00+00:00"},
    }
    assert configure(*(f"{name}={value}" for name, value in after.items())) == after == configure()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("colour=red", "The names: slug, state, title"),
        ("quota", "is not NAME=VALUE"),
        ("access=secret", "Choose from: public, unlisted, invited"),
        ("captions=nope", "Choose from: true"),
        ("quota=0", "quota: Ensure this value is greater"),
        ("title=", "title: This field is required"),
        ("closes_at=2020-01-01T10:00", "That time has passed"),
        ("closes_at=01/02/2040", "Write it as"),
        ("fixed_k=0", "fixed_k: Ensure"),
        ("aim=best", "Choose from: winners, order, sort, random"),
        ("pairing=close", "Choose from: adaptive, random"),
        ("order=place", "average place if voters sort"),
        ("grades=A=10, B=5", "best first"),
        ("slug=other", "already exists"),
    ],
)
def test_a_bad_change_is_explained_and_none_is_made(contest, change, reason):
    make_contest(slug="other")
    before = configure()
    with pytest.raises(CommandError, match=reason):
        configure("state=open", change)
    assert configure() == before


def test_it_has_the_consequences_that_the_settings_page_has(contest):
    add_votes(contest, [("Item 1", "Item 2", "left")])
    slug = configure("access=unlisted", "fixed_k=32", "state=open")["slug"]
    assert re.fullmatch("test-[0-9a-f]{24}", slug)
    assert ratings(contest) == {"Item 1": 1516, "Item 2": 1484}
    assert configure("access=unlisted", slug=slug)["slug"] == slug

    Contest.objects.update(closes_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert configure(slug=slug)["state"] == "closed"
    assert configure("state=open", slug=slug)["closes_at"] == ""
    assert not reloaded(contest).is_closed


def test_an_aim_brings_its_official_order_unless_another_is_chosen(contest):
    def aimed(*changes):
        printed = configure(*changes)
        assert configure(*(f"{name}={value}" for name, value in printed.items())) == printed
        return printed["aim"], printed["order"], printed["pairing"]

    assert aimed() == ("winners", "elo", "adaptive")
    assert aimed("aim=sort") == aimed("pairing=adaptive") == ("sort", "place", "adaptive")
    with pytest.raises(CommandError, match="average place if voters sort"):
        configure("order=bt")
    assert aimed("pairing=Random") == ("random", "elo", "random")
    assert aimed("pairing=adaptive") == ("winners", "elo", "adaptive")
    assert aimed("aim=order") == ("order", "bt", "adaptive")
    assert aimed("order=elo") == aimed("quota=5") == ("order", "elo", "adaptive")
