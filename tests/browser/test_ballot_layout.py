"""The pair is as large as the screen allows, nothing moves, and nothing is cut without a sign."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import ballot, click, expect_votes, press, token
from tests.browser.conftest import PHONE, assert_accessible, assert_fits
from tests.factories import jpeg

pytestmark = pytest.mark.once

QUESTION = (
    "Which of these two would you rather see on the wall of the new staff kitchen, come spring?"
)
_PICTURES = """(form) => [...form.querySelectorAll("img")].map((image) => {
  const padding = 2 * parseFloat(getComputedStyle(image).paddingTop);
  const shape = image.naturalWidth / image.naturalHeight;
  const width = Math.min(image.clientWidth - padding, (image.clientHeight - padding) * shape);
  return { width, height: width / shape, top: image.getBoundingClientRect().top };
})"""


def phone(width, height):
    return PHONE | {"viewport": {"width": width, "height": height}}


@pytest.fixture(scope="module")
def photos(site):
    """Makes a contest of pictures of these sizes, and returns its address."""

    def make(slug, sizes, *settings):
        (folder := site.folder / slug).mkdir()
        for number, size in enumerate(sizes):
            (folder / f"{number}.jpg").write_bytes(jpeg(number, size))
        site.run("import_items", slug, folder, "--open")
        if settings:
            site.run("configure", slug, *settings)
        return f"/c/{slug}/"

    return make


@pytest.fixture(scope="module")
def landscapes(photos):
    return photos("landscapes", [(1600, 900), (1500, 1000), (1600, 1200)] * 3)


def pictures(page):
    expect(ballot(page).locator("[data-picture=ready]")).to_have_count(2)
    return ballot(page).evaluate(_PICTURES)


def test_two_landscapes_fill_half_a_phone_and_stand_side_by_side_once_it_is_turned(
    new_page, landscapes
):
    page = new_page(**phone(390, 780))
    page.goto(landscapes)
    for _ in range(4):
        top, bottom = pictures(page)
        assert top["top"] < bottom["top"]
        assert sum(each["width"] * each["height"] for each in (top, bottom)) > 390 * 780 / 2
        click(page)
    expect(ballot(page).get_by_role("button", name="Bottom")).to_have_attribute("value", "right")
    page.set_viewport_size({"width": 780, "height": 390})
    left, right = pictures(page)
    assert left["top"] == right["top"]
    expect(ballot(page).get_by_role("button", name="Right")).to_have_attribute("value", "right")


def test_up_and_down_choose_in_a_stacked_pair(new_page, site, landscapes):
    page = new_page(viewport={"width": 700, "height": 1100})
    page.goto(landscapes)
    for key in ("ArrowUp", "ArrowDown"):
        pictures(page)
        press(page, key)
    expect_votes(page, 2)
    assert [vote["winner"] for vote in site.export("landscapes", "votes")[-2:]] == ["left", "right"]


def test_nothing_shifts_as_the_layout_changes_from_pair_to_pair(new_page, photos):
    page = new_page(**phone(390, 780))
    page.add_init_script(
        """window.shifted = 0;
        new PerformanceObserver((list) => list.getEntries().forEach((e) => (shifted += e.value)))
          .observe({ type: "layout-shift", buffered: true })"""
    )
    page.goto(photos("mixed", [(600, 900), (900, 600)] * 2))
    layouts, tie = set(), ballot(page).locator("[value=tie]").bounding_box()
    for _ in range(6):
        first, second = pictures(page)
        layouts.add(first["top"] == second["top"])
        assert ballot(page).locator("[value=tie]").bounding_box() == tie
        assert page.evaluate("shifted") == 0
        click(page)
    assert layouts == {True, False}


@pytest.fixture(scope="module")
def long_question(photos):
    return photos("asked", [(900, 600)] * 4, f"question={QUESTION}", "language=de")


@pytest.mark.parametrize("size", [(375, 553), (320, 568), (667, 331)], ids=str)
def test_a_long_question_crushes_and_covers_nothing(new_page, long_question, size):
    page = new_page(**phone(*size))
    page.goto(long_question)
    click(page)
    expect(page.locator("#judged a")).to_have_count(2)
    assert min(each["height"] for each in pictures(page)) > 130
    parts = [page.locator(name) for name in ("h1", ".masthead nav", "#undo button", ".count")]
    parts += ballot(page).locator(".choice, .others > *").all()
    boxes = [part.bounding_box() for part in parts]
    for at, one in enumerate(boxes):
        expect(parts[at]).to_be_in_viewport(ratio=0.99)
        for other in boxes[:at]:
            assert any(
                one[start] + one[length] <= other[start] + 1
                or other[start] + other[length] <= one[start] + 1
                for start, length in (("x", "width"), ("y", "height"))
            )
    assert_fits(page)


def test_a_text_fits_or_says_that_it_does_not_and_can_be_read_without_voting(new_page, fresh):
    page = new_page(**phone(375, 553))
    page.goto(f"/c/{fresh([QUESTION, 'It ' + 'goes on and on ' * 30 + 'to its end'])}/")
    expect(page.get_by_role("button", name="Read all")).to_have_count(1)
    short = ballot(page).locator(".words", has_text="kitchen")
    assert short.evaluate("(words) => words.scrollHeight <= words.clientHeight + 1")
    page.get_by_role("button", name="Read all").click()
    expect(page.get_by_role("dialog").get_by_text("to its end")).to_be_in_viewport()
    assert_accessible(page)
    page.get_by_role("button", name="Close").click()
    expect_votes(page, 0)


def test_right_to_left_text_runs_that_way(page, fresh):
    slug = fresh(["שלום, עולם!", "Hello"])
    for address, selector in ((f"/c/{slug}/", ".words"), (f"/c/{slug}/leaderboard/", "tbody a")):
        page.goto(address)
        expect(page.locator(selector, has_text="שלום")).to_have_css("direction", "rtl")
        expect(page.locator(selector, has_text="Hello")).to_have_css("direction", "ltr")


def placed(page):
    """The zoomed picture's scale, and how far it is moved to the right."""
    return page.locator("#zoom img").evaluate(
        "(image) => { const m = new DOMMatrix(image.style.transform); return [m.a, m.e] }"
    )


