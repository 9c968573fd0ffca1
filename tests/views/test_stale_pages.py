"""An action does what its page showed: once, to those things, changing only what was changed."""

from copy import deepcopy
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F
from django.test import Client
from django.utils import timezone

from ratings.editing import contests, invitations, items
from ratings.models import Contest, ItemReport, Job, Status, Submission
from tests.factories import jpeg, make_contest, reloaded
from tests.forms import form_with
from tests.voters import Visitor

SETTINGS = "/manage/test/settings/"


@pytest.fixture
def contest(owner):
    return make_contest(20, owner=owner, allows_entries=True, description="Two\nlines")


def admin_page(contest):
    return f"/admin/ratings/contest/{contest.pk}/change/"


@pytest.mark.parametrize("where", ["settings", "admin"])
def test_a_stale_form_saves_only_what_was_changed_in_it(contest, owner_client, where):
    later = datetime(2040, 1, 2, 3, 4, 56, tzinfo=UTC)
    contests.update(contest, {"closes_at": later, "quota": 5})
    stale = form_with(
        owner_client, SETTINGS if where == "settings" else admin_page(contest), "Save"
    )
    newer = {"access": "invited", "results": "staff", "captions": "on", "description": "New"}
    form_with(owner_client, SETTINGS, "Save").send(**newer, allows_entries=None, fixed_k="32")
    owner_client.post("/manage/test/state/", {"state": "closed"})
    expected = Contest.objects.values().get() | {"question": "Which now?", "quota": None}
    assert (expected["access"], expected["state"], expected["closes_at"]) == (
        "invited",
        "closed",
        later,
    )

    stale.send(question="Which now?", quota="")
    assert (Contest.objects.values().get(), reloaded(contest).counters.fixed_k) == (expected, 32)


def test_the_admin_keeps_the_rules_of_the_closing_time(contest, owner_client):
    form = form_with(owner_client, admin_page(contest), "Save")
    assert "That time has passed" in form.send(closes_at_0="2020-01-01", closes_at_1="10:00").text
    assert reloaded(contest).closes_at is None

    Contest.objects.update(closes_at=timezone.now() - timedelta(hours=1))
    form_with(owner_client, admin_page(contest), "Save").send(closes_at_0="2040-01-01")
    assert (reloaded(contest).closes_at.year, reloaded(contest).is_closed) == (2040, True)


@pytest.mark.parametrize("where", ["/manage/test/items/1/", "/admin/ratings/item/{}/change/"])
def test_a_stale_item_form_keeps_what_was_added_since(contest, owner_client, where):
    item = contest.items.get(number=1)
    stale = form_with(owner_client, where.format(item.pk), "Save")
    items.edit(item, {"author": "Member 1"})
    stale.send(title="Renamed")
    item.refresh_from_db()
    assert (item.title, item.author, item.author_key) == ("Renamed", "Member 1", "member 1")


def test_a_stale_open_button_does_not_reopen(contest, owner_client):
    contests.update(contest, {"state": "draft"})
    stale = form_with(owner_client, "/manage/test/", "Open voting")
    contests.update(contest, {"state": "closed"})
    assert "Nothing was changed" in stale.send().text
    assert reloaded(contest).is_closed


def test_a_stale_delete_button_spares_an_item_that_is_back(contest, owner_client):
    item = contest.items.get(number=1)
    items.set_status(item, Status.RETIRED)
    stale = form_with(owner_client, "/manage/test/items/?status=retired", "Delete")
    items.set_status(item, Status.ACTIVE)
    assert "Nothing was changed" in stale.send().text
    assert contest.items.get(number=1).title == "Item 1"


