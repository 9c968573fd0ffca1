"""Votes a second, against the floor, at any size, and while other work goes on."""

import random
import subprocess
import sys
from statistics import median

import pytest

from tests.benchmarks import load
from tests.benchmarks.fixtures import LARGE_ITEMS, LARGE_VOTES, heading, row, settle
from tests.services import Postgres
from tests.sites import ROOT, new_database

ROUNDS, SECONDS = 5, 3
BUSY_SECONDS = 15
COLUMNS = ("Server", "Votes/s", "p99", "Errors", "Ratio")

_ONLOOKERS = """
import sys, time, httpx
from tests.sites import sign_in
client = httpx.Client(base_url=sys.argv[1], timeout=60, trust_env=False)
sign_in(client)
for second in range(int(sys.argv[2])):
    client.get("/manage/bench/formulas/").raise_for_status()
    # Thirty people with the leaderboard open, each refreshing every three seconds.
    for _ in range(10):
        due = time.monotonic() + 0.1
        client.get("/c/bench/leaderboard/", headers={"HX-Request": "true"}).raise_for_status()
        time.sleep(max(0, due - time.monotonic()))
"""


def in_turns(servers, seconds=SECONDS):
    """Round after round, so that all feel the same noise. Returns (rate, p99, errors) of each."""
    loads = {name: [] for name in servers}
    for _ in range(ROUNDS + 1):
        for name, (site, slug) in servers.items():
            loads[name].append(load.vote_for(site.port, slug, seconds))
    # The first round warms up.
    return {
        name: (
            median(each.rate for each in runs[1:]),
            median(each.p99 for each in runs[1:]),
            sum(each.errors for each in runs),
        )
        for name, runs in loads.items()
    }


def report(name, rate, p99, errors, ratio=""):
    row(name, f"{rate:,.0f}", f"{1000 * p99:.0f} ms", errors, ratio)


def against_floors(results, ours):
    floors = [name for name in results if name.startswith("Floor")]
    for name in floors:
        report(name, *results[name])
    ratios = " and ".join(f"{results[ours][0] / results[name][0]:.2f}×" for name in floors)
    report(ours, *results[ours], f"{ratios} the floors")


def while_busy(fixtures, site):
    importing = site.spawn("import_votes", "other", fixtures.log(LARGE_ITEMS, LARGE_VOTES))
    onlookers = subprocess.Popen(
        [sys.executable, "-c", _ONLOOKERS, site.url, str(BUSY_SECONDS)], cwd=ROOT
    )
    try:
        busy = load.vote_for(site.port, "bench", BUSY_SECONDS)
        assert importing.poll() is None, "the import ended before the votes did"
    finally:
        assert (onlookers.wait(120), importing.wait(600)) == (0, 0)
    settle(site)
    return busy


def on_sqlite(fixtures):
    heading(f"Voting on SQLite, {load.VOTERS} voters", *COLUMNS)
    small, large = "Facemash, 100 items", f"Facemash, {LARGE_ITEMS:,} items, {LARGE_VOTES:,} votes"
    servers = {
        "Floor": (fixtures.floor().start(), "floor"),
        "Floor with one thread a worker": (fixtures.floor().start("--threads", 1), "floor"),
        small: (fixtures.site().add_list("bench", 100).start(), "bench"),
        large: (settle(fixtures.large().start()), "bench"),
    }
    results = in_turns(servers)
    against_floors(results, small)
    report(large, *results[large], f"{results[large][0] / results[small][0]:.2f}× 100 items")
    for name in (small, large):
        site = servers[name][0]
        busy = while_busy(fixtures, site)
        ratio = f"{busy.rate / results[name][0]:.2f}× undisturbed"
        report(f"{name}, busy", busy.rate, busy.p99, busy.errors, ratio)
        site.run("verify", "bench")


def on_postgresql(fixtures):
    try:
        server = fixtures.enter_context(Postgres())
    except pytest.skip.Exception as reason:
        print(f"\nPostgreSQL was not measured: {reason.msg}")
        return
    heading(f"Voting on PostgreSQL, {load.VOTERS} voters", *COLUMNS)

    def database():
        return {"DATABASE_URL": new_database(server.url)}

    small, large = "Facemash, 100 items", f"Facemash, {LARGE_ITEMS:,} items, {LARGE_VOTES:,} votes"
    filled = fixtures.contest(LARGE_ITEMS, LARGE_VOTES, **database())
    with filled.connect() as connection:
        connection.execute("VACUUM ANALYZE")
    results = in_turns(
        {
            "Floor": (fixtures.floor(**database()).start(), "floor"),
            "Floor with one thread a worker": (
                fixtures.floor(**database()).start("--threads", 1),
                "floor",
            ),
            small: (fixtures.site(**database()).add_list("bench", 100).start(), "bench"),
            large: (settle(filled.start()), "bench"),
        }
    )
    against_floors(results, small)
    report(large, *results[large], f"{results[large][0] / results[small][0]:.2f}× 100 items")


def kinds(fixtures):
    """What each aim, groups and systems cost a vote."""
    heading(f"Kinds of contest on SQLite, {load.VOTERS} voters", *COLUMNS)
    site, sizes = fixtures.site(), {"winners": 100, "order": 100, "sort": 200, "sort-2000": 2000}
    for slug, size in sizes.items():
        site.add_list(slug, size).run("configure", slug, f"aim={slug.partition('-')[0]}")
    lists = {
        "groups-3": ["title,group", *(f"Item {n},Group {n % 3}" for n in range(300))],
        "systems-6-by-40": _answers(6, 40, 6),
        "systems-200-by-20000": _answers(200, 20_000, 12),
    }
    for slug, rows in lists.items():
        (site.folder / "list.csv").write_text("\n".join(rows))
        site.run("import_items", slug, "list.csv", "--open")
    site.start()
    results = in_turns({slug: (site, slug) for slug in (*sizes, *lists)}, seconds=1)
    for slug, result in results.items():
        report(slug, *result, f"{result[0] / results['winners'][0]:.2f}× the first")


def _answers(systems, prompts, each):
    rng = random.Random(0)
    return ["title,system,prompt"] + [
        f"Item {system},System {system},Prompt {prompt}"
        for prompt in range(prompts)
        for system in rng.sample(range(systems), each)
    ]
