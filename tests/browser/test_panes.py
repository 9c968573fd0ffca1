"""Voting on what is read or played, and adding it by dropping folders."""

import pytest
from playwright.sync_api import expect

from tests.browser.acting import ballot, click, expect_votes, press, token
from tests.browser.conftest import DESKTOP, PHONE, assert_accessible, assert_fits, sign_in
from tests.factories import jpeg, write_files
from tests.files.recordings import document, sound, video


def open_contest(page, site, folder, files, *options):
    slug = folder.name.replace("_", "-")[-40:].strip("-")
    site.run("import_items", slug, write_files(folder, files), "--open", *options)
    page.goto(f"/c/{slug}/")
    return slug


def playing(page):
    return ballot(page).locator("audio, video").evaluate_all("all => all.map((p) => !p.paused)")


@pytest.mark.parametrize("device", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_reading_a_long_text_casts_no_vote(new_page, site, tmp_path, device):
    page = new_page(**device)
    wide = "![far](http://localhost:1/a.png) <b>raw</b>\n\n```python\n" + "x = 1; " * 60 + "\n```\n"
    essays = {f"{n}.md": wide + f"\nParagraph of essay {n}.\n" * 150 for n in range(3)}
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    slug = open_contest(page, site, tmp_path, essays)
    first, pane = token(page), ballot(page).locator(".pane").first
    assert_fits(page)
    assert_accessible(page)
    pane.get_by_text("<b>raw</b>").dblclick()
    for key in ("ArrowDown", "ArrowDown", "b"):
        press(page, key)
    page.wait_for_function("() => document.querySelector('.pane').scrollTop > 0")
    ballot(page).locator(".zoom").first.click()
    expect(page.locator("#zoom .markdown")).to_be_visible()
    page.get_by_role("button", name="Close").click()
    assert (token(page), site.export(slug, "votes", "--all")) == (first, [])
    click(page, "right")
    expect_votes(page, 1)
    assert all(address.startswith(site.url) for address in requests)


def test_a_vote_waits_for_both_sounds_and_one_stops_the_other(page, site, tmp_path):
    names = ["One/hello.wav", "Two/hello.wav", "prompts/hello.wav"]
    sounds = {name: sound(seconds=20, pitch=300 + at) for at, name in enumerate(names)}
    open_contest(page, site, tmp_path, sounds, "--folders", "system")
    assert_accessible(page)
    left, right = ballot(page).locator(".pane .waveform").all()
    left.click()
    press(page, "ArrowLeft")
    assert playing(page) == [False, True, False]
    right.click()
    expect(ballot(page).locator("[value=left]")).to_have_attribute("aria-disabled", "false")
    assert playing(page) == [False, False, True]
    press(page, "ArrowRight")
    expect_votes(page, 1)


def test_videos_play_in_step(page, site, tmp_path):
    open_contest(page, site, tmp_path, {f"{n}.mp4": video(frames=120, shade=n) for n in (9, 200)})
    page.get_by_role("button", name="Play in step").click()
    videos = ballot(page).locator("video")
    page.wait_for_function("() => document.querySelector('video').currentTime > 0.5")
    videos.first.evaluate("video => video.currentTime = 6")
    page.wait_for_function("() => document.querySelectorAll('video')[1].currentTime >= 6")
    videos.last.evaluate("video => video.pause()")
    page.wait_for_function("() => document.querySelector('video').paused")
    click(page, "tie")
    expect_votes(page, 1)


def test_pages_scroll_and_grow_on_a_phone(new_page, site, tmp_path):
    page = new_page(**PHONE)
    open_contest(page, site, tmp_path, {"a.pdf": document(), "b.tif": document("TIFF")})
    assert_accessible(page)
    ballot(page).locator(".zoom").first.click()
    for _ in range(2):
        page.get_by_label("Larger").click()
    last = page.locator("#zoom img").last
    last.scroll_into_view_if_needed()
    page.wait_for_function("() => [...document.querySelectorAll('#zoom img')][2].naturalWidth")
    assert last.bounding_box()["width"] > 2.5 * 380
    page.get_by_role("button", name="Close").click()
    click(page)
    expect_votes(page, 1)


@pytest.mark.parametrize(
    ("choice", "files", "expected"),
    [
        (
            "A category",
            {f"{g}/{n}.jpg": jpeg(n + 9 * len(g)) for g in ("A", "Bb") for n in (1, 2)},
            4,
        ),
        (
            "A system",
            {f"{name}/why.md": f"Because {name}" for name in ("One", "Two", "prompts")},
            2,
        ),
    ],
)
def test_a_folder_of_folders_is_asked_about(page, site, fresh, tmp_path, choice, files, expected):
    slug = fresh(["Placeholder"])
    sign_in(page).goto(f"/manage/{slug}/items/add/")
    page.locator("#folder").set_input_files(write_files(tmp_path / "all", files))
    page.get_by_label(choice).check()
    assert_accessible(page)
    page.get_by_role("button", name=f"Add the {len(files)} files").click()
    expect(page.locator("#upload-state")).to_contain_text(f"Finished. {len(files)} added.")
    assert len(site.export(slug, "leaderboard")) == expected + (choice == "A category")
    assert {row["group"] for row in site.export(slug, "items")} - {None} in ({"A", "Bb"}, {"why"})
