"""An owner maps, previews, adds and takes back, with a mouse, a finger or the keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PHONE, assert_accessible, assert_fits, sign_in

pytestmark = pytest.mark.once

FORM = "Timestamp,What is your idea?,From\n3/4/2024 9:15,Café on the roof,Entrant A\n"


def upload(page, label, data, button):
    page.get_by_label(label).set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": data}
    )
    page.get_by_role("button", name=button).click()


def choose(page, label, option):
    with page.expect_navigation():
        page.get_by_label(label).select_option(label=option)


def test_a_list_from_excel_for_mac_is_mapped_on_a_phone(new_page, site, fresh):
    page, slug = sign_in(new_page(**PHONE)), fresh(2)
    page.goto(f"/manage/{slug}/items/add/")
    page.get_by_label("Paste it").fill("Tea, hot")
    upload(page, "Or choose", FORM.encode("mac-roman"), "Preview the list")
    expect(page.get_by_role("alert")).to_have_text("Which column holds the titles?")
    assert_accessible(page)
    assert_fits(page)
    choose(page, "Which encoding", "Western (Excel for Mac)")
    choose(page, "What is your idea?", "Title")
    expect(page.get_by_label("What is your idea?")).to_be_focused()
    page.get_by_role("link", name="Cancel").click()
    expect(page.get_by_label("Paste it")).to_have_value("Tea, hot")
    page.go_back()
    choose(page, "From", "Author")
    assert_accessible(page)
    page.get_by_role("button", name="Add the list").dblclick()
    expect(page.get_by_text("Added 2 items")).to_be_visible()
    added = [(item["title"], item["author"]) for item in site.export(slug, "items")[2:]]
    assert added == [("Café on the roof", "Entrant A"), ("Tea, hot", None)]


def test_a_log_is_mapped_by_keyboard_added_and_taken_back(page, site, fresh):
    slug = fresh(2)
    sign_in(page).on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/manage/{slug}/votes/")
    upload(page, "A vote log", b"better,worse\nOak,Elm\nElm,Ash\n", "Preview the votes")
    for name, typed in (("better", "Winner"), ("worse", "Loser")):
        page.get_by_label(name, exact=True).press_sequentially(typed)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="Oak beat Elm")).to_be_visible()
    page.get_by_role("button", name="Add the votes").click()
    assert len(site.export(slug, "votes")) == 2
    assert_accessible(page)
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_text("Took back 2 votes and 3 items")).to_be_visible()
    assert (site.export(slug, "votes"), len(site.export(slug, "items"))) == ([], 2)
