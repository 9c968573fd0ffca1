import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.browser.acting import LOOKING_MS, ballot, click, expect_votes, press, sides, token
from tests.browser.conftest import DESKTOP, PHONE, assert_accessible, assert_fits


def test_a_click_counts_shows_its_points_and_reaches_the_leaderboard(page, fresh):
    page.goto(f"/c/{fresh()}/")
    left, right = sides(page)
    assert "points" not in page.content()
    click(page, "right")
    expect(page.locator(".said")).to_have_text("Saved. Your pick +80, the other −80 points.")
    expect(page.get_by_role("status")).to_contain_text("Your pick +80")
    assert set(sides(page)) != {left, right}
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile(f"{right}.*1580", re.DOTALL))


def test_keys_vote_tie_skip_and_undo(page, site, fresh):
    slug = fresh()
    page.goto(f"/c/{slug}/")
    for key in ("ArrowLeft", "ArrowRight", "t", "s"):
        press(page, key)
    expect_votes(page, 3)
    pair = sides(page)
    press(page, "ArrowLeft")
    page.keyboard.press("u")
    expect(page.locator(".said")).to_contain_text("Undone")
    expect_votes(page, 3)
    assert sides(page) == pair
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert [vote["winner"] for vote in site.export(slug, "votes")] == ["left", "right", "tie"]


def test_tabbing_to_a_button_keeps_its_place_from_pair_to_pair(page):
    page.goto("/c/inventions/")
    while page.evaluate("document.activeElement.value") != "right":
        page.keyboard.press("Tab")
    for _ in range(5):
        press(page, "Enter")
    expect_votes(page, 5)
    expect(ballot(page).locator("[value=right]")).to_be_focused()


def test_a_double_click_or_a_held_key_is_one_vote(page):
    page.goto("/c/inventions/")
    ballot(page).locator("[value=left]").dblclick()
    expect_votes(page, 1)
    for _ in range(4):
        page.wait_for_timeout(LOOKING_MS)
        page.keyboard.down("ArrowLeft")
    expect_votes(page, 2)


def test_zoom_does_not_vote(page):
    page.goto("/c/posters/")
    before = token(page)
    page.get_by_role("link", name="Zoom the left picture").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_be_visible()
    press(page, "ArrowLeft")
    page.get_by_role("dialog").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect_votes(page, 0)
    assert token(page) == before


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_pictures_stand_side_by_side_uncropped_and_nothing_moves(new_page, device):
    page = new_page(**device)
    page.add_init_script(
        """window.shifted = 0;
        new PerformanceObserver((list) => list.getEntries().forEach((e) => (shifted += e.value)))
          .observe({ type: "layout-shift", buffered: true })"""
    )
    page.goto("/c/posters/")
    assert page.evaluate("shifted") == 0

    def boxes():
        return [button.bounding_box() for button in ballot(page).locator("button").all()]

    first = left, right, *_ = boxes()
    assert (left["y"], left["width"]) == (right["y"], pytest.approx(right["width"], abs=0.1))
    assert left["x"] + left["width"] < right["x"]
    assert left["width"] > 0.44 * device["viewport"]["width"]
    for _ in range(4):
        click(page)
        page.mouse.move(0, 0)
        assert boxes() == first
    expect(ballot(page).locator("img").first).to_have_css("object-fit", "contain")
    assert_fits(page)


def test_the_voting_page_is_light(page):
    sizes = []

    def weigh(response):
        if "/pictures/" not in response.url:
            assert response.headers.get("content-encoding") == "gzip" or len(response.body()) < 400
            sizes.append(len(gzip.compress(response.body(), 6)))

    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto("/c/posters/")
    for response in responses:
        weigh(response)
    assert len(sizes) >= 6
    assert sum(sizes) < 55_000


def test_voting_and_undo_work_with_javascript_off(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/c/inventions/")
    expect(page.locator("form.ballot:visible")).to_have_count(1)
    pair = sides(page)
    ballot(page).locator("[value=left]").click()
    expect(page.locator(".said")).to_contain_text("Your pick +")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".count")).to_contain_text("cast 0 votes")
    assert sides(page) == pair


