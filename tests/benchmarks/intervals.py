"""Whether the intervals and "Enough votes?" tell the truth, on votes simulated under our pairing.

python -m tests.benchmarks.intervals [TABLE…] [--runs N] [--seed N]
"""

from contextlib import suppress
from unittest.mock import patch

import numpy as np

from ratings.maths import strengths
from ratings.maths.bradley_terry import NoFit, fit, ratings
from ratings.maths.certainty import assess, reliability
from ratings.maths.elo import START
from ratings.maths.pairing import top_size
from tests.benchmarks.aims import by_elo, by_fit, normal, pairs_wrong, skewed, top_found
from tests.benchmarks.tables import error, heading, print_tables, row, share_of
from tests.maths.logs import llmfao
from tests.simulation import simulate

AIMS = ("winners", "order")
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
    heading("Aim", "Items", "Deviation", *COVERAGE_COLUMNS)
    for aim in AIMS:
        for size, checkpoints in [(100, (500, 2000, 8000)), (300, (1600,))]:
            for deviation in DEVIATIONS:
                names, field = [aim, str(size), str(deviation)], normal(size, deviation)
                coverage_rows(names, field, checkpoints, share_of(seeds, 0.25), aim=aim)


def awkward(seeds):
    heading("Setting", "Aim", *COVERAGE_COLUMNS)
    for name, field, votes, share, options in [
        ("10 items", normal(10, 200), 200, 1, {}),
        ("2,000 items", normal(2000, 200), 20_000, 0.05, {}),
        ("Two votes an item", normal(100, 200), 100, 1, {}),
        ("Deviation 50", normal(100, 50), 2000, 1, {}),
        ("Deviation 800", normal(100, 800), 2000, 1, {}),
        ("A few far ahead", skewed(1), 2000, 1, {}),
        ("A few far behind", skewed(-1), 2000, 1, {}),
        ("A fifth click at random", normal(100, 200), 2000, 1, {"careless": 0.2}),
    ]:
        for aim in AIMS:
            own_seeds = share_of(seeds, share / 2)
            coverage_rows([name, aim], field, [votes], own_seeds, aim=aim, **options)


def share_right(truth, run, votes, aim):
    """Of the top, or of the pairs, in the order that the aim's leaderboard starts with."""
    board = (by_fit if aim == "order" else by_elo)(run, votes)
    places = top_size(len(truth))
    return top_found(truth, board, places) if aim == "winners" else 1 - pairs_wrong(truth, board)


def claim(log, aim):
    """What "Enough votes?" says: the share that is right, and the votes that it asks for."""
    result = fit(log)
    sure = assess(result, log, np.arange(log.size) > 0, aim)
    if aim == "winners":
        return sure.top_settled, sure.more_for_top
    return sure.order_settled, sure.more_for_order


def enough(seeds):
    """Check the claim, then collect the votes that were asked for and see what is reached."""
    columns = "Claimed", "True", "Forecasts", "Median asked", "True after half", "After all"
    heading("Aim", "Items", "Deviation", "Votes", *columns)
    for aim, size, deviation, votes, share in [
        ("winners", 10, 200, 100, 1),
        ("winners", 30, 200, 300, 0.5),
        ("winners", 100, 200, 500, 0.5),
        ("winners", 100, 200, 1200, 0.5),
        ("winners", 100, 100, 2000, 0.25),
        ("winners", 100, 400, 400, 0.5),
        ("winners", 300, 200, 1600, 0.25),
        ("order", 30, 200, 200, 0.25),
        ("order", 100, 200, 500, 0.1),
        ("order", 100, 100, 2000, 0.1),
        ("order", 100, 400, 400, 0.1),
        ("random", 100, 200, 1000, 0.1),
    ]:
        now, later, own_seeds = [], [], share_of(seeds, share)
        early = contests(normal(size, deviation), votes, own_seeds, aim=aim)
        for seed, (truth, run) in zip(own_seeds, early, strict=True):
            claimed, more = claim(run.log, aim)
            now.append((claimed, share_right(truth, run, votes, aim)))
            if more:
                # The same seed repeats the early votes, then carries on.
                stops = votes + more // 2, votes + more
                run = simulate(truth, stops[1], seed, aim=aim, checkpoints=stops)
                later.append((more, *(share_right(truth, run, stop, aim) for stop in stops)))
        more, half, whole = np.transpose(later)
        row(
            *(aim, str(size), str(deviation), f"{votes:,}"),
            *(f"{mean:.3f}" for mean in np.mean(now, axis=0)),
            *(f"{len(more)} of {len(now)}", f"{np.median(more):,.0f}"),
            *(f"{half.mean():.3f}", f"{whole.mean():.3f} ± {error(whole):.3f}"),
        )


def reliabilities(seeds):
    """Under `order`. The truth is the squared correlation of the fit with the true ratings."""
    heading("Deviation", "Votes an item", "Reported", "True")
    for deviation, each in [(200, 5), (200, 10), (200, 20), (100, 10), (50, 10), (400, 10)]:
        results = []
        field, own_seeds = normal(100, deviation), share_of(seeds, 0.25)
        for truth, run in contests(field, 100 * each, own_seeds, aim="order"):
            result = fit(run.log)
            true = np.corrcoef(truth, result.rating[1:])[0, 1] ** 2
            results.append((reliability(result, np.arange(101) > 0), true))
        row(str(deviation), str(each), *(f"{mean:.3f}" for mean in np.mean(results, axis=0)))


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
    print_tables(__doc__, coverage, awkward, plain, real, large, enough, reliabilities)
