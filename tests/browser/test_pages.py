"""Every page, as a phone in the dark and a desktop in the light see it."""

import pytest

from tests.browser.conftest import DESKTOP, PHONE, assert_accessible, assert_fits, sign_in

pytestmark = pytest.mark.once

PUBLIC = ["/", "/login/", "/nothing/", "/c/inventions/", "/c/inventions/leaderboard/"]
PUBLIC += [
    f"/c/posters/{end}"
    for end in (
        "",
        "leaderboard/",
        "live/",
        "items/1/",
        "items/1/report/",
        "mine/",
        "leaderboard/?statistics",
    )
]
OWNERS = ["", "items/", "items/add/", "items/1/", "share/", "voters/", "votes/", "settings/"]
OWNERS += ["formulas/", "methods/"]


@pytest.mark.parametrize(
    "device", [PHONE | {"color_scheme": "dark"}, DESKTOP], ids=["dark phone", "light desktop"]
)
def test_pages_are_accessible_and_fit(new_page, device):
    page = sign_in(new_page(**device))
    for path in [
        *PUBLIC,
        "/manage/",
        "/appearance/",
        *(f"/manage/posters/{end}" for end in OWNERS),
    ]:
        assert page.goto(path).status == (404 if path == "/nothing/" else 200)
        assert_accessible(page)
        assert_fits(page)


def test_the_admin_works_under_our_policy_and_links_to_the_formulas(page):
    sign_in(page).goto("/admin/ratings/contest/")
    page.get_by_role("row", name="Posters").get_by_role("link", name="The film's formula").click()
    assert page.locator("math").count() >= 3
