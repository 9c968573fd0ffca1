"""The sites and files that the benchmarks share, each made when first needed."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import numpy as np

from tests.sites import MANAGE, ROOT, Site, wait_until

FLOOR = (sys.executable, str(Path(__file__).with_name("floor.py")))
LARGE_ITEMS, LARGE_VOTES = 100_000, 1_000_000


def heading(title, *columns):
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measured(command, **options):
    """Run a command to its end. Returns its seconds and its peak memory in MB."""
    printed = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, *map(str, command)], **options
    )
    seconds, peak = map(float, printed.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def measured_on(site, *arguments):
    return measured([*site.command, *arguments], env=site.env, cwd=site.folder)


class Fixtures(ExitStack):
    def __init__(self):
        super().__init__()
        self.folder = Path(
            self.enter_context(tempfile.TemporaryDirectory(prefix="facemash-bench-"))
        )

    def site(self, command=MANAGE, **options):
        site = Site(Path(tempfile.mkdtemp(dir=self.folder)), command, **options)
        self.callback(site.close)
        return site

    def floor(self, **options):
        return self.site(command=FLOOR, PYTHONPATH=str(ROOT), **options)

    def log(self, items, votes, seed=0):
        """Simulated votes in the form of our own export, about 30 to a voter."""
        path = self.folder / f"log-{items}-{votes}-{seed}.csv"
        if not path.exists():
            rng = np.random.default_rng(seed)
            truth = rng.normal(0, 200, items + 1)
            left = rng.integers(0, items, votes)
            right = (left + rng.integers(1, items, votes)) % items + 1
            left += 1
            won = rng.random(votes) < 1 / (1 + 10 ** ((truth[right] - truth[left]) / 400))
            with path.open("w", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(["left", "right", "winner", "left_id", "right_id", "voter", "time"])
                for n, (a, b, a_won) in enumerate(
                    zip(left.tolist(), right.tolist(), won, strict=True)
                ):
                    moment = datetime.fromtimestamp(1.7e9 + 1.37 * n, UTC).isoformat()
                    winner = "left" if a_won else "right"
                    writer.writerow([f"Item {a}", f"Item {b}", winner, a, b, f"v{n // 30}", moment])
        return path

    def contest(self, items, votes, **options):
        """A site whose contest "bench" is ordered by Elo and holds so many votes."""
        site = self.site(**options)
        site.run("import_votes", "bench", self.log(items, votes), "--open")
        with site.connect() as database:
            database.execute("""UPDATE ratings_contest SET "order" = 'elo'""")
            # Imported votes stay out of two indexes. Fill them, as real clicks would have.
            database.execute("UPDATE ratings_vote SET ballot = id")
        return site

    @cached_property
    def _large(self):
        return self.contest(LARGE_ITEMS, LARGE_VOTES)

    def large(self):
        """A fresh copy, since making one takes a while."""
        site = self.site()
        shutil.copytree(self._large.data, site.data)
        os.sync()
        return site


def settle(site):
    """Wait until the worker has nothing left to do."""

    def is_idle():
        with site.connect() as database:
            return not database.execute(
                "SELECT 1 FROM ratings_job WHERE finished_at IS NULL"
            ).fetchall()

    wait_until(is_idle, 300, "the worker")
    return site
