"""How few votes each aim takes, on simulated votes.

python -m tests.benchmarks.aims [headline] [untuned] [alone] [sorting] [plans] [--runs N]
"""

import random

import numpy as np
from scipy.stats import kendalltau

from ratings.maths import bradley_terry, pairing, planning
from ratings.maths.sorting import Sorting
from tests.benchmarks.tables import error, heading, print_tables, row, share_of
from tests.simulation import simulate


def normal(size, deviation):
    return lambda rng: rng.normal(1500, deviation, size)


def skewed(sign):
    return lambda rng: 1500 + sign * rng.exponential(200, 100)


def two_tiers(rng):
    return rng.normal(np.repeat([1300, 1700], 50), 80)


STANDARD = normal(100, 200)

# Name, field, votes, places that count as the top, options, share of the runs.
UNTUNED = [
    ("10 items", normal(10, 200), 200, 3, {}, 5),
    ("30 items", normal(30, 200), 600, 3, {}, 2),
    ("300 items", normal(300, 200), 1600, 10, {}, 1),
    ("1,000 items, few votes", normal(1000, 200), 4000, 10, {}, 0.5),
    ("1,000 items", normal(1000, 200), 20_000, 10, {}, 0.2),
    ("Narrow field (deviation 50)", normal(100, 50), 2000, 10, {}, 1),
    ("Narrow field (deviation 100)", normal(100, 100), 2000, 10, {}, 1),
    ("Wide field (deviation 400)", normal(100, 400), 2000, 10, {}, 1),
    ("A few far ahead", skewed(1), 2000, 10, {}, 1),
    ("A few far behind", skewed(-1), 2000, 10, {}, 1),
    ("Two tiers", two_tiers, 2000, 10, {}, 1),
    ("A fifth click at random", STANDARD, 2000, 10, {"careless": 0.2}, 1),
    ("40 voters at once", STANDARD, 2000, 10, {"at_once": 40}, 1),
]


def top_found(truth, ratings, places):
    best = np.argsort(truth)[-places:]
    return np.isin(best, np.argsort(ratings)[-places:]).mean()


def pairs_wrong(truth, ratings):
    return (1 - kendalltau(truth, ratings).statistic) / 2


def by_elo(run, votes):
    return run.elo[votes][1:]


def by_fit(run, votes):
    return np.nan_to_num(bradley_terry.fit(run.log[:votes]).rating[1:], nan=1500)


def measure(field, checkpoints, seeds, places=10, order=None, **options):
    """Top found, pairs wrong and winner found, as an array of (run, checkpoint, measure).

    The order is the one that the aim's leaderboard starts with.
    """
    order = order or (by_fit if options.get("aim") == "order" else by_elo)
    results = []
    for seed in seeds:
        truth = field(np.random.default_rng(seed))
        run = simulate(truth, max(checkpoints), seed, checkpoints=checkpoints, **options)
        boards = [order(run, votes) for votes in checkpoints]
        results.append(
            [
                (top_found(truth, b, places), pairs_wrong(truth, b), top_found(truth, b, 1))
                for b in boards
            ]
        )
    return np.array(results)


def cells(results):
    return [f"{top:.3f}, {wrong:.1%}" for top, wrong, _ in results.mean(axis=0)]


def headline(seeds):
    checkpoints = (1000, 2000, 4000)
    columns = *(f"{n:,} votes" for n in checkpoints), "Standard errors at 2,000"
    heading("Aim", "Runs", *columns)
    for name, share, options in [
        ("winners", 1, {}),
        ("winners, results hidden", 1, {"hidden": True}),
        ("order", 0.4, {"aim": "order"}),
        ("order, results hidden", 0.4, {"aim": "order", "hidden": True}),
        ("random", 0.2, {"aim": "random"}),
        ("random, with K = 32", 0.2, {"aim": "random", "fixed_k": 32}),
    ]:
        results = measure(STANDARD, checkpoints, share_of(seeds, share), **options)
        errors = f"{error(results[:, 1, 0]):.3f}, {error(results[:, 1, 1]):.2%}"
        row(name, f"{len(results):,}", *cells(results), errors)


def untuned(seeds):
    gains = "winners: top, against random", "order: pairs wrong, against random"
    heading("Setting", "Votes", "Top", "Runs", "random, by the fit", "winners", "order", *gains)
    for name, field, votes, places, options, share in UNTUNED:
        own_seeds = share_of(seeds, share / 2)
        plain, winners, order = (
            measure(field, [votes], own_seeds, places, **options, **aim)
            for aim in ({"aim": "random", "order": by_fit}, {}, {"aim": "order"})
        )
        top, wrong = (winners - plain)[:, 0, 0], 100 * (order - plain)[:, 0, 1]
        gains = f"{top.mean():+.3f} ± {error(top):.3f}", f"{wrong.mean():+.2f} ± {error(wrong):.2f}"
        sizes = f"{votes:,}", str(places), f"{len(own_seeds):,}"
        row(name, *sizes, *cells(plain), *cells(winners), *cells(order), *gains)


def alone(seeds):
    heading("Items", "Votes", "Top", "One voter, random", "One voter, winners", "Crowd, winners")
    one_voter = {"at_once": 1, "patience": (10**6, 10**6)}
    for size, votes, places in [(30, 150, 3), (100, 500, 10), (100, 1500, 10)]:
        results = [
            measure(normal(size, 200), [votes], seeds, places, **options)
            for options in ({"aim": "random", **one_voter}, one_voter, {})
        ]
        row(str(size), f"{votes:,}", str(places), *(cells(each)[0] for each in results))


def clicks_to_sort(size, seed):
    """For the top ten, and for all."""
    own, for_top = Sorting.of(random.Random(seed).sample(range(1, size + 1), size)), None
    while pair := own.pair():
        for_top = for_top or (own.answers if own.has_top else None)
        own.prefer(min(pair))
    assert own.placed == list(range(1, size + 1))
    return for_top, own.answers


def sorting(seeds):
    heading("Items", "Runs", "Top ten: mean, most", "All: mean, 99th percentile, most", "Planned")
    for size, share in [(20, 10), (60, 25), (300, 1), (2000, 0.05)]:
        top, whole = np.array([clicks_to_sort(size, seed) for seed in share_of(seeds, share)]).T
        plan = planning.plan_for("sort", size)
        row(
            f"{size:,}",
            f"{len(top):,}",
            f"{top.mean():,.0f}, {top.max():,}",
            f"{whole.mean():,.1f}, {np.percentile(whole, 99):,.0f}, {whole.max():,}",
            f"{plan.for_top:,} and {plan.each:,}",
        )


def plans(seeds):
    """Do as Overview suggests before the first vote, and see what is reached."""
    heading("Aim", "Items", "Voters × votes", "Runs", "Share right")
    for aim in ("winners", "order", "random"):
        for size in (6, 15, 40, 80, 200, 600):
            plan = planning.plan_for(aim, size)
            own_seeds = share_of(seeds, min(2, (40 if aim == "winners" else 8) / size))
            options = {"aim": aim, "patience": (plan.each, plan.each)}
            found = measure(
                normal(size, 200), [plan.votes], own_seeds, pairing.top_size(size), **options
            )[:, 0]
            right = found[:, 0] if plan.top else 1 - found[:, 1]
            sizes = f"{plan.voters:,} × {plan.each}", str(len(own_seeds))
            row(aim, str(size), *sizes, f"{right.mean():.3f} ± {error(right):.3f}")


if __name__ == "__main__":
    print_tables(__doc__, headline, untuned, alone, sorting, plans)
