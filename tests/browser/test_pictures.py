"""No vote is taken on a picture that was not shown."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import LOOKING_MS, ballot, click, expect_votes, press, token
from tests.browser.conftest import assert_accessible

pytestmark = pytest.mark.once

PICTURES = "**/pictures/**"


def assert_takes_no_vote(page):
    before = token(page)
    for key in ("ArrowLeft", "t"):
        press(page, key)
    page.wait_for_timeout(LOOKING_MS)
    ballot(page).locator("[value=right]").click(force=True)
    assert token(page) == before


def boxes(page):
    page.mouse.move(0, 0)
    return ballot(page).evaluate(
        """(form) => [...form.querySelectorAll("button")].map((button) =>
          [button.offsetLeft, button.offsetTop, button.offsetWidth, button.offsetHeight])"""
    )


def test_pictures_lost_with_the_connection_are_loaded_again(page):
    page.route(PICTURES, lambda route: route.abort())
    page.goto("/c/posters/")
    assert_takes_no_vote(page)
    expect(ballot(page).get_by_text("did not load").first).to_be_visible()
    assert_accessible(page)
    broken = boxes(page)
    page.unroute(PICTURES)
    click(page)
    click(page)
    expect_votes(page, 2)
    assert boxes(page) == broken


@pytest.mark.parametrize("skips", [0, 3], ids=["first pair", "later pair"])
def test_a_pair_waits_for_its_slower_picture(page, skips):
    waiting = []
    page.route(PICTURES, lambda route: waiting.append(route))
    page.goto("/c/posters/", wait_until="domcontentloaded")
    for _ in range(skips):
        click(page, "skip")
    left, right = (ballot(page).locator(f"[value={side}]") for side in ("left", "right"))
    expect(left.get_by_text("Loading")).to_be_visible()

    name = left.locator("img").get_attribute("src").rpartition("/")[2]
    page.route(f"**/{name}", lambda route: route.continue_())
    for route in [route for route in waiting if route.request.url.endswith(name)]:
        waiting.remove(route)
        route.continue_()
    expect(left.get_by_text("Loading")).to_be_hidden()
    expect(right.get_by_text("Loading")).to_be_visible()
    assert_takes_no_vote(page)

    page.route(PICTURES, lambda route: route.continue_())
    while waiting:
        waiting.pop().continue_()
    click(page)
    expect_votes(page, 1)


def test_a_pair_with_a_lost_file_can_be_skipped(page):
    page.route(PICTURES, lambda route: route.fulfill(status=404))
    page.goto("/c/posters/")
    expect(page.get_by_role("status")).to_contain_text("did not load")
    click(page, "skip")
    expect(page.locator(".said")).to_have_text("Skipped.")