def test_offline_clicks_are_shown_as_unsaved_and_saved_later(page, site, fresh):
    slug = fresh()
    page.goto(f"/c/{slug}/")
    page.context.set_offline(True)
    click(page)
    click(page)
    expect(page.locator("#unconfirmed")).to_contain_text("No connection. 2 clicks not saved yet")
    assert site.export(slug, "votes") == []
    page.context.set_offline(False)
    expect_votes(page, 2)
    expect(page.locator("form.ballot")).to_have_count(3)


@pytest.mark.parametrize("fault", ["reply lost", "server busy", "sign-in page of a Wi-Fi"])
def test_a_vote_without_a_real_answer_is_sent_again_and_counts_once(page, site, fresh, fault):
    def spoil(route):
        if fault == "reply lost":
            route.fetch()
            route.abort()
        else:
            route.fulfill(status=503 if fault == "server busy" else 200, body="<h1>Hello</h1>")

    slug = fresh()
    page.goto(f"/c/{slug}/")
    page.route("**/vote/", spoil, times=2)
    click(page)
    expect(page.locator("#unconfirmed")).to_contain_text("not saved yet")
    expect_votes(page, 1)
    expect(page.locator("form.ballot")).to_have_count(3)
    assert len(site.export(slug, "votes")) == 1


def test_an_unsaved_click_survives_closing_the_tab(page, site, fresh):
    slug = fresh()
    # A tab that closes is no longer kept offline, so its last try could get through.
    page.add_init_script("navigator.sendBeacon = () => false")
    page.goto(f"/c/{slug}/")
    page.context.set_offline(True)
    click(page)
    expect(page.locator("#unconfirmed")).to_contain_text("not saved yet")
    page.evaluate("() => { XMLHttpRequest.prototype.send = () => {}; }")
    page.close()
    assert site.export(slug, "votes") == []
    page.context.set_offline(False)
    later = page.context.new_page()
    later.goto(f"/c/{slug}/")
    expect_votes(later, 1)


def test_two_tabs_share_their_ballots_and_count_each_once(page):
    page.goto("/c/inventions/")
    other = page.context.new_page()
    other.goto("/c/inventions/")
    click(page, "left")
    click(page, "left")
    expect_votes(page, 2)
    click(other, "right")
    expect(other.locator(".said")).to_contain_text("Your first answer stands")
    assert token(other) == token(page)
    click(other, "right")
    expect_votes(other, 3)


def test_back_shows_the_current_ballot(page):
    page.goto("/c/inventions/")
    click(page)
    expect_votes(page, 1)
    current = token(page)
    page.get_by_role("link", name="Leaderboard").click()
    page.go_back()
    expect_votes(page, 1)
    assert token(page) == current


def test_a_voter_whose_cookie_is_gone_is_told_and_can_go_on(page):
    page.goto("/c/inventions/")
    stale = token(page)
    page.context.clear_cookies(name="voter")
    click(page)
    expect(page.locator(".said")).to_contain_text("not counted")
    expect(page.locator("form.ballot")).to_have_count(3)
    assert token(page) != stale
    click(page)
    expect_votes(page, 1)


def test_the_last_pair_leads_to_a_friendly_end_which_undo_reopens(page, fresh):
    page.goto(f"/c/{fresh(3)}/")
    for _ in range(3):
        click(page)
    expect(page.get_by_role("heading", name="You have seen every pair")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Undo").click()
    expect(ballot(page)).to_be_visible()
    expect(page.locator(".ending")).to_have_count(0)


def test_the_leaderboard_searches_and_refreshes_by_itself(page, site, fresh):
    slug = fresh(12)
    page.goto(f"/c/{slug}/leaderboard/")
    page.get_by_role("searchbox").fill("item 1")
    expect(page.locator("tbody tr")).to_have_count(4)
    site.visitor(slug).vote()
    expect(page.locator("#standings")).to_contain_text("1 vote on 12 items", timeout=15_000)
    expect(page.locator("tbody tr")).to_have_count(4)
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_long_idea_can_be_read_in_full_on_a_phone_without_voting(new_page, fresh):
    page = new_page(**PHONE)
    page.goto(
        f"/c/{fresh([f'Idea {n} ' + 'goes on and on ' * 30 + 'to its end' for n in (1, 2)])}/"
    )
    page.get_by_role("button", name="Read all of the left item").click()
    expect(page.get_by_role("dialog").get_by_text("to its end")).to_be_in_viewport(ratio=1)
    assert_accessible(page)
    page.get_by_role("button", name="Close").click()
    expect_votes(page, 0)
