import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE, assert_accessible, assert_fits, sign_in

pytestmark = pytest.mark.once

PAGES = [
    "/lab/",
    "/lab/film/?a=1500&times=2",
    "/lab/fermi-dirac/",
    "/lab/averages/",
    "/lab/herding/",
    "/manage/posters/formulas/",
    "/manage/posters/methods/",
]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize(("screen", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")])
def test_every_page_is_accessible_and_fits(new_page, screen, scheme):
    page = sign_in(new_page(**screen, color_scheme=scheme))
    for address in PAGES:
        assert page.goto(address).ok
        assert_accessible(page)
        assert_fits(page)


def test_a_slider_keeps_its_drag_and_focus_while_the_picture_changes(page):
    page.goto("/lab/film/")
    slider = page.get_by_role("slider", name="A’s rating")
    reading = page.locator("#pair-reading")
    box = slider.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], middle, steps=5)
    expect(reading).to_contain_text("Elo gives A a chance of 85%")
    page.mouse.move(box["x"], middle, steps=5)
    expect(reading).to_contain_text("Elo gives A a chance of 15%")
    page.mouse.up()
    expect(slider).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"\?a=1205$"))


def test_a_preset_moves_the_controls_and_its_address_can_be_shared(page, new_page):
    page.goto("/lab/film/")
    press(page, "Wins twice, ranks last")
    expect(page.get_by_role("slider", name="Votes in a row")).to_have_value("2")
    expect(page).to_have_url(re.compile("times=2"))
    friend = new_page()
    friend.goto(page.url)
    expect(friend.locator("#pair-reading")).to_contain_text("A wins twice, and ranks last.")
    friend.get_by_role("spinbutton", name="K", exact=True).fill("40")
    expect(friend.locator("#pair-reading")).to_contain_text("divides by zero")


def test_matching_the_temperature_follows_the_scale(page):
    page.goto("/lab/fermi-dirac/")
    page.get_by_role("spinbutton", name="Elo’s scale").fill("800")
    expect(page.locator("#curves-reading")).to_contain_text("347.44")
    press(page, "Match kT to the scale")
    expect(page.locator("#curves-reading")).to_contain_text("The curves coincide")
    expect(page.get_by_role("button", name="Match kT to the scale")).to_be_focused()


def test_the_field_is_reranked(page):
    page.goto("/lab/averages/")
    first = page.locator("#field-table tbody th").first
    before = first.inner_text()
    press(page, "No bump")
    expect(first).not_to_have_text(before, use_inner_text=True)


@pytest.mark.parametrize("scripted", [True, False])
def test_every_press_of_a_visit_button_counts(new_page, scripted):
    page = new_page(java_script_enabled=scripted)
    page.goto("/lab/herding/")
    press(page, "Clear")
    expect(page.locator("#tree-reading")).to_contain_text("Nobody has responded")
    for name in "+1 visit", "+1 visit", "+10 visits", "+100 visits", "+1,000 visits":
        press(page, name)
        page.wait_for_load_state()
    expect(page.locator("#tree-reading")).to_contain_text("of 1,112 responses")


def test_without_javascript_enter_updates_and_presses_no_preset(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/lab/film/")
    expect(page.get_by_role("slider")).to_have_count(0)
    page.get_by_role("spinbutton", name="A’s rating").fill("1540")
    page.keyboard.press("Enter")
    expect(page.locator("#pair-reading")).to_contain_text("divides by zero")


def test_a_contests_methods_answer_to_the_controls(page):
    sign_in(page).goto("/manage/posters/methods/")
    page.get_by_role("spinbutton", name="Adjustment").fill("0")
    expect(page.locator("#closer-reading")).to_contain_text("Liquidity mean: 0 of")
    page.get_by_role("radio", name="Vote count").check()
    expect(page.locator("[aria-sort]")).to_have_text("Vote count")
