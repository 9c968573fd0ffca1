"""Prints the accuracy benchmarks' tables as Markdown."""

import argparse
import math

# The constants of pairing and of the fit were chosen on seeds below this.
FIRST_SEED = 2_000_000


def row(*texts):
    print("|", " | ".join(texts), "|", flush=True)


def heading(*texts):
    print()
    row(*texts)
    print("|---" * len(texts) + "|")


def error(values):
    return values.std(ddof=1) / math.sqrt(len(values))


def share_of(seeds, share):
    return range(seeds.start, seeds.start + max(2, round(len(seeds) * share)))


def print_tables(description, *every_table):
    """Print the tables that the command line names."""
    tables = {table.__name__: table for table in every_table}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; all by default")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"no table is called {', '.join(sorted(unknown))}")
    for name in arguments.tables or tables:
        tables[name](range(arguments.seed, arguments.seed + arguments.runs))
