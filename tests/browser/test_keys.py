"""A key that a person means for scrolling, or for the page around an embed, casts no vote."""

import pytest

from tests.browser.acting import ballot, embed_in, expect_votes, press, token

pytestmark = pytest.mark.once


def test_down_is_a_tie_only_where_it_has_nothing_to_scroll(page):
    page.goto("/c/inventions/")
    press(page, "ArrowDown")
    expect_votes(page, 1)
    page.set_viewport_size({"width": 800, "height": 250})
    before = token(page)
    press(page, "ArrowDown")
    assert token(page) == before
    page.wait_for_function("() => scrollY > 0")
    press(page, "ArrowLeft")
    expect_votes(page, 2)


def test_selecting_text_with_the_arrows_does_not_vote(page):
    page.goto("/c/inventions/")
    before = token(page)
    press(page, "Shift+ArrowRight")
    assert token(page) == before


def test_space_after_a_double_click_does_not_vote(page):
    page.goto("/c/inventions/")
    # With the clock stopped, the second click is too soon however busy the machine is.
    page.evaluate("() => { window.time = performance.now(); performance.now = () => time }")
    ballot(page).locator("[value=left]").dblclick()
    page.evaluate("time += 1000")
    before = token(page)
    page.keyboard.press("Space")
    assert token(page) == before
    expect_votes(page, 1)


def test_down_scrolls_the_page_around_an_embed(page, blog):
    page.goto(blog)
    embed = embed_in(page)
    ballot(embed).locator("[value=left]").click()
    press(page, "ArrowRight")
    expect_votes(embed, 2)
    before = token(embed)
    press(page, "ArrowDown")
    assert token(embed) == before
    page.wait_for_function("() => scrollY > 0")


def test_an_embed_leaves_keys_alone_once_the_pointer_has_left(page, blog):
    # Playwright's pointer never leaves a frame from another site, so this blog is on ours.
    page.goto(blog.replace("localhost", "127.0.0.1"))
    embed = embed_in(page)
    ballot(embed).locator("[value=left]").click()
    page.mouse.move(1000, 700)
    for key in ("ArrowRight", "t", "u"):
        press(page, key)
    expect_votes(embed, 1)


def test_an_embed_that_was_tabbed_into_takes_keys_while_it_is_in_view(page, blog):
    page.goto(blog)
    embed = embed_in(page)
    for key in ("Tab", "ArrowRight", "t"):
        press(page, key)
    expect_votes(embed, 2)
    page.frames[1].evaluate(
        """() => new IntersectionObserver((seen) => (window.gone = !seen.at(-1).isIntersecting))
          .observe(document.body)"""
    )
    page.evaluate("scrollTo(0, 2000)")
    page.frames[1].wait_for_function("() => window.gone", polling=50)
    press(page, "t")
    expect_votes(embed, 2)
