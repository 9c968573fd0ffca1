"""The three formulas as curves, for the lab and for a contest's formula page."""

from collections.abc import Callable, Sequence

from ratings import wording
from ratings.charts import Axis, Chart, Dots, Marker, Region, Series, Style, line_chart
from ratings.maths import elo, formulas
from ratings.maths.formulas import Formula, Step

NAMES = {Formula.ELO: "Elo", Formula.FILM: "The film", Formula.CARET: "Caret only"}
STYLES = {Formula.ELO: Style.SECOND, Formula.FILM: Style.FIRST, Formula.CARET: Style.THIRD}

_LEAST_REACH = 200
_POLE_MARK = Marker(f"Pole at {wording.number(formulas.POLE)}", x=formulas.POLE)


def expected_scores(gap: float | None = None) -> Chart:
    """Ea against Rb − Ra, with a dot on each curve at `gap`."""
    outside = "Not a chance: outside 0 to 1"
    return _curves(
        "Elo’s curve slides from 1 to 0. The film’s breaks at a gap of −40, and is a possible "
        "chance only when A is not ahead. With the caret, a few points decide everything.",
        Axis("A’s expected score, Ea", -1.5, 2.5),
        lambda step: step.left.expected,
        gap,
        regions=[Region(outside, y=(1, None)), Region(outside, y=(None, 0))],
    )


def totals(gap: float | None = None) -> Chart:
    return _curves(
        "The two sides share one point, so their scores must add up to 1. Elo’s always do. "
        "The film’s never do, and the caret’s come to nearly 2 for close rivals.",
        Axis("Both expected scores, Ea + Eb", -2, 4),
        lambda step: step.total,
        gap,
    )


def _curves(
    caption: str,
    y: Axis,
    read: Callable[[Step], float | None],
    gap: float | None,
    regions: Sequence[Region] = (),
) -> Chart:
    def point(formula: Formula, gap: float) -> tuple[float, float | None]:
        return gap, read(formulas.step(formula, 0, gap, 0, 0, elo.Outcome.TIE))

    reach = max(_LEAST_REACH, 100 * (int(abs(gap or 0)) // 100 + 1))
    # Every whole gap near the middle, so that the lines break exactly at the poles.
    gaps = sorted({*range(-60, 61), *range(-reach, reach + 1, reach // 50)})
    here = [] if gap is None else [gap]
    return line_chart(
        caption,
        Axis("B’s lead in points, Rb − Ra"),
        y,
        [Series(NAMES[f], [point(f, each) for each in gaps], STYLES[f]) for f in Formula],
        dots=[Dots("", [point(f, each) for each in here], STYLES[f]) for f in Formula],
        regions=regions,
        markers=[_POLE_MARK],
    )
