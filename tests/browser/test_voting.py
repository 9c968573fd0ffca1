import gzip
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.acting import LOOKING_MS, ballot, click, expect_votes, press, sides, token
from tests.browser.conftest import assert_accessible, change_contest, sign_in


def test_a_click_counts_shows_its_points_and_reaches_the_leaderboard(page, fresh):
    page.goto(f"/c/{fresh()}/")
    left, right = sides(page)
    assert "1500" not in page.locator("main").inner_text()
    click(page, "right")
    expect(page.locator("#judged a")).to_have_text([f"{left}1420 −80", f"{right}1580 +80"])
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert set(sides(page)) != {left, right}
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text(re.compile(f"{right}.*1580", re.DOTALL))


def test_keys_vote_tie_skip_and_undo(page, site, fresh):
    slug = fresh()
    change_contest(site, slug, "results = 'on_closing'")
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
    expect(page.locator("#judged .pick")).to_contain_text(pair[0])
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".count")).to_contain_text("cast 0 votes")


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
    page.context.clear_cookies(name=re.compile("voter|first_key"))
    click(page)
    expect(page.locator(".said")).to_contain_text("not counted")
    expect(page.locator("form.ballot")).to_have_count(3)
    assert token(page) != stale
    click(page)
    expect_votes(page, 1)


def test_the_last_pair_leads_to_a_friendly_end_which_undo_reopens(page, fresh):
    page.goto(f"/c/{fresh(3)}/")
    for choice in ("left", "left", "skip"):
        click(page, choice)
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
    expect(page.locator("#standings")).to_contain_text("1 vote · 12 items", timeout=15_000)
    expect(page.locator("tbody tr")).to_have_count(4)
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_search_outlasts_a_refresh_under_way_and_a_change_of_order(page, fresh):
    page.goto(f"/c/{fresh(12)}/leaderboard/")
    held = []
    page.route(re.compile(r"leaderboard/"), lambda route: held.append(route))
    with page.expect_request(re.compile(r"leaderboard/$")):
        pass
    with page.expect_request(re.compile("q=item")):
        page.get_by_role("searchbox").fill("item 1")
    page.wait_for_timeout(100)
    for route in held:
        route.continue_()
        page.wait_for_timeout(200)
    page.unroute_all()
    expect(page.locator("tbody tr")).to_have_count(4, timeout=2000)
    page.get_by_label("Statistics").check()
    page.get_by_label("Bradley–Terry", exact=True).check()
    page.wait_for_url(re.compile(r"q=item.*order=bt"))
    expect(page.locator(".statistics tbody tr")).to_have_count(4)


def test_open_pages_notice_when_the_clock_closes_a_contest(new_page, site, fresh):
    slug = fresh(2)
    pages = [new_page(), new_page(), sign_in(new_page())]
    site.run("configure", slug, f"closes_at={datetime.now(UTC) + timedelta(seconds=20)}")
    for page, address in zip(
        pages, ("/", f"/c/{slug}/leaderboard/", f"/manage/{slug}/"), strict=True
    ):
        page.goto(address)
        expect(page.locator(".badge").first).to_have_text("Open")
    title = slug.replace("-", " ").capitalize()
    for place in (pages[0].locator("li.card", has_text=title), *pages[1:]):
        expect(place.locator(".badge").first).to_have_text("Closed", timeout=40_000)
