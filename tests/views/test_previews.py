"""Lists and logs in the browser: read, map, preview, apply."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ratings.editing import contests, items
from ratings.models import Vote
from ratings.storage import files
from ratings.views.manage import previews
from tests.factories import make_contest, reloaded, run_jobs
from tests.forms import form_with

pytestmark = pytest.mark.django_db

ITEMS, VOTES = "/manage/test/items/add/", "/manage/test/votes/"


@pytest.fixture
def contest(owner):
    return make_contest(2, owner=owner)


@pytest.fixture
def preview(owner_client):
    def send(address, pasted="", **texts):
        uploads = {
            field: SimpleUploadedFile("a.csv", text.encode()) for field, text in texts.items()
        }
        return owner_client.post(address, {"pasted": pasted, **uploads}, follow=True)

    return send


def button(page, label):
    return form_with(page.client, page.request["PATH_INFO"], label, page.text)


def titles(contest):
    return list(
        contest.items.filter(status="active").order_by("number").values_list("title", flat=True)
    )


def test_a_paste_and_a_file_are_previewed_together_and_added_once(contest, preview):
    pasted = "Crosby, Stills & Nash\r\n1984\r\n\r\nitem 1\r\nÉclair"
    page = preview(ITEMS, pasted, list="title,author\nÉclair,Baker\nBun,Baker")
    assert "Would add 4 items. Would skip 2 duplicates" in page.text
    assert contest.items.count() == 2
    add = button(page, "Add the list")
    assert "Added 4 items" in add.send().text
    assert "used already" in add.send(again="1").text
    assert titles(contest)[2:] == ["Éclair", "Bun", "Crosby, Stills & Nash", "1984"]
    assert (reloaded(contest).counters.active_items, list(files.files_of(contest))) == (6, [])


def test_cancel_keeps_the_pasted_text(contest, preview, owner_client):
    page = preview(ITEMS, "\r\nTea <b>\r\nCake")
    cancel = page.text.split('">Cancel')[0].rpartition('href="')[2]
    assert form_with(owner_client, cancel, "Preview the").fields["pasted"].split() == [
        "Tea",
        "<b>",
        "Cake",
    ]


def test_columns_are_chosen_beside_their_first_rows(contest, preview):
    page = preview(ITEMS, list="When,Wish,From\n3/4/2024,Bike racks,Entrant A")
    assert ("Which column holds the titles" in page.text, "Add the list" in page.text) == (
        True,
        False,
    )
    page = button(page, "Preview again").send(**{"0-column-2": "title"})
    page = button(page, "Preview again").send(**{"0-column-1": "title"})
    # A choice that has not been previewed is not applied.
    page = button(page, "Add the list").send(**{"0-column-2": "author"})
    assert contest.items.count() == 2
    button(page, "Add the list").send()
    item = contest.items.get(number=3)
    assert (item.title, item.author, item.columns) == (
        "Bike racks",
        "Entrant A",
        [["When", "3/4/2024"]],
    )


def test_what_changed_since_the_preview_is_not_overwritten_unseen(contest, preview):
    items.edit(contest.items.get(number=1), {"author": "Right"})
    page = preview(ITEMS, "title,author\nItem 1,Wrong\nItem 2,")
    assert "There is nothing new" in page.text
    page = button(page, "Preview again").send(**{"0-corrections": "replace"})
    assert "<del>Right</del>" in page.text
    items.edit(contest.items.get(number=1), {"author": "Newer"})
    assert "has changed since the preview" in button(page, "Add the list").send().text
    assert contest.items.get(number=1).author == "Newer"


def test_a_bad_log_names_its_rows_and_adds_nothing(contest, preview):
    page = preview(VOTES, log="left,right,winner\nA,B,left\nA,B,maybe\n,B,left")
    assert all(text in page.text for text in ("Row 3: ", "Row 4: "))
    button(page, "Preview again").send(add="yes")
    assert (Vote.objects.count(), contest.items.count()) == (0, 2)


def test_a_log_given_as_items_is_previewed_as_votes_and_can_be_taken_back(contest, preview):
    contests.set_state(contest, "closed")
    page = preview(ITEMS, list="id,winner,loser\n0,Item 1,New")
    assert all(text in page.text for text in ("1 vote and 1 item", "its published results"))
    page = button(page, "Add the votes").send()
    assert (Vote.objects.count(), len(titles(contest))) == (1, 3)
    take_back = button(page, "Take back")
    assert "Took back 1 vote and 1 item" in take_back.send().text
    button(preview(VOTES, log="winner,loser\nItem 1,Item 2"), "Add the votes").send()
    assert "taken back already" in take_back.send().text
    assert (Vote.objects.count(), len(titles(contest))) == (1, 2)


def test_a_large_file_is_previewed_and_added_in_the_background(contest, preview, monkeypatch):
    monkeypatch.setattr(previews, "_QUICK_BYTES", 5)
    page = preview(VOTES, log="winner,loser\nA,B")
    address = page.request["PATH_INFO"]
    assert "waiting its turn" in page.text
    run_jobs()
    assert page.client.get(address, headers={"HX-Request": "true"})["HX-Refresh"]
    form_with(page.client, address, "Add the votes").send()
    assert Vote.objects.count() == 0
    run_jobs()
    assert Vote.objects.count() == 1


def test_a_table_of_thousands_of_columns_can_be_confirmed(contest, preview):
    names = ["Comment"] * 2260
    page = preview(ITEMS, list=f"{','.join(names)},Summary\n{',' * 2259}Late remark,Slow search")
    button(page, "Add the list").send()
    item = contest.items.get(title="Slow search")
    assert (len(item.columns), item.columns[-1]) == (2260, ["Comment (2260)", "Late remark"])
