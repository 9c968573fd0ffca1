from playwright.sync_api import expect

from tests.browser.acting import ballot, click, press, sides
from tests.browser.conftest import PHONE, assert_accessible, assert_fits


def start(page, site, slug):
    site.run("configure", slug, "aim=sort")
    page.goto(f"/c/{slug}/")


def pick_the_lower(page):
    left, right = sides(page)
    click(page, "left" if left < right else "right")


def expect_saved(page):
    expect(page.locator("#ballot-area.sending")).to_have_count(0, timeout=15_000)


def test_a_list_is_sorted_mended_and_shown_on_a_phone(new_page, site, fresh):
    page = new_page(**PHONE)
    start(page, site, fresh(5))
    left, right = sides(page)
    click(page, "right" if left < right else "left")

    def finish():
        expect_saved(page)
        while ballot(page).count():
            pick_the_lower(page)
            expect_saved(page)
        page.get_by_role("link", name="See your list").click()

    finish()
    assert_accessible(page)
    assert_fits(page)
    page.get_by_role("button", name=f"Place again {min(left, right)}").dblclick()
    page.wait_for_selector("form.ballot")
    page.wait_for_load_state()
    finish()
    expect(page.locator(".gallery b")).to_have_text([f"Item {n}" for n in range(1, 6)])


def test_the_next_pair_needs_no_reply_and_answers_are_undone_in_turn(page, site, fresh):
    slug, pairs = fresh(9), []
    start(page, site, slug)
    for choices in (["left", "right"], ["tie", "skip"]):
        page.context.set_offline(True)
        for choice in choices:
            pairs.append(sides(page))
            click(page, choice)
        page.context.set_offline(False)
        expect_saved(page)
    assert len(set(map(frozenset, pairs))) == 4
    assert_accessible(page)
    votes = site.export(slug, "votes", "--all")
    assert [[vote["left"], vote["right"]] for vote in votes] == pairs

    page.reload()
    for pair in reversed(pairs):
        press(page, "u")
        expect_saved(page)
        assert sides(page) == pair
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    assert site.export(slug, "votes") == []


def test_a_stale_tab_changes_nothing_and_catches_up(page, site, fresh):
    slug = fresh(9)
    start(page, site, slug)
    stale = page.context.new_page()
    stale.goto(page.url)
    for _ in range(3):
        click(page, "left")
        expect_saved(page)
    click(stale, "right")
    expect(stale.locator("#uncounted")).to_contain_text("first answer stands")
    assert sides(stale) == sides(page)
    assert [vote["winner"] for vote in site.export(slug, "votes")] == ["left"] * 3
