"""The Bradley–Terry fit against evalica and choix, and its intervals against a bootstrap.

python -m tests.benchmarks.fit_speed [--repeats N]

Each library is handed the votes in the form that it takes, made beforehand. Each peer runs at the
loosest tolerance that brings every rating within ACCURACY points of a tightly converged answer.
"""

import argparse
import timeit
from functools import partial

import choix
import evalica
import numpy as np
import pandas as pd

from ratings.maths import bradley_terry
from ratings.maths.elo import POINTS_PER_LOGIT, START, Outcome
from ratings.maths.log import Log
from tests.maths.logs import llmfao, random_pairs

ACCURACY = 0.01
VOTES = 100_000
WINNER = {
    Outcome.LEFT: evalica.Winner.X,
    Outcome.TIE: evalica.Winner.Draw,
    Outcome.RIGHT: evalica.Winner.Y,
}


def seconds(job, repeats):
    return min(timeit.repeat(job, number=1, repeat=repeats))


def on_elo_scale(logits):
    return START + POINTS_PER_LOGIT * (logits - np.mean(logits))


def for_evalica(log):
    return {
        "xs": log.left.tolist(),
        "ys": log.right.tolist(),
        "winners": [WINNER[outcome] for outcome in log.outcome.tolist()],
        "index": pd.RangeIndex(log.size),
    }


def peers(log):
    """By name, functions that take a tolerance and give strengths in natural-log units."""
    columns = for_evalica(log)
    duels = [(a, b) if outcome == Outcome.LEFT else (b, a) for a, b, outcome in log]
    winner, loser = np.array(duels).T

    def by_evalica(tolerance):
        result = evalica.bradley_terry(**columns, tolerance=tolerance, limit=100_000)
        return np.log(result.scores.sort_index().to_numpy())

    def by_choix(tolerance):
        return choix.ilsr_pairwise(log.size, duels, tol=tolerance)

    def by_choix_dense(tolerance):
        wins = np.bincount(winner * log.size + loser, minlength=log.size**2)
        return choix.ilsr_pairwise_dense(wins.reshape(log.size, -1).astype(float), tol=tolerance)

    return {"evalica": by_evalica, "choix": by_choix, "choix, from a win matrix": by_choix_dense}


def at_equal_accuracy(peer, reference):
    for digits in range(1, 13):
        job = partial(peer, 10.0**-digits)
        if np.abs(on_elo_scale(job()) - reference).max() <= ACCURACY:
            return job
    raise SystemExit(f"A peer never came within {ACCURACY} points of the reference.")


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def compare(job, ours, name, theirs):
    row(job, f"{ours * 1000:,.1f} ms", name, f"{theirs * 1000:,.1f} ms", f"{theirs / ours:,.1f}×")


def from_lists(size, columns):
    log = Log(size, *(np.fromiter(column, np.int64, len(column)) for column in columns))
    return bradley_terry.ratings(log, prior=False)


def plain_fit(size, repeats):
    _, log = random_pairs(size, VOTES, seed=0)
    others = peers(log)
    reference = on_elo_scale(others["evalica"](1e-11))
    if np.abs(bradley_terry.ratings(log, prior=False) - reference).max() > ACCURACY:
        raise SystemExit(f"The fit is not within {ACCURACY} points of the reference.")
    theirs = {name: seconds(at_equal_accuracy(f, reference), repeats) for name, f in others.items()}
    lists = log.left.tolist(), log.right.tolist(), log.outcome.tolist()
    for form, job in [
        ("arrays", partial(bradley_terry.ratings, log, prior=False)),
        ("Python lists", partial(from_lists, size, lists)),
    ]:
        ours = seconds(job, repeats)
        for name, taken in theirs.items():
            compare(f"Plain fit, {size:,} items, {VOTES:,} votes, from {form}", ours, name, taken)


def intervals(repeats):
    _, log = llmfao()
    # The percentile method is evalica's quickest. Its default, BCa, adds a fit for every vote.
    bootstrap = partial(
        evalica.bootstrap,
        evalica.bradley_terry,
        **for_evalica(log),
        n_resamples=1000,
        bootstrap_method="percentile",
        random_state=0,
    )
    ours, theirs = seconds(partial(bradley_terry.fit, log), repeats), seconds(bootstrap, 1)
    compare("Fit with intervals, llmfao", ours, "evalica, 1,000-round bootstrap", theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    repeats = parser.parse_args().repeats
    row("Job", "Facemash", "Peer", "Peer's time", "Ratio")
    print("|---" * 5 + "|")
    for size in (100, 2000):
        plain_fit(size, repeats)
    intervals(repeats)


if __name__ == "__main__":
    main()
