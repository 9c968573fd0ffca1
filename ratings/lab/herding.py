"""Herding: one run as a decision tree, many runs as paths and histograms, then pairs."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ratings import wording
from ratings.charts import Axis, Chart, Dots, Marker, Series, Style, histogram, line_chart, scatter
from ratings.lab.controls import SEED, Number
from ratings.maths import herding, simulated
from ratings.maths.log import Floats

RUNS = 1000
PATHS_DRAWN = 30
# An odd number, so that an even split falls in the middle of a bar.
BARS = 15
LOPSIDED = 0.75

PAIR_CONTESTS = 12
PAIR_ITEMS = 30
PAIR_VOTES = 1000
PAIR_DEVIATION = 200

CONTROLS = {
    "visits": Number("Visits so far", 100, 0, 10_000, step=10),
    "silent": Number("Do not respond, %", 0, 0, 90, step=5),
    "length": Number("Visits in each run", 200, 50, 1000, step=10),
    "seed": SEED,
    "follow": Number("Votes that follow the rating, %", 60, 0, 100, step=5),
}

_SHARE = Axis("Item 1’s share of responses", 0, 1, wording.percent, [0, 0.25, 0.5, 0.75, 1])
_VISITS = Axis("Visits", low=0, whole=True)


@dataclass(frozen=True)
class Crowd:
    """Many runs with one kind of visitor."""

    paths: Chart
    ends: Chart
    lopsided: float
    """The share of runs in which one item took more than `LOPSIDED` of the responses."""


def context(*, visits: int, silent: int, length: int, seed: int, follow: int) -> dict[str, Any]:
    tree = herding.tree(visits, silent / 100, seed)
    sighted, blind = _crowds(length, silent, seed)
    return {
        "tree": tree,
        "this_run": line_chart(
            "This run so far. Early luck sets the level, and later visitors hold it there.",
            _VISITS,
            _SHARE,
            [Series("", _path(tree.shares, 300))],
            markers=[Marker("Even", y=0.5)],
        ),
        "runs": RUNS,
        "sighted": sighted,
        "blind": blind,
        **_pairs(follow),
    }


def _path(shares: Floats, most: int) -> list[tuple[float, float]]:
    """At most so many points, closer together early on, where a run moves most."""
    visits = np.unique(np.ceil(np.linspace(0, 1, most) ** 2 * len(shares))).astype(int)[1:]
    return list(zip(visits.tolist(), shares[visits - 1].tolist(), strict=True))


@lru_cache(maxsize=16)
def _crowds(length: int, silent: int, seed: int) -> tuple[Crowd, Crowd]:
    def crowd(sighted: bool, style: Style, drift: str, shape: str) -> Crowd:
        shares = herding.many_runs(RUNS, length, silent / 100, seed, sighted=sighted)
        ends = shares[-1][np.isfinite(shares[-1])]
        counts, edges = np.histogram(ends, BARS, (0, 1))
        return Crowd(
            line_chart(
                f"{PATHS_DRAWN} of the runs. {drift}",
                _VISITS,
                _SHARE,
                [Series("", _path(run, 50), style, thin=True) for run in shares.T[:PATHS_DRAWN]],
            ),
            histogram(
                f"Where {len(ends):,} runs ended. {shape}",
                _SHARE,
                Axis("Runs", high=RUNS, whole=True, ticks=range(0, RUNS + 1, RUNS // 4)),
                edges.tolist(),
                counts.tolist(),
                style=style,
            ),
            float(np.mean(np.maximum(ends, 1 - ends) > LOPSIDED)),
        )

    return (
        crowd(
            True, Style.FIRST, "Each settles somewhere else.", "Given enough responses, it is flat."
        ),
        crowd(False, Style.SECOND, "All tend towards a half.", "More responses narrow the peak."),
    )


def _pairs(follow: int) -> dict[str, Any]:
    blind, led = _pairs_wrong(0), _pairs_wrong(follow)
    wrong = Axis("Pairs in the wrong order", 0, 0.5, wording.percent)
    levels = sorted({*range(0, 101, 20), follow})
    return {
        "pair_contests": PAIR_CONTESTS,
        "pair_items": PAIR_ITEMS,
        "wrong_blind": blind[-1][1],
        "wrong_led": led[-1][1],
        "learning": line_chart(
            "A vote that follows the rating adds nothing new, and locks in early mistakes.",
            Axis("Votes so far", whole=True),
            wrong,
            [Series(f"{follow}% follow", led), Series("Blind ballots", blind)],
        ),
        "harm": scatter(
            f"The harm after {PAIR_VOTES:,} votes. A guess would get 50% wrong.",
            Axis("Votes that follow the rating", text=wording.percent),
            wrong,
            [Dots("Your setting", [(follow / 100, led[-1][1])])],
            series=[Series("", [(n / 100, _pairs_wrong(n)[-1][1]) for n in levels], Style.QUIET)],
        ),
    }


@cache
def _contests() -> list[simulated.Contest]:
    return [
        simulated.contest(PAIR_ITEMS, PAIR_DEVIATION, PAIR_VOTES, seed)
        for seed in range(PAIR_CONTESTS)
    ]


@cache
def _pairs_wrong(follow: int) -> list[tuple[float, float]]:
    """(votes, share of pairs wrong), averaged over the same contests at every setting."""
    runs = [
        herding.follow_the_leader(contest, follow / 100, seed)
        for seed, contest in enumerate(_contests())
    ]
    wrong = 1 - np.mean([run.pairs_right for run in runs], axis=0)
    return list(zip(runs[0].votes, wrong.tolist(), strict=True))
