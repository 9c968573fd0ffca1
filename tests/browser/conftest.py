import http.server
import shutil
import threading
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

from tests.sites import PASSWORD, Site

PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
# The first does least work for each new page.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_slugs = count()


def launch(playwright, *flags):
    found = next(filter(None, map(shutil.which, _BROWSERS)), playwright.chromium.executable_path)
    if not Path(found).exists():
        pytest.skip(
            "no Chromium for the browser tests: install it with your package manager, "
            "or run .venv/bin/playwright install chromium"
        )
    return playwright.chromium.launch(executable_path=found, args=["--disable-quic", *flags])


# Not for the whole run: Playwright keeps an event loop open, under which Django refuses queries.
@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def browser(playwright):
    chromium = launch(playwright)
    yield chromium
    chromium.close()


@pytest.fixture(scope="package")
def site(tmp_path_factory, migrated):
    """One running server with the demo, shared by the browser tests."""
    running = Site(tmp_path_factory.mktemp("site"), template=migrated)
    try:
        yield running.start("--demo", "--workers", 1)
    finally:
        running.close()


@pytest.fixture
def fresh(site):
    """Makes a contest of so many texts, and returns its slug."""

    def make(items=8):
        slug = f"fresh-{next(_slugs)}"
        site.add_list(slug, items)
        return slug

    return make


@pytest.fixture
def blog(site, fresh):
    """The address of a long page on another site, which embeds a new contest."""
    slug = fresh()
    change_contest(site, slug, "allows_embedding = TRUE")
    html = f"""<!doctype html><body style="height: 4000px">
        <iframe src="{site.url}/c/{slug}/embed/" width="800" height="600"></iframe>"""
    with another_site(html) as address:
        yield address


@contextmanager
def another_site(html):
    """Serves one page, and gives its address."""

    class Blog(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blog) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            # To a browser, localhost and 127.0.0.1 are different sites.
            yield f"http://localhost:{server.server_port}/"
        finally:
            server.shutdown()


def change_contest(site, slug, assignments):
    with site.connect() as database:
        database.execute(f"UPDATE ratings_contest SET {assignments} WHERE slug = '{slug}'")


@pytest.fixture
def new_page(browser, site):
    """Opens a page as a new person. A script error or a CSP violation on it fails the test."""
    contexts, errors = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def make(**options):
        contexts.append(browser.new_context(base_url=site.url, **(DESKTOP | options)))
        contexts[-1].set_default_timeout(15_000)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", note)
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


def sign_in(page):
    page.goto("/manage/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/manage/")
    return page


def assert_accessible(page):
    page.evaluate(AXE_SCRIPT)
    # Playwright takes longer to hand over a whole report than axe takes to make it.
    violations = page.evaluate(
        """async () => (await axe.run({ resultTypes: ["violations"] })).violations
          .map(({ help, nodes }) => [help, nodes.map((node) => node.html)])"""
    )
    assert not violations, page.url


def assert_fits(page):
    """Nothing makes the page scroll sideways."""
    width = page.viewport_size["width"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
