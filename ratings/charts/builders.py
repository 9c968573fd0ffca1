"""The four kinds of chart. Each takes the sentence that says what it shows, then its data."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby, pairwise
from typing import TypeVar

from ratings import wording
from ratings.charts.axes import Axis, Scale, fit, spaced
from ratings.charts.data import Band, Dots, Marker, Region, Series, Style
from ratings.charts.shapes import Box, Chart, Dot, Key, Path, Rule

_MOST_POINTS = 800
# Characters of bar labels, gaps included, that fit across the narrowest chart to show them all.
_LABEL_ROOM = 60
_BAR_GAP = 0.08

_Styled = TypeVar("_Styled", Series, Dots)
_Point = tuple[float, float]


def line_chart(
    caption: str,
    x: Axis,
    y: Axis,
    series: Sequence[Series],
    *,
    dots: Sequence[Dots] = (),
    bands: Sequence[Band] = (),
    regions: Sequence[Region] = (),
    markers: Sequence[Marker] = (),
) -> Chart:
    points = [point for line in series for point in line.points]
    points += [point for group in dots for point in group.points]
    points += [(at, edge) for band in bands for at, *edges in band.points for edge in edges]
    across = fit(x, (point[0] for point in points), upright=False)
    up = fit(y, (point[1] for point in points), upright=True)
    return _draw(caption, across, up, series, dots, bands, regions, markers)


def scatter(
    caption: str,
    x: Axis,
    y: Axis,
    dots: Sequence[Dots],
    *,
    series: Sequence[Series] = (),
    regions: Sequence[Region] = (),
    markers: Sequence[Marker] = (),
) -> Chart:
    return line_chart(caption, x, y, series, dots=dots, regions=regions, markers=markers)


def histogram(
    caption: str,
    x: Axis,
    y: Axis,
    edges: Sequence[float],
    heights: Sequence[float],
    *,
    label: str = "",
    style: Style = Style.FIRST,
    series: Sequence[Series] = (),
    markers: Sequence[Marker] = (),
) -> Chart:
    """Bars between neighbouring `edges`, of which there is one more than there are `heights`."""
    across = fit(x, edges, upright=False)
    tops = [*heights, *(height for line in series for _, height in line.points)]
    up = fit(replace(y, low=y.low or 0), tops, upright=True)
    bars = []
    for (start, end), height in zip(pairwise(edges), heights, strict=True):
        gap = _BAR_GAP * (end - start)
        name = y.text(height) if y.text else wording.number(height, 0 if height % 1 == 0 else 2)
        bars.append(_box(across, up, Region(name, (start + gap, end - gap), (0, height))))
    chart = _draw(caption, across, up, series, markers=markers)
    keys = (Key(label, style, "bar"),) if label else ()
    return replace(chart, bars=tuple(bars), bar_style=style, legend=keys + chart.legend)


def bar_chart(caption: str, x_label: str, y: Axis, bars: Sequence[tuple[str, float]]) -> Chart:
    """A bar for each (label, height). Where bars are many, only some are labelled on the axis."""
    labels = [label for label, _ in bars]
    chart = histogram(caption, Axis(x_label), y, range(len(bars) + 1), [top for _, top in bars])
    middles = [(round(100 * (n + 0.5) / len(bars), 2), label) for n, label in enumerate(labels)]
    widest = max(map(len, labels), default=0)
    every = math.ceil(len(bars) * (widest + 2) / _LABEL_ROOM) or 1
    named = zip(chart.bars, labels, strict=True)
    return replace(
        chart,
        x_ticks=spaced(middles[min(every, len(bars)) // 2 :: every]),
        bars=tuple(replace(bar, name=f"{label}: {bar.name}") for bar, label in named),
    )


def _draw(
    caption: str,
    across: Scale,
    up: Scale,
    series: Sequence[Series],
    dots: Sequence[Dots] = (),
    bands: Sequence[Band] = (),
    regions: Sequence[Region] = (),
    markers: Sequence[Marker] = (),
) -> Chart:
    paths = [Path(_band_outline(across, up, band), band.style, "band") for band in bands]
    marks: list[Dot] = []
    keys: list[Key] = []
    for line, style in _in_turn(series):
        runs = list(_unbroken(line.points))
        outline = "".join(_outline(across, up, run) for run in runs)
        paths.append(Path(outline, style, "thin" if line.thin else "line"))
        # A line of one point has no length to draw.
        marks += _dots(across, up, Dots("", [run[0] for run in runs if len(run) == 1]), style)
        keys.append(Key(line.label, style, "line"))
    for group, style in _in_turn(dots):
        marks += _dots(across, up, group, style)
        keys.append(Key(group.label, style, "dot"))
    keys += [Key(band.label, band.style, "band") for band in bands]
    keys += [Key(region.label, Style.QUIET, "region") for region in regions]
    return Chart(
        caption,
        across.axis.label,
        up.axis.label,
        across.ticks(),
        up.ticks(),
        legend=tuple(dict.fromkeys(key for key in keys if key.text)),
        regions=tuple(_box(across, up, region) for region in regions),
        paths=tuple(path for path in paths if path.outline),
        rules=tuple(_rules(across, up, markers)),
        dots=tuple(marks),
    )


def _in_turn(groups: Sequence[_Styled]) -> list[tuple[_Styled, Style]]:
    return [(group, group.style or style) for group, style in zip(groups, cycle(Style))]


def _unbroken(points: Iterable[tuple[float, float | None]]) -> Iterator[list[_Point]]:
    filled = ((x, math.nan if y is None else y) for x, y in points)
    for finite, run in groupby(filled, key=lambda point: math.isfinite(point[1])):
        if finite:
            yield list(run)


def _outline(across: Scale, up: Scale, points: Sequence[_Point]) -> str:
    if len(points) > _MOST_POINTS:
        points = [*points[: -1 : math.ceil(len(points) / _MOST_POINTS)], points[-1]]
    return "M" + " ".join(f"{across.place(x):g},{up.place(y):g}" for x, y in points)


def _band_outline(across: Scale, up: Scale, band: Band) -> str:
    known = [point for point in band.points if all(map(math.isfinite, point))]
    around = [(x, low) for x, low, _ in known] + [(x, high) for x, _, high in reversed(known)]
    return _outline(across, up, around) + "Z" if around else ""


def _dots(across: Scale, up: Scale, group: Dots, style: Style) -> Iterator[Dot]:
    for (x, y), name in zip(group.points, group.names or [""] * len(group.points), strict=True):
        if y is not None and math.isfinite(x + y) and across.holds(x) and up.holds(y):
            yield Dot(across.place(x), up.place(y), style, name)


def _box(across: Scale, up: Scale, region: Region) -> Box:
    (left, width), (top, height) = across.span(*region.x), up.span(*region.y)
    return Box(left, top, width, height, region.label)


def _rules(across: Scale, up: Scale, markers: Iterable[Marker]) -> Iterator[Rule]:
    for marker in markers:
        for scale, value in ((across, marker.x), (up, marker.y)):
            if value is not None and scale.holds(value):
                yield Rule(scale.place(value), scale is across, marker.label)
