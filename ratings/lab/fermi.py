"""Elo's curve beside the Fermi–Dirac distribution."""

from collections.abc import Sequence
from typing import Any

from ratings import wording
from ratings.charts import Axis, Band, Series, Style, line_chart
from ratings.lab.controls import Number
from ratings.maths import elo, fermi

RATING = 1000
"""Ra, which is also μ."""
CLASSIC_SCALES = (800, 400, 1)
CLASSIC_COLDNESS = (2, 10, 400)
"""1/kT, where μ is 1."""

CONTROLS = {
    "scale": Number("Elo’s scale", 400, 1, 1200, whole=False),
    "kt": Number("Temperature kT", 300, 0.4, 600, step=0.2, whole=False),
}

# Closer together at 1, where the coldest curves drop.
_RATIOS = [n / 1000 for n in sorted({*range(0, 2001, 20), *range(950, 1051, 2), 999, 1001})]
_CLASSIC_STYLES = (Style.THIRD, Style.FOURTH, Style.FIFTH)
# Half of the last place to which the matching temperature is given.
_SAME_TEMPERATURE = 0.005

_Curve = list[tuple[float, float]]


def context(*, scale: float, kt: float) -> dict[str, Any]:
    chances, occupancies = _elo_curve(scale), _fermi_curve(kt / RATING)
    between = [(x, one, other) for (x, one), (_, other) in zip(chances, occupancies, strict=True)]
    matching = fermi.temperature_of(scale)
    scale_text = f"scale {scale:,g}"
    return {
        "matching": round(matching, 2),
        "coincide": abs(kt - matching) <= _SAME_TEMPERATURE,
        "widest_gap": max(abs(one - other) for _, one, other in between),
        "elo_family": line_chart(
            "A’s chance against ever stronger rivals, with Ra = 1,000. "
            "The smaller the scale, the surer the stronger side is to win.",
            Axis("Rival’s rating, Rb / Ra"),
            Axis("A’s expected score, Ea", 0, 1),
            [
                Series(f"Yours: {scale_text}", chances, Style.FIRST),
                *_classics([(f"Scale {each}", _elo_curve(each)) for each in CLASSIC_SCALES]),
            ],
        ),
        "fermi_family": line_chart(
            "The chance that a state holds an electron, with μ = 1. "
            "The colder the metal, the sharper the step from full to empty.",
            Axis("Energy, E / μ"),
            Axis("Occupancy, f(E)", 0, 1),
            [
                Series(
                    f"Yours: 1/kT = {wording.number(RATING / kt, 2)}", occupancies, Style.SECOND
                ),
                *_classics([(f"1/kT = {n}", _fermi_curve(1 / n)) for n in CLASSIC_COLDNESS]),
            ],
        ),
        "overlay": line_chart(
            "Your two curves on the same axes. The shaded gap closes when kT is the scale "
            "divided by ln 10.",
            Axis("Rb / Ra, or E / μ"),
            Axis("Ea, or f(E)", 0, 1),
            [
                Series(f"Elo, {scale_text}", chances, Style.FIRST),
                Series(f"Fermi–Dirac, kT = {kt:,g} points", occupancies, Style.SECOND),
            ],
            bands=[Band("Gap", between, Style.QUIET)],
        ),
    }


def _elo_curve(scale: float) -> _Curve:
    return [(ratio, elo.expected(RATING, ratio * RATING, scale)) for ratio in _RATIOS]


def _fermi_curve(temperature: float) -> _Curve:
    return [(energy, fermi.occupancy(energy, 1, temperature)) for energy in _RATIOS]


def _classics(curves: Sequence[tuple[str, _Curve]]) -> list[Series]:
    return [Series(*curve, style) for curve, style in zip(curves, _CLASSIC_STYLES, strict=True)]