def test_zoom_magnifies_by_pinch_pans_by_finger_and_does_not_vote(new_page, landscapes):
    page = new_page(**phone(390, 780))
    page.goto(landscapes)
    before = token(page)
    page.get_by_role("link", name="Zoom Top").tap()
    touch = page.context.new_cdp_session(page)

    def swipe(*paths):
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            points = [
                {"x": a + (b - a) * step / 4, "y": 390, "id": n} for n, (a, b) in enumerate(paths)
            ]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe((155, 75), (235, 315))
    assert placed(page) == [pytest.approx(3, abs=0.1), pytest.approx(0, abs=5)]
    swipe((100, 300))
    assert placed(page)[1] == pytest.approx(200, abs=10)
    swipe((10, 380))
    assert placed(page)[1] == pytest.approx(195 * (placed(page)[0] - 1), abs=1)
    assert_accessible(page)
    page.get_by_role("button", name="Close").tap()
    expect_votes(page, 0)
    assert token(page) == before


def test_zoom_by_mouse_and_keys_still_shows_a_picture_whose_large_copy_is_gone(page, landscapes):
    page.goto(landscapes)
    pictures(page)
    page.route("**/1600/*", lambda route: route.fulfill(status=404))
    page.get_by_role("link", name="Zoom Left").click()
    page.mouse.move(640, 400)
    page.mouse.wheel(0, -400)
    page.wait_for_function("() => document.querySelector('#zoom .magnified')")
    press(page, "ArrowLeft")
    assert placed(page) == [pytest.approx(2.72, abs=0.01), pytest.approx(80)]
    assert page.locator("#zoom img").evaluate("(image) => image.naturalWidth") == 800
    press(page, "Escape")
    expect_votes(page, 0)
