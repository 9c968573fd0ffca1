"""A click counts for the voter who made it, or that voter is told why it did not."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import ballot, click, expect_votes, press, token
from tests.browser.conftest import assert_accessible, change_contest, sign_in

VOTES = "**/vote/"


def notice(page):
    return page.locator("#uncounted")


def click_offline(page, times):
    page.route(VOTES, lambda route: route.abort())
    for _ in range(times):
        click(page)
    expect(page.locator("#unconfirmed")).to_contain_text("not saved yet")


def visit(page, address):
    """In another tab of the same browser."""
    tab = page.context.new_page()
    tab.goto(address)
    return tab


def leave_offline(page):
    """Close the tab without its last try getting through."""
    page.evaluate("navigator.sendBeacon = () => false")
    page.close()


@pytest.fixture
def invited(new_page, site, fresh):
    """A contest by invitation: its slug, and the links of two invitees."""
    slug = fresh()
    change_contest(site, slug, "access = 'invited'")
    owner = sign_in(new_page())
    owner.goto(f"/manage/{slug}/share/")
    owner.get_by_label("Names, one a line").fill("Guest 1\nGuest 2")
    owner.get_by_role("button", name="Make invitations").click()
    return slug, *(owner.get_by_label(f"Link for Guest {n}").input_value() for n in (1, 2))


def voters(site, slug):
    return [vote["voter"] for vote in site.export(slug, "votes")]


def test_the_report_outlasts_later_votes_and_a_reload_until_dismissed(page):
    page.goto("/c/inventions/")
    other = visit(page, page.url)
    click(other, "right")
    expect_votes(other, 1)
    place = ballot(page).bounding_box()
    click_offline(page, 2)
    page.unroute(VOTES)
    expect_votes(page, 2)
    expect(page.locator(".said")).to_contain_text("Saved")
    expect(notice(page)).to_contain_text("1 click was not counted: you had already answered")
    assert ballot(page).bounding_box() == place
    assert_accessible(page)
    page.reload()
    page.get_by_role("button", name="Dismiss").click()
    expect(notice(page)).to_be_hidden()
    page.reload()
    expect(notice(page)).to_be_hidden()


@pytest.mark.parametrize("results", ["live", "staff"], ids=["podium", "closed page"])
def test_a_voter_who_returns_after_closing_is_told_what_came_too_late(page, site, fresh, results):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    slug = fresh()
    page.goto(f"/c/{slug}/")
    page.route(VOTES, lose_the_reply)
    click(page)
    expect(page.locator("#unconfirmed")).to_contain_text("not saved yet")
    click_offline(page, 2)
    leave_offline(page)
    change_contest(site, slug, f"state = 'closed', results = '{results}'")

    later = visit(page, f"/c/{slug}/")
    heading = "The winners, after 1 vote" if results == "live" else "Voting has closed"
    expect(later.get_by_text(heading)).to_be_visible(timeout=15_000)
    expect(notice(later).locator("p")).to_have_text("2 clicks were not counted: voting had closed.")
    assert_accessible(later)


def test_an_undo_that_comes_too_late_is_reported(page, site, fresh):
    slug = fresh()
    page.goto(f"/c/{slug}/")
    click(page)
    expect_votes(page, 1)
    change_contest(site, slug, "state = 'closed'")
    press(page, "u")
    expect(notice(page)).to_contain_text("too late to undo")


def test_a_vote_and_its_undo_that_both_arrived_unconfirmed_are_not_reported(page):
    page.goto("/c/inventions/")
    fields = ballot(page).evaluate("(form) => Object.fromEntries(new FormData(form))")
    click_offline(page, 1)
    press(page, "u")
    for path in ("vote/", "undo/"):
        assert page.request.post(page.url + path, form=fields | {"choice": "left"}).ok
    page.unroute(VOTES)
    expect(page.locator(".said")).to_contain_text("Undone", timeout=15_000)
    expect(notice(page)).to_be_hidden()


def test_clicks_wait_for_their_own_voter_on_a_shared_device(page, site, invited):
    slug, first_link, second_link = invited
    page.goto(first_link)
    click_offline(page, 2)
    leave_offline(page)

    sent = []
    page.context.on("request", lambda request: sent.append(request.method))
    second = visit(page, second_link)
    click(second)
    expect_votes(second, 1)
    expect(notice(second)).to_be_hidden()
    assert sent.count("POST") == 1

    expect_votes(visit(page, first_link), 2)
    assert voters(site, slug) == ["Guest 2", "Guest 1", "Guest 1"]


@pytest.mark.parametrize("change", ["next guest", "next guest's page never came", "signed off"])
def test_a_stale_tab_keeps_its_clicks_and_takes_no_more(page, site, invited, change):
    slug, first_link, second_link = invited
    page.goto(first_link)
    click_offline(page, 2)
    if change == "next guest":
        visit(page, second_link)
        expect(notice(page)).to_contain_text("someone else")
    elif change == "signed off":
        visit(page, f"/c/{slug}/leave/").get_by_role("button", name="Sign out").click()
    else:
        page.request.get(second_link)
    page.unroute(VOTES)
    expect(notice(page)).to_contain_text("2 clicks are not counted yet", timeout=15_000)
    before = token(page)
    press(page, "ArrowLeft")
    assert token(page) == before
    assert_accessible(page)

    first = visit(page, first_link)
    expect_votes(first, 2)
    expect(notice(first)).to_be_hidden()
    expect(page.get_by_text("not counted yet")).to_be_hidden()
    assert voters(site, slug) == ["Guest 1", "Guest 1"]


def test_on_a_closed_contest_each_guest_hears_only_of_their_own_clicks(page, site, invited):
    slug, first_link, second_link = invited
    page.goto(first_link)
    click_offline(page, 1)
    leave_offline(page)
    change_contest(site, slug, "state = 'closed', results = 'staff'")
    expect(notice(visit(page, first_link))).to_contain_text("1 click was not counted")
    expect(notice(visit(page, second_link))).to_be_hidden()


@pytest.mark.parametrize("way_back", ["the link", "a reload"])
def test_an_invitees_clicks_follow_the_contest_to_a_secret_address(page, site, invited, way_back):
    slug, link, _ = invited
    page.goto(link)
    click_offline(page, 2)
    secret = site.run("configure", slug, "access=unlisted").stdout.split()[0].removeprefix("slug=")
    if way_back == "the link":
        leave_offline(page)
        page = visit(page, link)
    else:
        page.unroute(VOTES)
        page.get_by_role("button", name="Reload").click()
    expect_votes(page, 2)
    assert voters(site, secret) == ["Guest 1"] * 2


def test_the_old_address_does_not_bring_back_an_earlier_guest(page, site, invited):
    slug, first, second = invited
    page.goto(first)
    site.run("configure", slug, "access=unlisted")
    later = visit(page, second)
    expect(notice(page)).to_contain_text("someone else now votes")
    page.reload()
    expect(page.locator(".eyebrow")).to_contain_text("Guest 2")
    later.get_by_role("link", name="Not you?").click()
    later.get_by_role("button", name="Sign out").click()
    assert later.goto(f"/c/{slug}/").status == 404