def test_only_the_voters_that_were_shown_are_excluded_or_counted_again(contest, owner_client):
    def same_side_clicker():
        voter = Visitor(Client(), contest.url)
        for _ in range(12):
            voter.vote("left")

    def excluded():
        return list(contest.voters.order_by("pk").values_list("excluded", flat=True))

    same_side_clicker()
    stale = form_with(owner_client, "/manage/test/voters/", "Exclude the 1 flagged")
    same_side_clicker()
    same_side_clicker()
    stale.send()
    assert excluded() == [True, False, False]
    stale = form_with(owner_client, "/manage/test/voters/", "Count the 1 excluded")
    form_with(owner_client, "/manage/test/voters/", "Exclude the 2 flagged").send()
    stale.send()
    assert excluded() == [False, True, True]


def test_news_that_came_after_the_page_is_not_dismissed_with_it(contest, owner_client):
    def news(text):
        ItemReport.objects.create(contest=contest, item=contest.items.first(), reason=text)
        Job.objects.create(contest=contest, label=text, stage=Job.Stage.FAILED)

    news("Seen")
    stale = [form_with(owner_client, "/manage/test/items/", each) for each in ("Keep", "Dismiss")]
    news("Unseen")
    for form in stale:
        form.send()
    assert (ItemReport.objects.get().reason, Job.objects.get().label) == ("Unseen", "Unseen")


def test_a_stale_new_link_button_spares_the_link_that_was_sent(contest, owner_client):
    invitations.invite(contest, ["Guest 1"])
    invitations.revoke(invitations.current(contest).get())
    tabs = [form_with(owner_client, "/manage/test/share/", "New link") for _ in range(2)]
    keys = [tab.send() and invitations.current(contest).get().key for tab in tabs]
    assert keys[0] == keys[1]


def twice(form, **typed):
    """As in a double click, the browser drops the first reply, cookies and all."""

    def answers():
        return {name: value() if callable(value) else value for name, value in typed.items()}

    cookies = deepcopy(form.client.cookies)
    form.client.post(form.action, form.fields | answers())
    form.client.cookies = cookies
    return form.send(**answers()).text


def test_a_double_click_acts_once_and_shows_the_first_outcome(contest, owner_client):
    twice(form_with(owner_client, "/manage/", "Create"), title="New")
    assert Contest.objects.filter(title="New").count() == 1

    page = twice(form_with(owner_client, "/manage/test/share/", "Make inv"), names="Guest 1")
    assert (page.count("Made 1 invitation"), "Invited already" in page) == (1, False)

    preview = form_with(owner_client, "/manage/test/items/add/", "Preview").send(pasted="One more")
    page = twice(form_with(owner_client, "", "Add the list", preview.text))
    assert ("Added 1 item" in page, "failed" in page) == (True, False)

    visitor = Client()
    page = twice(form_with(visitor, "/c/test/items/1/report/", "Send"), reason="Mine")
    assert (ItemReport.objects.count(), "Thank you" in page) == (1, True)

    entry = {"title": "Entry", "has_right": "on", "has_consent": "on"}
    entry["picture_file"] = lambda: SimpleUploadedFile("a.jpg", jpeg(1))
    page = twice(form_with(visitor, "/c/test/enter/", "Send"), **entry)
    assert ("Thank you" in page, "entered already" in page) == (True, False)

    page = twice(form_with(owner_client, SETTINGS, "Delete"), confirm="delete")
    assert "is deleted" in page


def test_a_form_that_is_sent_again_on_purpose_acts_again(owner_client):
    form = form_with(owner_client, "/manage/", "Create")
    for title in ("A", "B", "A"):
        form.send(title=title)
    form_with(owner_client, "/manage/", "Create").send(title="A")
    assert Contest.objects.count() == 4
    form.send(title="C")
    Submission.objects.update(time=F("time") - 10)
    form.send(title="C")
    assert Contest.objects.count() == 6


def test_a_double_click_signs_in(owner, client):
    owner.set_password("a password")
    owner.save()
    page = twice(form_with(client, "/login/", "Sign in"), username="owner", password="a password")
    assert "My contests" in page
