"""What the pairs give away while results are hidden, and what hiding costs, on simulated votes.

python -m tests.benchmarks.leaks
"""

import random

import numpy as np
from scipy.stats import spearmanr

from tests.benchmarks.aims import STANDARD, cells, measure
from tests.benchmarks.tables import FIRST_SEED, heading, row
from tests.simulation import Site, honest

SEEDS = range(FIRST_SEED, FIRST_SEED + 100)

# How many visits, with how many answers each, and whether those are votes.
WATCHERS = {
    "100 visits, no answer": (100, 0, False),
    "One visit, 300 skips": (1, 300, False),
    "One visit, 40 votes": (1, 40, True),
    "Ten visits, 40 votes each": (10, 40, True),
}


def order_from(pairs, size):
    """Spectral seriation: the order that keeps the pairs closest. It may be upside down."""
    # A faint link between all items keeps those that were never shown from taking over.
    links = np.full((size, size), 0.1 * len(pairs) / size**2)
    for left, right in pairs:
        links[left - 1, right - 1] += 1
        links[right - 1, left - 1] += 1
    scale = links.sum(axis=1) ** -0.5
    return np.linalg.eigh(scale[:, None] * links * scale)[1][:, -2] * scale


def leak(size, seed, visits, answers, votes, **options):
    """How well the pairs that a watcher sees give the order, after 20 votes an item."""
    rng = random.Random(seed)
    truth = [0.0, *(rng.gauss(1500, 200) for _ in range(size))]
    site = Site(size, rng, **options)
    crowd = site.crowd(lambda: honest(truth, rng))
    while len(site.votes) < 20 * size:
        next(crowd)
    seen = []
    for _ in range(visits):
        watcher = site.arrive(honest(truth, rng) if votes else lambda *_: None, answers)
        while watcher.patience and watcher.pending_ballots:
            site.answer(watcher)
        seen += map(tuple, watcher.had)
    return abs(spearmanr(order_from(seen, size), site.table.elo[1:]).statistic)


def leaks():
    modes = {"live": {}, "random pairs": {"aim": "random"}}
    modes |= {f"{aim}, hidden": {"hidden": True, "aim": aim} for aim in ("winners", "order")}
    heading("Watcher", *(f"{size} items, {mode}" for size in (30, 100) for mode in modes))
    for name, watcher in WATCHERS.items():
        means = [
            np.mean([leak(size, seed, *watcher, **options) for seed in SEEDS])
            for size in (30, 100)
            for options in modes.values()
        ]
        row(name, *(f"{mean:.2f}" for mean in means))


def cost():
    checkpoints = (1000, 2000)
    heading(
        "Votes a voter", *(f"{n:,} votes, {m}" for n in checkpoints for m in ("live", "hidden"))
    )
    for patience in [(12, 60), (10, 10), (4, 4)]:
        live, hidden = (
            cells(measure(STANDARD, checkpoints, SEEDS, patience=patience, hidden=is_hidden))
            for is_hidden in (False, True)
        )
        name = " to ".join(map(str, sorted(set(patience))))
        row(name, *(cell for both in zip(live, hidden, strict=True) for cell in both))


if __name__ == "__main__":
    leaks()
    cost()
