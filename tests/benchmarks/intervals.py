"""Whether the intervals and "Enough votes?" tell the truth, on votes simulated under our pairing.

python -m tests.benchmarks.intervals [TABLE…] [--runs N] [--seed N]
"""

from contextlib import suppress
from unittest.mock import patch

import numpy as np

from ratings.maths import strengths
from ratings.maths.bradley_terry import NoFit, fit, ratings
from ratings.maths.certainty import assess
from ratings.maths.elo import START
from tests.benchmarks.winners import (
    error,
    heading,
    normal,
    pairs_wrong,
    print_tables,
    row,
    skewed,
    top_found,
)
from tests.maths.logs import llmfao
from tests.simulation import simulate

DEVIATIONS = (100, 200, 400)
COVERAGE_COLUMNS = "Votes", "Runs", "Ratings held", "Of the top ten", "Ranks held", "Margin"


def contests(field, votes, seeds, **options):
    """The true ratings, with mean 1500, and the simulated run for each seed."""
    for seed in seeds:
        truth = field(np.random.default_rng(seed))
        yield truth - truth.mean() + START, simulate(truth, votes, seed, **options)


def analysed(log):
    result = fit(log)
    return result, assess(result, log, np.arange(log.size) > 0)


def share_of(seeds, share):
    return seeds[: max(2, round(len(seeds) * share))]


def held(truth, log):
    """The shares of ratings, of the top ten's ratings and of ranks held, and the median margin."""
    result, certainty = analysed(log)
    voted = np.flatnonzero(result.component >= 0)
    truth = truth[voted - 1] - truth[voted - 1].mean() + START
    inside = (result.low[voted] <= truth) & (truth <= result.high[voted])
    rank = np.argsort(np.argsort(-truth)) + 1
    in_range = (certainty.best_rank[voted] <= rank) & (rank <= certainty.worst_rank[voted])
    top = np.argsort(result.rating[voted])[-10:]
    margin = np.nanmedian(result.high - result.rating)
    return inside.mean(), inside[top].mean(), in_range.mean(), margin


def coverage_rows(names, field, checkpoints, seeds, **options):
    results = [
        [held(truth, run.log[:votes]) for votes in checkpoints]
        for truth, run in contests(field, max(checkpoints), seeds, **options)
    ]
    for votes, (rated, top, ranks, margin) in zip(
        checkpoints, np.transpose(results, (1, 2, 0)), strict=True
    ):
        shares = f"{rated.mean():.1%} ± {100 * error(rated):.1f}", f"{top.mean():.1%}"
        rest = f"{ranks.mean():.1%}", f"±{margin.mean():.0f}"
        row(*names, f"{votes:,}", str(len(seeds)), *shares, *rest)


def coverage(seeds):
    heading("Items", "Deviation", *COVERAGE_COLUMNS)
    for size, checkpoints in [(100, (500, 2000, 8000)), (300, (1600,))]:
        for deviation in DEVIATIONS:
            coverage_rows([str(size), str(deviation)], normal(size, deviation), checkpoints, seeds)


def awkward(seeds):
    heading("Setting", *COVERAGE_COLUMNS)
    for name, field, votes, share, options in [
        ("10 items", normal(10, 200), 200, 1, {}),
        ("2,000 items", normal(2000, 200), 20_000, 0.05, {}),
        ("Two votes an item", normal(100, 200), 100, 1, {}),
        ("Deviation 50", normal(100, 50), 2000, 1, {}),
        ("Deviation 800", normal(100, 800), 2000, 1, {}),
        ("A few far ahead", skewed(1), 2000, 1, {}),
        ("A few far behind", skewed(-1), 2000, 1, {}),
        ("Random pairing", normal(100, 200), 2000, 1, {"adaptive": False}),
        ("A fifth click at random", normal(100, 200), 2000, 1, {"careless": 0.2}),
    ]:
        coverage_rows([name], field, [votes], share_of(seeds, share), **options)


def true_shares(truth, by_item, top_size):
    board = np.nan_to_num(by_item[1:], nan=START)
    return top_found(truth, board, top_size), 1 - pairs_wrong(truth, board)


