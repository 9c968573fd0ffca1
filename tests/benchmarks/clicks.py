"""What a voter feels, in Chromium on a slow connection."""

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.commands import make_photos
from tests.benchmarks.fixtures import heading, row
from tests.browser.acting import expect_votes
from tests.browser.conftest import DESKTOP, PHONE, launch

LATENCY_MS = 200
CLICKS = 80

# A task queued from an animation frame runs just after that frame is painted. The clock stops at
# the first frame in which another ballot is on show with both its pictures loaded.
_STOPWATCH = """
window.waits = [];
window.shifted = 0;
new PerformanceObserver((list) => list.getEntries().forEach((e) => (shifted += e.value)))
  .observe({ type: "layout-shift", buffered: true });
addEventListener("click", (event) => {
  const clicked = event.target.closest(".ballot");
  const look = () => {
    const shown = document.querySelector(".ballot");
    const ready = shown && shown !== clicked &&
      [...shown.querySelectorAll("img")].every((image) => image.complete && image.naturalWidth);
    if (ready) setTimeout(() => waits.push(performance.now() - event.timeStamp));
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}, true);
"""
_WEIGHT = """["navigation", "resource"].flatMap((kind) => performance.getEntriesByType(kind))
  .filter((entry) => !entry.name.includes("/pictures/"))
  .reduce((sum, entry) => sum + entry.transferSize, 0)"""


def clicks(fixtures):
    site = fixtures.site()
    site.run("import_items", "photos", make_photos(site.folder / "photos", 100), "--open")
    site.start()
    heading(
        f"{CLICKS} clicks, two a second, with {LATENCY_MS} ms of added latency",
        *(
            "Screen",
            "Click to next pair painted, median",
            "p95",
            "Page before pictures",
            "Layout shift",
        ),
    )
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for name, device in {
            "Desktop": DESKTOP,
            "Phone": PHONE | {"device_scale_factor": 3},
        }.items():
            page = browser.new_page(**device)
            network = page.context.new_cdp_session(page)
            network.send("Network.enable")
            network.send(
                "Network.emulateNetworkConditions",
                {
                    "offline": False,
                    "latency": LATENCY_MS,
                    "downloadThroughput": -1,
                    "uploadThroughput": -1,
                },
            )
            page.add_init_script(_STOPWATCH)
            page.goto(f"{site.url}/c/photos/")
            weight, box = page.evaluate(_WEIGHT), page.locator(".choice").first.bounding_box()
            for _ in range(CLICKS):
                page.wait_for_timeout(490)
                page.mouse.click(box["x"] + 50, box["y"] + 50)
            expect_votes(page, CLICKS)
            middle, slow = np.percentile(page.evaluate("waits"), [50, 95])
            row(
                name,
                f"{middle:.0f} ms",
                f"{slow:.0f} ms",
                f"{weight / 1000:.0f} KB",
                page.evaluate("shifted"),
            )
        browser.close()
