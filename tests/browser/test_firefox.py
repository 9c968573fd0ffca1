"""A short run in the Firefox that people have."""

import shutil
import time

import pytest

from tests.browser.acting import LOOKING_MS
from tests.browser.firefox import running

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