def settled(seeds):
    kinds = "claimed", "true", "true by Elo"
    columns = [f"{measure}, {kind}" for measure in ("Top", "Order") for kind in kinds]
    heading("Items", "Deviation", "Votes", *columns)
    for size, deviation, checkpoints in [
        (10, 200, (50, 200)),
        (100, 100, (2000,)),
        (100, 200, (500, 2000, 4000)),
        (100, 400, (2000,)),
        (300, 200, (1600,)),
    ]:
        results = {votes: [] for votes in checkpoints}
        field = normal(size, deviation)
        for truth, run in contests(field, max(checkpoints), seeds, checkpoints=checkpoints):
            for votes in checkpoints:
                result, sure = analysed(run.log[:votes])
                true = [
                    true_shares(truth, r, sure.top_size) for r in (result.rating, run.elo[votes])
                ]
                results[votes].append([(sure.top_settled, sure.order_settled), *true])
        for votes, shares in results.items():
            means = np.mean(shares, axis=0).T.flat
            row(str(size), str(deviation), f"{votes:,}", *(f"{mean:.3f}" for mean in means))


def forecast(seeds):
    """Collect the votes that were asked for, and half as many, and see what was truly reached."""
    columns = "Goal", "Forecasts", "Median asked", "True share after half", "After all"
    heading("Items", "Deviation", "Pairing", "Asked at", *columns)
    seeds = share_of(seeds, 0.25)
    for size, deviation, adaptive, votes in [
        (30, 200, True, 200),
        (100, 100, True, 2000),
        (100, 200, True, 500),
        (100, 400, True, 400),
        (100, 200, False, 1000),
        (300, 200, True, 1600),
    ]:
        results = {"Top": [], "Order": []}
        early = contests(normal(size, deviation), votes, seeds, adaptive=adaptive)
        for seed, (truth, run) in zip(seeds, early, strict=True):
            _, sure = analysed(run.log)
            asked = sure.more_for_top, sure.more_for_order
            # The same seed repeats the early votes, then carries on.
            total = votes + max(more or 0 for more in asked)
            log = simulate(truth, total, seed, adaptive=adaptive).log
            for which, (goal, more) in enumerate(zip(results, asked, strict=True)):
                if more:
                    fits = [fit(log[: votes + extra]) for extra in (more // 2, more)]
                    reached = [true_shares(truth, f.rating, sure.top_size)[which] for f in fits]
                    results[goal].append((more, *reached))
        setting = str(size), str(deviation), "Adaptive" if adaptive else "Random", f"{votes:,}"
        for goal, forecasts in results.items():
            more, half, whole = np.reshape(forecasts, (-1, 3)).T
            if len(more) > 1:
                counts = f"{len(more)} of {len(seeds)}", f"{np.median(more):,.0f}"
                shares = f"{half.mean():.3f}", f"{whole.mean():.3f} ± {error(whole):.3f}"
                row(*setting, goal, *counts, *shares)


def large(seeds):
    """The approximate standard errors of large fields, as a ratio to exact ones."""
    heading("Items", "Deviation", "Votes", "Lowest ratio", "Median", "Highest")
    size = strengths.EXACT_UP_TO + 200
    for deviation in (200, 400):
        [(_, run)] = contests(normal(size, deviation), 80 * size, seeds[:1])
        for votes in (5 * size, 20 * size, 80 * size):
            with patch.object(strengths, "EXACT_UP_TO", size):
                exact = fit(run.log[:votes])
            ratios = np.nanpercentile(fit(run.log[:votes]).error / exact.error, [0, 50, 100])
            row(f"{size:,}", str(deviation), f"{votes:,}", *(f"{ratio:.3f}" for ratio in ratios))


def real(seeds):
    """Standard errors on llmfao's real votes, as a ratio to those of a 1,000-round bootstrap."""
    heading("Fit", "Lowest ratio", "Median", "Highest")
    _, log = llmfao()
    rng = np.random.default_rng(seeds[0])
    rounds = [ratings(log[rng.integers(len(log), size=len(log))], prior=False) for _ in range(1000)]
    for name, prior in [("Default", True), ("Plain", False)]:
        ratios = np.percentile(fit(log, prior=prior).error / np.std(rounds, axis=0), [0, 50, 100])
        row(name, *(f"{ratio:.2f}" for ratio in ratios))


def plain(seeds):
    """What adaptive pairing does to the intervals of the fit without a prior."""
    heading("Votes", "Runs with a plain fit", "Ratings held", "Fitted spread ÷ true spread")
    runs = list(contests(normal(100, 200), 8000, share_of(seeds, 0.25)))
    for votes in (2000, 8000):
        results = []
        for truth, run in runs:
            with suppress(NoFit):
                result = fit(run.log[:votes], prior=False)
                inside = (result.low[1:] <= truth) & (truth <= result.high[1:])
                results.append((inside.mean(), result.spread / truth.std()))
        share, stretch = np.mean(results, axis=0)
        row(f"{votes:,}", f"{len(results)} of {len(runs)}", f"{share:.1%}", f"{stretch:.2f}")


if __name__ == "__main__":
    print_tables(__doc__, coverage, awkward, plain, real, large, settled, forecast)
