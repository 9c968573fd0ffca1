"""How well pairing finds the winners and the voter checks find cheats, on simulated votes.

python -m tests.benchmarks.winners [headline] [untuned] [alone] [attacks] [flags] [--runs N]
"""

import argparse
import math

import numpy as np
from scipy.stats import kendalltau

from ratings.maths import bradley_terry, fair_play
from ratings.maths.elo import Outcome
from tests.simulation import TACTICS, Scene, rank_after_attack, simulate, skipping

# The constants of pairing and of the fit were chosen on seeds below this.
FIRST_SEED = 2_000_000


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


def measure(field, checkpoints, seeds, places=10, order=by_elo, **options):
    """Top found, pairs wrong and winner found, as an array of (run, checkpoint, measure)."""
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


def row(*texts):
    print("|", " | ".join(texts), "|", flush=True)


def heading(*texts):
    print()
    row(*texts)
    print("|---" * len(texts) + "|")


def error(values):
    return values.std(ddof=1) / math.sqrt(len(values))


def headline(seeds):
    checkpoints = (1000, 1500, 2000, 4000)
    heading("Pairing, rating", *(f"{n:,} votes" for n in checkpoints), "Winner found at 2,000")
    for name, options in [
        ("Random, Elo with K = 32", {"adaptive": False, "fixed_k": 32}),
        ("Random, settling Elo", {"adaptive": False}),
        ("Random, Bradley–Terry", {"adaptive": False, "order": by_fit}),
        ("Adaptive, settling Elo (the default)", {}),
    ]:
        results = measure(STANDARD, checkpoints, seeds, **options)
        row(name, *cells(results), f"{results[:, 2, 2].mean():.2f}")
    print(
        f"\nStandard errors of the last row: {error(results[:, 1, 0]):.3f} for the top ten at "
        f"1,500 votes, {error(results[:, 3, 1]):.2%} for pairs wrong at 4,000."
    )


def untuned(seeds):
    heading("Setting", "Votes", "Top", "Runs", "Random", "Adaptive", "Change ± standard error")
    for name, field, votes, places, options, share in UNTUNED:
        own_seeds = range(seeds.start, seeds.start + max(2, round(len(seeds) * share)))
        plain, adaptive = (
            measure(field, [votes], own_seeds, places, adaptive=mode, **options)
            for mode in (False, True)
        )
        top, wrong, _ = (adaptive - plain)[:, 0].T
        change = (
            f"{top.mean():+.3f} ± {error(top):.3f}, "
            f"{100 * wrong.mean():+.2f} ± {100 * error(wrong):.2f} points"
        )
        sizes = f"{votes:,}", str(places), f"{len(own_seeds):,}"
        row(name, *sizes, *cells(plain), *cells(adaptive), change)


def alone(seeds):
    heading("Items", "Votes", "Top", "One voter, random", "One voter, adaptive", "Crowd, adaptive")
    one_voter = {"at_once": 1, "patience": (10**6, 10**6)}
    for size, votes, places in [(30, 150, 3), (100, 500, 10), (100, 1500, 10)]:
        results = [
            measure(normal(size, 200), [votes], seeds, places, **options)
            for options in ({"adaptive": False, **one_voter}, one_voter, {})
        ]
        row(str(size), f"{votes:,}", str(places), *(cells(each)[0] for each in results))


def attacks(seeds):
    moments = {"Before the crowd": 0, "Half-way": 1000, "After the crowd": 2000}
    heading("On other ballots", *moments, "After, random pairs", "After, K = 32")

    def cell(tactic, votes_before, **options):
        ranks = np.array([rank_after_attack(tactic, votes_before, s, **options) for s in seeds])
        return f"{np.sum(ranks <= 10)}, {np.median(ranks):.0f}"

    for name, tactic, requests in [
        ("No attacker", skipping, 0),
        *((tactic.__name__.replace("_", " ").capitalize(), tactic, 500) for tactic in TACTICS),
    ]:
        row(
            name,
            *(cell(tactic, before, requests=requests) for before in moments.values()),
            cell(tactic, 2000, requests=requests, adaptive=False),
            cell(tactic, 2000, requests=requests, adaptive=False, fixed_k=32),
        )
    print(f"\nEach cell: runs of {len(seeds)} that ended in the top ten, then the median rank.")


def clickers(loyalty):
    def add(scene):
        def judge(left, right):
            return Outcome.LEFT if scene.rng.random() < loyalty else Outcome.RIGHT

        scene.people(10, brief=0, judge=judge, role="cheat")

    return add


def stuffer(cookies, votes_each, address, **options):
    return lambda scene: scene.stuffer(cookies, votes_each, address=address, **options)


HALL, OWN = 0, 1
CHEATS = {
    "None": lambda scene: None,
    "Always the left side": clickers(1),
    "The right side 19 times in 20": clickers(0.05),
    "Fishes, 30 cookies of 1 vote": stuffer(30, (1, 1), OWN),
    "Fishes, 6 cookies of 1 vote": stuffer(6, (1, 1), OWN),
    "Fishes, 30 cookies of 2–5 votes": stuffer(30, (2, 5), OWN),
    "Fishes, 30 cookies of 6–12 votes": stuffer(30, (6, 12), OWN),
    "Takes any ballot, 100 cookies of 1–3 votes": stuffer(100, (1, 3), OWN, fishing=False),
    "Takes any ballot, 50 cookies of 4–10 votes": stuffer(50, (4, 10), OWN, fishing=False),
    "In the hall: fishes, 30 cookies of 1 vote": stuffer(30, (1, 1), HALL),
    "In the hall: fishes, 30 cookies of 2–5 votes": stuffer(30, (2, 5), HALL),
    "In the hall: fishes, 30 cookies of 6–12 votes": stuffer(30, (6, 12), HALL),
    "In the hall: any ballot, 50 cookies of 4–10 votes": stuffer(50, (4, 10), HALL, fishing=False),
    "In the hall: any ballot, 100 cookies of 1–3 votes": stuffer(100, (1, 3), HALL, fishing=False),
}


def flags(seeds):
    heading("Cheat", "Cheating voters flagged", "Honest voters flagged")
    for name, add_cheat in CHEATS.items():
        cheats = honest = 0
        for seed in seeds[: max(len(seeds) // 5, 1)]:
            scene = Scene(seed)
            scene.people(200, address=HALL, within=5)
            scene.people(20)
            add_cheat(scene)
            log, voter, time, address = scene.play()
            ratings = bradley_terry.fit(log).rating
            checks = fair_play.check_voters(log, voter, time, ratings, address)
            cheats += scene.flagged(checks, "cheat")
            honest += scene.flagged(checks, "honest")
        row(name, *(f"{hit / of:.1%} of {of:,}" if of else "" for hit, of in (cheats, honest)))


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


if __name__ == "__main__":
    print_tables(__doc__, headline, untuned, alone, attacks, flags)
