"""The film's formula: one pair worked through, then a whole simulated contest."""

from functools import lru_cache
from typing import Any

from ratings import wording
from ratings.charts import Axis, Dots, Marker, Series, Style, line_chart, scatter
from ratings.lab import curves
from ratings.lab.controls import SEED, Choice, Number
from ratings.maths import agreement, formulas, simulated
from ratings.maths.elo import Outcome
from ratings.maths.formulas import Formula

OUTCOMES = {"a": Outcome.LEFT, "tie": Outcome.TIE, "b": Outcome.RIGHT}

CONTROLS = {
    "a": Number("A’s rating", 1600, 0, 4000, step=5, whole=False, slider=(1200, 1800)),
    "b": Number("B’s rating", 1500, 0, 4000, step=5, whole=False, slider=(1200, 1800)),
    "k": Number("K", 32, 1, 100),
    "times": Number("Votes in a row", 1, 1, 6),
    "winner": Choice("Winner", "a", {"a": "A", "tie": "Tie", "b": "B"}),
    "votes": Number("Votes", 2000, 100, 8000, step=100),
    "items": Number("Items", 40, 5, 100),
    "spread": Number("Spread of truth", 200, 20, 400, step=10),
    "pace": Choice("K in the contest", "fixed", {"fixed": "Fixed at 32", "settling": "Settling"}),
    "seed": SEED,
}


def context(
    *, a: float, b: float, k: int, times: int, winner: str, **contest: Any
) -> dict[str, Any]:
    return {
        "formula_names": curves.NAMES,
        "streaks": {f: formulas.streak(f, a, b, OUTCOMES[winner], times, k) for f in Formula},
        "expected_scores": curves.expected_scores(b - a),
        "totals": curves.totals(b - a),
        **_contest(**contest),
    }


@lru_cache(maxsize=32)
def _contest(votes: int, items: int, spread: int, pace: str, seed: int) -> dict[str, Any]:
    contest = simulated.contest(items, spread, votes, seed)
    runs = {f: simulated.recovery(contest, f, 32 if pace == "fixed" else None) for f in Formula}
    true_ranks = agreement.ranks(contest.truth).tolist()
    lowest = min(min(run.pairs_right) for run in runs.values())
    progress = line_chart(
        "All three formulas get the same simulated votes, in the same order. "
        "Guessing would put half of the pairs right.",
        Axis("Votes so far", whole=True),
        Axis("Pairs in their true order", 0.4 if lowest > 0.4 else 0, 1, wording.percent),
        [
            Series(
                curves.NAMES[f],
                list(zip(run.votes, run.pairs_right, strict=True)),
                curves.STYLES[f],
            )
            for f, run in runs.items()
        ],
        markers=[Marker("Guessing", y=0.5)],
    )
    ticks = [1, (items + 1) // 2, items]
    ranks = {
        f: scatter(
            f"{curves.NAMES[f]}: {wording.percent(run.pairs_right[-1])} of pairs right. "
            "A perfect ranking would lie on the line.",
            Axis("True rank", 1, items, ticks=ticks, flipped=True),
            Axis("Rank given", 1, items, ticks=ticks, flipped=True),
            [
                Dots(
                    curves.NAMES[f],
                    list(zip(true_ranks, agreement.ranks(run.ratings).tolist(), strict=True)),
                    curves.STYLES[f],
                )
            ],
            series=[Series("", [(1, 1), (items, items)], Style.QUIET)],
        )
        for f, run in runs.items()
    }
    recovered = [run.pairs_right[-1] for run in runs.values()]
    return {"progress": progress, "ranks": ranks, "recovered": recovered}
