"""What voters feel while one client asks for too much, and while an owner makes large changes."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from statistics import median

import httpx

from tests.benchmarks.fixtures import heading, row, settle
from tests.faults.slow_requests import SlowVote
from tests.files.samples import jpeg_claiming
from tests.forms import form_with
from tests.sites import post, wait_until

AT_ONCE = 100
VOTERS = 8
BURST_SECONDS = 8
COLUMNS = ("Meanwhile", "Votes", "Failed", "Median", "Slowest")


def while_voting(site, slug, name, work):
    """Simulated voters each click twice a second for as long as `work` takes."""
    waits, failed = [], []

    def vote(voter):
        while not busy.done():
            started = time.perf_counter()
            reply = voter.vote()
            waits.append(time.perf_counter() - started)
            if reply.status_code != 200:
                failed.append(reply.status_code)
            time.sleep(random.uniform(0.3, 0.7))

    voters = [site.visitor(slug) for _ in range(VOTERS)]
    with ThreadPoolExecutor(VOTERS + 1) as pool:
        busy = pool.submit(work)
        list(pool.map(vote, voters))
        busy.result()
    row(name, len(waits), len(failed), *(f"{1000 * f(waits):,.0f} ms" for f in (median, max)))


def burst(site, request):
    """So many at once, each sent again when answered, for a bounded time."""

    def work():
        client = site.client(limits=httpx.Limits(max_connections=None), timeout=BURST_SECONDS)
        client.get("/c/small/enter/")
        deadline = time.monotonic() + BURST_SECONDS

        def repeat(first):
            for n in range(first, 9000, AT_ONCE):
                if time.monotonic() < deadline:
                    with suppress(httpx.TimeoutException):
                        request(client, n)

        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(repeat, range(1, AT_ONCE + 1)))

    return work


def enter(client, n):
    files = {"picture_file": ("entry.jpg", _PHOTO + bytes(n))}
    post(client, "/c/small/enter/", files, title="Entry", has_right="on", has_consent="on")


_PHOTO = jpeg_claiming(4000, 3000)
_LESSON = "/lab/film/?votes=8000&items=100&pace=settling&seed={}"
BURSTS = {
    "lessons": lambda client, n: client.get(_LESSON.format(n)),
    "downloads of 100,000 items": lambda client, n: client.get("/c/bench/leaderboard.csv"),
    "searches of 100,000 items": lambda client, n: client.get(f"/c/bench/leaderboard/?q=item+{n}"),
    "leaderboards": lambda client, n: client.get("/c/small/leaderboard/"),
    "entries of 12 megapixels": enter,
    "first visits": lambda client, n: client.get("/c/small/", headers={"Cookie": ""}),
}


def stalling(site):
    def work():
        dawdler = site.visitor("small")
        with ExitStack() as stalled:
            for _ in range(1200):
                stalled.enter_context(SlowVote(site, dawdler))
            time.sleep(BURST_SECONDS)

    return work


def requests(fixtures):
    heading("Votes during a burst", *COLUMNS)
    site = fixtures.large().add_list("small", 100)
    site.run("configure", "small", "allows_entries=true")
    site.start().client().get("/c/bench/leaderboard/")
    settle(site).stop()
    while_voting(site.start(), "small", "Nothing", lambda: time.sleep(BURST_SECONDS))
    for name, request in BURSTS.items():
        site.stop()
        while_voting(site.start(), "small", f"{AT_ONCE} {name}", burst(site, request))
    site.stop()
    while_voting(site.start(), "small", "1,200 unfinished requests", stalling(site))


def changes(fixtures):
    heading("Votes during an owner's change", *COLUMNS)
    for size in (20_000, 200_000):
        site = fixtures.site().add_list("bench", size).start()
        rows = "".join(f"Item {n + 1},Member {n % 500}\n" for n in range(size))
        (site.folder / "credits.csv").write_text(f"title,author\n{rows}")
        name = f"Giving {size:,} items their authors"
        while_voting(
            site, "bench", name, lambda s=site: s.run("import_items", "bench", "credits.csv")
        )
        site.stop()

    site = fixtures.contest(100, 200_000).add_list("small", 100)
    with site.connect() as database:
        database.execute("UPDATE ratings_voter SET imported = false, answered_at = 1")
    owner = site.start().admin()

    def press(button):
        owner.get("/manage/bench/voters/")
        settle(site)
        owner.post(
            "/manage/bench/voters/all/",
            data=form_with(owner, "/manage/bench/voters/", button).fields,
        )
        with site.connect() as database:
            unfinished = "SELECT 1 FROM ratings_job WHERE stage IN ('queued', 'running')"
            wait_until(lambda: not database.execute(unfinished).fetchall(), 300)

    while_voting(site, "small", "Clearing 200,000 votes", lambda: press("Clear"))
    while_voting(site, "small", "Bringing them back", lambda: press("Bring back"))
