"""Migrating a large site that the first release made. That release is read from git."""

import subprocess
import sys
import time
from functools import partial

from tests.benchmarks.fixtures import LARGE_ITEMS, LARGE_VOTES, heading, measured_on, row
from tests.services import Postgres
from tests.sites import MANAGE, ROOT, new_database, wait_until

FIRST_RELEASE = "f25e683"


def _ratings(site):
    with site.connect() as database:
        return sorted(database.execute("SELECT * FROM ratings_rating").fetchall())


def _is_whole(site):
    return "the ratings match" in site.run("verify", check=False).stdout


def upgrade(fixtures):
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=fixtures.folder, check=True)
    first = (sys.executable, str(fixtures.folder / "manage.py"))
    server = fixtures.enter_context(Postgres())
    title = f"Upgrading {LARGE_ITEMS:,} items and {LARGE_VOTES:,} votes from the first release"
    heading(title, "Database", "Killed after", "Done again in", "Peak memory")
    for name, url in [("SQLite", None), ("PostgreSQL", new_database(server.url))]:
        site = fixtures.contest(LARGE_ITEMS, LARGE_VOTES, command=first, DATABASE_URL=url)
        before = _ratings(site)

        site.command, seconds = MANAGE, 3
        killed = site.process = site.spawn("configure", "bench")
        time.sleep(seconds)
        assert killed.poll() is None, "it had already finished"
        site.stop()
        site.command = first
        # PostgreSQL keeps the killed transaction's locks until its last statement has finished.
        wait_until(partial(_is_whole, site), 120, "the first release to open its data")

        site.command = MANAGE
        taken, megabytes = measured_on(site, "configure", "bench")
        assert _ratings(site) == before
        site.verify()
        row(name, f"{seconds} s", f"{taken:.1f} s", f"{megabytes:.0f} MB")
