"""A short run in the Firefox that people have."""

import shutil
import time

import pytest

from tests.browser.acting import LOOKING_MS
from tests.browser.firefox import running
from tests.factories import write_files
from tests.files.recordings import sound, video

pytestmark = pytest.mark.once


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    found = shutil.which("firefox-esr") or shutil.which("firefox")
    if not found:
        pytest.skip("no Firefox for its browser tests: install it with your package manager")
    with running(found, tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


def pair_after(firefox, votes):
    """Waits until so many votes are confirmed and a pair can be judged. Returns what it shows."""
    return firefox.wait_for(
        f"""document.readyState === "complete" && $("#unconfirmed")?.hidden
          && $(".count").textContent.includes("cast {votes} vote")
          && $("[value=tie]").ariaDisabled !== "true"
          && [...$(".ballot").querySelectorAll("img, b")].map((it) => it.src ?? it.textContent)"""
    )


def open_embed(firefox, blog):
    firefox.do("Navigate", url=blog)
    firefox.do("SwitchToFrame", id=0)


def test_vote_and_undo(firefox, site):
    firefox.do("Navigate", url=f"{site.url}/c/posters/")
    pair_after(firefox, 0)
    firefox.click("[value=left]")
    pair = pair_after(firefox, 1)
    time.sleep(LOOKING_MS / 1000)
    firefox.press("t")
    following = pair_after(firefox, 2)
    firefox.click("#undo button")
    assert pair != following == pair_after(firefox, 1)


def test_the_embed_keeps_its_voter_on_another_site(firefox, blog):
    open_embed(firefox, blog)
    pair_after(firefox, 0)
    firefox.click("[value=left]")
    pair = pair_after(firefox, 1)

    # Shows that storage is partitioned: outside the blog, the same embed has another voter.
    firefox.do("Navigate", url=firefox.wait_for("location.origin + location.pathname"))
    pair_after(firefox, 0)

    open_embed(firefox, blog)
    assert pair_after(firefox, 1) == pair


def test_every_form_in_which_recordings_are_served_can_be_decoded(firefox, page, site, tmp_path):
    firefox.do("Navigate", url=site.url)
    if (
        firefox.wait_for("""new Audio().canPlayType('audio/mp4; codecs="mp4a.40.2"') || "no\"""")
        == "no"
    ):
        pytest.skip("Firefox cannot play AAC here: install libavcodec with your package manager")
    forms = {
        **{f"{depth}.wav": sound("wav", f"pcm_{depth}") for depth in ("u8", "s24le", "f32le")},
        "a.mp3": sound("mp3", "libmp3lame"),
        "a.aac": sound("adts", "aac"),
        "a.aif": sound("aiff", "pcm_s24be"),
        "a.opus": sound("ogg", "libopus"),
        "a.ogg": sound("ogg", "vorbis"),
        "a.mov": video("mov", "libx265"),
        "a.webm": video("webm", "libvpx-vp9", "libopus"),
    }
    site.run("import_items", "forms", write_files(tmp_path, forms), "--open")
    is_decoded = """(player) => player && Object.assign(player, { preload: "auto" })
      && (player.error?.message ?? (player.readyState > 1 && "decoded"))"""
    for number in range(1, len(forms) + 1):
        firefox.do("Navigate", url=f"{site.url}/c/forms/items/{number}/")
        assert firefox.wait_for(f'({is_decoded})($("audio, video"))') == "decoded", number
        page.goto(f"/c/forms/items/{number}/")
        found = page.wait_for_function(
            f'() => ({is_decoded})(document.querySelector("audio, video"))'
        )
        assert found.json_value() == "decoded", number
