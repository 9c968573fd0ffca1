"""Axes: their range, round ticks, and where a value falls."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ratings import wording
from ratings.charts.shapes import Tick

_MOST_STEPS = 6
# Characters of tick text, gaps included, that fit across a chart on a phone.
_NARROW_WIDTH = 40
# Browsers misdraw paths that run very far outside the picture.
_FARTHEST = 1000.0


@dataclass(frozen=True)
class Axis:
    """An end that is None follows the data. Whatever lies beyond an end is cut off."""

    label: str
    low: float | None = None
    high: float | None = None
    text: Callable[[float], str] | None = None
    """How to write a value, such as `wording.percent`."""
    ticks: Sequence[float] | None = None
    whole: bool = False
    """Ticks only at whole numbers, as for counts."""
    log: bool = False
    flipped: bool = False
    """Low values at the top or on the right, as for ranks."""


@dataclass(frozen=True)
class Scale:
    """An axis fitted to its data."""

    axis: Axis
    low: float
    high: float
    upright: bool

    def place(self, value: float) -> float:
        low, high = self.low, self.high
        if self.axis.log:
            low, high, value = (math.log(max(each, 1e-300)) for each in (low, high, value))
        share = (value - low) / (high - low)
        if self.upright != self.axis.flipped:
            share = 1 - share
        return round(max(-_FARTHEST, min(_FARTHEST, 100 * share)), 2)

    def holds(self, value: float) -> bool:
        return 0 <= self.place(value) <= 100

    def span(self, start: float | None, end: float | None) -> tuple[float, float]:
        """The place and length of the part of a range that is in view."""
        ends = (self.low if start is None else start, self.high if end is None else end)
        near, far = sorted(max(0.0, min(100.0, self.place(each))) for each in ends)
        return near, round(far - near, 2)

    def ticks(self) -> tuple[Tick, ...]:
        values = self._round_values() if self.axis.ticks is None else self.axis.ticks
        values = [value for value in values if self.holds(value)]
        texts = list(map(self.axis.text, values)) if self.axis.text else _alike(values)
        return spaced(list(zip(map(self.place, values), texts, strict=True)))

    def _round_values(self) -> list[float]:
        if self.axis.log:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            leads = (1, 3) if len(powers) <= 4 else (1,)
            return [lead * 10.0**power for power in powers for lead in leads]
        step = _step(self.high - self.low, self.axis.whole)
        steps = range(math.floor(self.low / step), math.ceil(self.high / step) + 1)
        return [count * step for count in steps]


def fit(axis: Axis, values: Iterable[float | None], *, upright: bool) -> Scale:
    known = [v for v in values if v is not None and math.isfinite(v) and (v > 0 or not axis.log)]
    low = min(known, default=1.0 if axis.log else 0.0) if axis.low is None else axis.low
    high = max(known, default=low) if axis.high is None else axis.high
    if high <= low or math.isclose(low, high, abs_tol=1e-12):
        margin = low / 2 if axis.log else max(1.0, abs(low) / 100)
        low, high = (low - margin if axis.low is None else low), low + margin
    if upright and not axis.log:
        step = _step(high - low, axis.whole)
        low = math.floor(low / step) * step if axis.low is None else low
        high = math.ceil(high / step) * step if axis.high is None else high
    return Scale(axis, low, high, upright)


def spaced(labels: Sequence[tuple[float, str]]) -> tuple[Tick, ...]:
    """Ticks from (place, text), with enough of them spare that the rest fit on a phone."""
    widest = max((len(text) for _, text in labels), default=0)
    every = math.ceil(len(labels) * (widest + 1) / _NARROW_WIDTH)
    return tuple(Tick(at, text, index % every > 0) for index, (at, text) in enumerate(labels))


def _step(span: float, whole: bool) -> float:
    least = max(span / _MOST_STEPS, 1.0 if whole else 0.0)
    power = 10.0 ** math.floor(math.log10(least))
    return next(lead * power for lead in (1, 2, 5, 10) if lead * power >= least * (1 - 1e-9))


def _alike(values: Sequence[float]) -> list[str]:
    """All with the same number of decimals: the fewest that lose nothing."""
    if any(abs(value) >= 1e9 for value in values):
        return [f"{value:z.3g}".replace("-", "−") for value in values]
    exact = (d for d in range(6) if all(abs(round(v, d) - v) < 1e-9 for v in values))
    decimals = next(exact, 6)
    return [wording.number(value, decimals) for value in values]
