"""Measures speed, as ratios within one run, and prints Markdown. Run it on a quiet machine."""

import argparse
import subprocess
import sys

from tests.benchmarks import bursts, clicks, commands, entries, pages, upgrade, voting
from tests.benchmarks.fixtures import Fixtures


def fit(fixtures):
    print("\n## The Bradley–Terry fit\n", flush=True)
    subprocess.run([sys.executable, "-m", "tests.benchmarks.fit_speed"], check=True)


PARTS = {
    "voting": voting.on_sqlite,
    "postgresql": voting.on_postgresql,
    "kinds": voting.kinds,
    "bursts": bursts.requests,
    "changes": bursts.changes,
    "clicks": clicks.clicks,
    "pages": pages.pages,
    "start": pages.start,
    "commands": commands.votes,
    "pictures": commands.pictures,
    "entries": entries.memory,
    "upgrade": upgrade.upgrade,
    "fit": fit,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "parts", nargs="*", metavar="part", help=f"of {', '.join(PARTS)}; by default all"
)
for name in parser.parse_args().parts or PARTS:
    with Fixtures() as fixtures:
        PARTS[name](fixtures)
