"""An owner who never opens a terminal runs a contest from start to finish."""

from playwright.sync_api import expect

from tests.browser.acting import LOOKING_MS, ballot, click, expect_votes, sides
from tests.browser.conftest import (
    PHONE,
    another_site,
    assert_accessible,
    assert_fits,
    launch,
    sign_in,
)
from tests.factories import jpeg
from tests.voters import Visitor


def create(page, title, *options):
    sign_in(page).on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Title").fill(title)
    for option in options:
        page.get_by_label(option).check()
    page.get_by_role("button", name="Create").click()


def tab(page, name):
    page.get_by_role("navigation", name="This contest").get_by_role("link", name=name).click()


def upload(name, data, kind="image/jpeg"):
    return {"name": name, "mimeType": kind, "buffer": data}


def test_a_camera_club(new_page, site):
    owner = new_page(timezone_id="Asia/Tokyo")
    create(owner, "Camera club", "personal invitation", "When the contest closes")

    photos = [upload(f"IMG_{n}.jpg", jpeg(n, (400, 300))) for n in range(12)]
    credits = "picture,title,author\n" + "".join(
        f"IMG_{n}.jpg,Photo {n},Member {n % 4}\n" for n in range(12)
    )
    extras = [upload("copy.jpg", photos[0]["buffer"]), upload("cut.jpg", jpeg(99)[:200])]
    expect(owner.get_by_text("Drop files")).to_be_visible()
    owner.wait_for_load_state()
    drops = iter([True])
    owner.route(
        "**/items/add/", lambda route: route.abort() if next(drops, False) else route.fallback()
    )
    owner.locator("[name=pictures]").set_input_files(
        [*photos[1:], photos[0], *extras, upload("credits.csv", credits.encode(), "text/csv")]
    )
    status = owner.locator("#upload-state [role=status]")
    expect(status).to_have_text(
        "Finished. 11 added. 1 there already. 1 could not be used. 1 not sent.", timeout=30_000
    )
    expect(owner.locator("#upload-notes")).to_contain_text("cut.jpg")
    owner.get_by_role("button", name="Retry").click()
    expect(status).to_contain_text("Finished. 12 added.")
    assert_accessible(owner)
    owner.get_by_role("button", name="Preview the list").click()
    assert_accessible(owner)
    owner.get_by_role("button", name="Add the list").click()
    expect(owner.get_by_text("by Member 1").first).to_be_visible()

    tab(owner, "Settings")
    owner.get_by_label("Votes for each voter").fill("5")
    owner.get_by_label("Closing time").fill("2099-01-01T09:00")
    owner.get_by_role("button", name="Save settings").click()
    tab(owner, "Settings")
    expect(owner.get_by_label("Closing time")).to_have_value("2099-01-01T09:00")
    owner.get_by_role("button", name="Open voting").click()
    owner.get_by_label("Names, one a line").fill("\n".join(f"Member {n}" for n in range(4)))
    owner.get_by_role("button", name="Make invitations").click()
    links = [owner.get_by_label(f"Link for Member {n}").input_value() for n in range(4)]
    assert_accessible(owner)

    member = new_page(**PHONE)
    assert member.goto("/c/camera-club/").status == 403
    member.goto(links[0])
    assert "invite" not in member.url
    expect(member.locator("time")).to_have_attribute("datetime", "2099-01-01T00:00:00+00:00")
    assert "Photo" not in member.content()
    for _ in range(5):
        member.wait_for_timeout(LOOKING_MS + 200)
        ballot(member).locator("[value=left]").tap()
    expect(member.get_by_role("heading", name="That is all 5 votes")).to_be_visible()
    assert member.goto("/c/camera-club/leaderboard/").status == 403
    for link in links[1:3]:
        other = Visitor(site.client(), link)
        while other.pending_ballots:
            other.prefer(str)

    tab(owner, "Overview")
    expect(owner.get_by_text("1 of 4: Member 3")).to_be_visible()
    owner.get_by_role("button", name="Close voting").click()
    expect(owner.get_by_text("The contest is closed")).to_be_visible()
    member.goto("/c/camera-club/")
    expect(member.get_by_text("The winners, after 15 votes")).to_be_visible()
    expect(member.locator(".podium li").first).to_contain_text("by Member")
    expect(member.locator(".gallery li")).to_have_count(12)
    assert_accessible(member)
    assert_fits(member)


def test_a_team(new_page):
    owner = new_page()
    create(owner, "Ideas", "secret address", "When the contest closes")
    owner.get_by_label("Paste it").fill("\n".join(f"Idea {n}, with a comma" for n in range(80)))
    owner.get_by_role("button", name="Preview the list").click()
    expect(owner.get_by_text("Would add 80 items")).to_be_visible()
    owner.get_by_role("button", name="Add the list").click()

    owner.get_by_role("link", name="Try it").click()
    click(owner)
    expect_votes(owner, 1)
    owner.get_by_role("link", name="Manage").click()
    owner.get_by_role("link", name="clear them").click()
    owner.get_by_role("button", name="Clear test votes").click()
    owner.get_by_role("button", name="Open voting").click()
    link = owner.get_by_label("Anyone with this link").input_value()

    colleague = new_page()
    colleague.goto("/")
    expect(colleague.get_by_role("link", name="Ideas")).to_have_count(0)
    colleague.goto(link)
    favourite = sides(colleague)[0]
    click(colleague)
    expect(colleague.locator(".said")).to_have_text("Saved.")
    expect(colleague.get_by_role("link", name="Leaderboard")).to_have_count(0)

    owner.get_by_role("button", name="Close voting").click()
    expect(owner.get_by_text("The contest is closed")).to_be_visible()
    click(colleague)
    expect(colleague.locator(".said")).to_contain_text("Voting has closed")
    colleague.get_by_role("link", name="See the results").click()
    expect(colleague.get_by_text("after 1 vote.")).to_be_visible()
    expect(colleague.locator(".podium li").first).to_contain_text(favourite)


def test_the_embed_votes_on_another_site_with_third_party_cookies_blocked(playwright, page, site):
    site.add_list("embedded", 6)
    sign_in(page).goto("/manage/embedded/settings/")
    page.get_by_label("embed").check()
    page.get_by_role("button", name="Save settings").click()
    tab(page, "Share")
    blog = page.get_by_label("paste this").input_value()
    blog += f'<iframe src="{site.url}/c/embedded/"></iframe>'

    strict = launch(playwright, "--test-third-party-cookie-phaseout")
    with another_site(blog) as address:
        try:
            reader = strict.new_page()
            reader.goto(address)
            embed, framed_page = (reader.locator("iframe").nth(n).content_frame for n in (0, 1))
            ballot(embed).locator("[value=left]").click()
            expect_votes(embed, 1)
            reader.reload()
            expect_votes(embed, 1)
            expect(framed_page.locator("form.ballot")).to_have_count(0)
            assert {cookie["name"] for cookie in reader.context.cookies()} <= {"kept_token"}
        finally:
            strict.close()
    assert len(site.export("embedded", "votes")) == 1
