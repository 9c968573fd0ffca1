"""A made-up field ranked by vote count, by average and by liquidity mean."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ratings import wording
from ratings.charts import Axis, Chart, Dots, Marker, Series, Style, line_chart, scatter
from ratings.lab.controls import SEED, Choice, Number
from ratings.maths import agreement, averages, simulated
from ratings.maths.averages import Liquidity

ORDERS = {"liquidity": "Liquidity mean", "average": "Average", "votes": "Vote count"}

_MOST_VOTES = 40_000
_USUAL = Liquidity()
CONTROLS = {
    "floor": Number("Floor", round(_USUAL.floor), 0, 3000, step=10),
    "ceiling": Number("Ceiling", round(_USUAL.ceiling), 10, 10_000, step=10),
    "adjustment": Number("Adjustment", _USUAL.adjustment, 0, 1, step=0.01, whole=False),
    # A field whose best average rests on a few dozen votes, which is the lesson's point.
    "seed": replace(SEED, default=17),
    "order": Choice("Order the field by", "liquidity", ORDERS),
}


@dataclass(frozen=True)
class Candidate:
    name: str
    votes: int
    share: float
    average: float
    stars: float
    bump: float
    liquidity: float
    ranks: dict[str, int]
    """By each of `ORDERS`."""


def context(
    *, floor: int, ceiling: int, adjustment: float, seed: int, order: str
) -> dict[str, Any]:
    liquidity = Liquidity(floor, ceiling, adjustment)
    field = _candidates(simulated.field(seed), liquidity)
    ranked = {by: _ranked(field, by) for by in ORDERS}
    votes_axis = Axis("Votes, on a log scale", 1, _MOST_VOTES, log=True)
    ramp = [Marker("Floor", x=floor), Marker("Full bump", x=floor + ceiling)]
    return {
        "orders": ORDERS,
        "ranked": ranked,
        "field": ranked[order],
        "top": agreement.TOP,
        "moved_count": sum(each.ranks["average"] != each.ranks["liquidity"] for each in field),
        "means": _means(field, votes_axis, ramp),
        "bumps": _bumps(liquidity, votes_axis, ramp),
    }


def _candidates(field: simulated.Field, liquidity: Liquidity) -> list[Candidate]:
    means = averages.liquidity_mean(field.average, field.votes, liquidity)
    scores = {"liquidity": means, "average": field.average, "votes": field.votes}
    ranks = {by: agreement.ranks(score) for by, score in scores.items()}
    shares, stars = field.votes / field.votes.sum(), averages.stars(field.average)
    bumps = averages.bump(field.votes, liquidity)
    return [
        Candidate(
            f"No. {n + 1}",
            votes=int(field.votes[n]),
            share=shares[n],
            average=field.average[n],
            stars=stars[n],
            bump=bumps[n],
            liquidity=means[n],
            ranks={by: int(rank[n]) for by, rank in ranks.items()},
        )
        for n in range(len(means))
    ]


def _ranked(field: list[Candidate], by: str) -> list[Candidate]:
    return sorted(field, key=lambda each: each.ranks[by])


def _means(field: list[Candidate], votes_axis: Axis, ramp: list[Marker]) -> Chart:
    def dots(label: str, style: Style, group: list[Candidate]) -> Dots:
        names = [f"{each.name}: {wording.counted(each.votes, 'vote')}" for each in group]
        return Dots(label, [(each.votes, each.liquidity) for each in group], style, names)

    leaders = [each for each in field if each.ranks["liquidity"] <= agreement.TOP]
    others = [each for each in field if each not in leaders]
    dropped = [each for each in others if each.ranks["average"] <= agreement.TOP]
    return scatter(
        "Each dot is a candidate, with a tail back to its plain average. "
        "Those with few votes are pulled down, and those with many are pushed up.",
        votes_axis,
        Axis("Liquidity mean", -0.5, 6.5, ticks=range(7)),
        [
            dots("Top ten", Style.FIRST, leaders),
            dots("Top ten by average only", Style.SECOND, dropped),
            dots("The rest", Style.QUIET, [each for each in others if each not in dropped]),
        ],
        series=[
            Series("", [(c.votes, c.average), (c.votes, c.liquidity)], Style.QUIET) for c in field
        ],
        markers=ramp,
    )


def _bumps(liquidity: Liquidity, votes_axis: Axis, ramp: list[Marker]) -> Chart:
    corners = [max(1, liquidity.floor), liquidity.floor + liquidity.ceiling]
    votes = np.union1d(np.geomspace(1, _MOST_VOTES, 120), corners)
    bumps = averages.bump(votes, liquidity)
    reach = max(0.5, 2.5 * liquidity.adjustment)
    return line_chart(
        f"The bump depends on the vote count alone. It is zero at "
        f"{wording.number(liquidity.break_even)} votes.",
        votes_axis,
        Axis("Bump", -reach, reach, lambda value: wording.signed(value, 1)),
        [Series("", list(zip(votes.tolist(), bumps.tolist(), strict=True)))],
        markers=ramp,
    )
