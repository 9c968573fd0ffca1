"""Entries, reports and the embed: what comes in from visitors."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from ratings import tasks
from ratings.editing import contests, invitations, items
from ratings.imports.item_import import import_items
from ratings.models import File, ItemReport, Vote
from ratings.storage import files
from tests.factories import jpeg, make_contest
from tests.forms import form_with
from tests.voters import Visitor

CONSENT = {"has_right": "on", "has_consent": "on"}


@pytest.fixture
def contest(owner):
    return make_contest(2, owner=owner, allows_entries=True, allows_embedding=True)


def enter(client, data=None, **fields):
    picture = {"picture_file": SimpleUploadedFile("a.jpg", data or jpeg(1))}
    return client.post("/c/test/enter/", {"title": "Entry"} | picture | fields, follow=True)


def test_an_entry_needs_consent_and_shows_nowhere_until_approved(contest, client, owner_client):
    enter(client, has_right="on")
    assert contest.items.count() == 2
    assert "once it is approved" in enter(client, **CONSENT).text
    entry = contest.items.get(title="Entry")
    assert entry.consented_at
    picture = contest.picture_url(entry.file, 800)
    assert [client.get(path).status_code for path in (picture, "/c/test/items/3/")] == [404, 404]
    assert "Entry" not in client.get("/c/test/leaderboard/").text
    assert len(Visitor(client, contest.url).pending_ballots) == 1

    assert "1 entry to approve" in owner_client.get("/manage/test/").text
    owner_client.post("/manage/test/items/3/status/", {"status": "active"})
    assert client.get(picture).status_code == 200
    assert len(Visitor(client, contest.url).pending_ballots) == 3


def test_a_broken_or_repeated_entry_is_refused_with_its_reason(contest, client):
    assert 'role="alert"' in enter(client, b"no picture", **CONSENT).text
    enter(client, **CONSENT)
    assert "entered already" in enter(client, **CONSENT).text
    assert contest.items.count() == 3


def test_an_invited_entrant_is_its_author_whatever_they_type(contest, client):
    invitations.invite(contest, ["Member 1"])
    client.get(invitations.current(contest).get().link(contest.url))
    enter(client, author="Someone else", **CONSENT)
    assert contest.items.get(title="Entry").author == "Member 1"


def test_an_item_is_reported_from_a_ballot_and_taken_down(contest, client, owner_client):
    (ballot,) = Visitor(client, contest.url).pending_ballots
    address = f"/c/test/report/?ballot={ballot.fields['ballot']}"
    assert "That pair is gone" in Client().get(address, follow=True).text
    form_with(client, address, "Send").send(side="right", reason="It is <b>mine</b>")
    item = ItemReport.objects.get().item
    assert item.title == ballot.right
    assert "It is &lt;b&gt;mine" in owner_client.get("/manage/test/items/").text
    owner_client.post(f"/manage/test/items/{item.number}/status/", {"status": "retired"})
    assert not ItemReport.objects.exists()


@pytest.mark.parametrize("meanwhile", ["closed", "other retired", "own retired", "voted"])
def test_a_report_survives_what_happens_while_it_is_written(contest, client, meanwhile):
    voter = Visitor(client, contest.url)
    (ballot,) = voter.pending_ballots
    form = form_with(client, f"/c/test/report/?ballot={ballot.fields['ballot']}", "Send")
    if meanwhile == "closed":
        contests.set_state(contest, "closed")
    elif meanwhile == "voted":
        voter.vote()
    else:
        title = ballot.left if meanwhile == "own retired" else ballot.right
        items.set_status(contest.items.get(title=title), "retired")
    voter.reload()
    assert "Thank you" in form.send(side="left", reason="Rude").text
    reported = [report.item.title for report in ItemReport.objects.all()]
    assert reported == ([] if meanwhile == "own retired" else [ballot.left])


def test_a_report_from_an_items_page_returns_there(contest, client):
    sent = form_with(client, "/c/test/items/2/report/", "Send").send(reason="Rude")
    assert sent.redirect_chain == [("/c/test/items/2/", 302)]
    assert ItemReport.objects.get().item.number == 2


def test_an_entry_that_comes_after_closing_keeps_its_text_and_says_why(contest, client):
    contests.set_state(contest, "closed")
    page = enter(client, **CONSENT).text
    assert all(part in page for part in ("stopped taking", 'value="Entry"', "Back to the contest"))
    assert contest.items.count() == 2


def test_an_embed_links_to_the_results_and_explains_itself_once_switched_off(contest, client):
    start = re.search(r'id="start".*?href="(.*?)"', client.get("/c/test/embed/").text)[1]
    assert '/c/test/leaderboard/" target="_blank"' in Visitor(client, start).reload().text
    contests.update(contest, {"allows_embedding": False})
    off = client.get(start)
    assert ("switched it off" in off.text, "X-Frame-Options" in off) == (True, False)


def test_an_embed_votes_by_its_signed_token_and_never_by_cookie(contest):
    client = Client(enforce_csrf_checks=True)
    start = re.search(r'id="start".*?href="(.*?)"', client.get("/c/test/embed/").text)[1]
    embedded = Visitor(client, start)
    assert embedded.vote().status_code == embedded.undo().status_code == 200
    assert not client.cookies.get("voter")

    (ballot,) = Visitor(client, contest.url).pending_ballots
    for token in ("", client.cookies["voter"].value):
        fields = ballot.fields | {"choice": "left", "voter": token}
        assert client.post("/c/test/embed/vote/", fields).status_code == 400
    assert Vote.objects.count() == 1


def test_a_link_has_a_preview_that_a_stranger_can_fetch(db, client):
    make_contest(0, pictures=2)
    image = re.search(r'og:image" content="(.*?)"', client.get("/c/test/").text)[1]
    assert Client().get(image)["Content-Type"] == "image/jpeg"


def test_a_waiting_entry_does_not_stand_in_for_the_owners_item(contest, client, tmp_path):
    client.post("/c/test/enter/", {"title": "Free lunch"} | CONSENT)
    (tmp_path / "ideas.txt").write_text("Free lunch")
    assert import_items(contest, [tmp_path / "ideas.txt"]).added
    assert contest.items.filter(title="Free lunch").count() == 2


def refused_entry(client, data=None, **fields):
    """The form as it comes back."""
    page = enter(client, data, **fields).text
    assert 'role="alert"' in page
    return form_with(client, "/c/test/enter/", "Send my entry", page)


def test_a_refused_entry_keeps_its_picture(contest, client):
    form = refused_entry(client, link="not an address", **CONSENT)
    again = form.send(link="", has_right=None)
    assert "“a.jpg” is kept" in again.text
    assert "Thank you" in form_with(client, form.action, "Send", again.text).send(**CONSENT).text
    entry = contest.items.get(title="Entry")
    assert (entry.file.width, files.is_stored(entry.file)) == (64, True)


@pytest.mark.parametrize("fate", ["unusable", "dropped"])
def test_an_entry_goes_without_its_picture_only_when_its_sender_says_so(contest, client, fate):
    form = refused_entry(client, b"no picture" if fate == "unusable" else None)
    File.objects.update(unused_since=1)
    tasks.tidy()
    assert list(files.files_of(contest)) == []
    assert re.search("Choose (it|your picture) again", form.send(**CONSENT).text)
    assert contest.items.count() == 2
    assert "Thank you" in form.send(without_picture="on", **CONSENT).text
    assert contest.items.get(title="Entry").file is None
