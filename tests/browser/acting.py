"""What a person does on the voting page."""

from playwright.sync_api import expect

LOOKING_MS = 260
"""Longer than the moment after a swap in which the page ignores input."""


def ballot(page):
    return page.locator("form.ballot").first


def token(page):
    return ballot(page).locator("[name=ballot]").get_attribute("value")


def sides(page):
    return ballot(page).locator(".choice").all_inner_texts()


def click(page, choice="left"):
    page.wait_for_timeout(LOOKING_MS)
    ballot(page).locator(f"[value={choice}]").click()


def press(page, key):
    page.wait_for_timeout(LOOKING_MS)
    page.keyboard.press(key)


def embed_in(page):
    """The embedded voting page, once it has loaded."""
    embed = page.locator("iframe").content_frame
    expect(ballot(embed)).to_be_visible(timeout=15_000)
    page.frames[1].wait_for_load_state()
    return embed


def expect_votes(page, count):
    expect(page.locator("#unconfirmed")).to_be_hidden(timeout=15_000)
    expect(page.locator(".count")).to_contain_text(f"cast {count} vote")
