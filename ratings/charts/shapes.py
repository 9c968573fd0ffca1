"""A chart ready to draw. Places are percentages of the plot, from its top left corner."""

from dataclasses import dataclass
from typing import Literal

from ratings.charts.data import Style


@dataclass(frozen=True)
class Tick:
    at: float
    text: str
    spare: bool = False
    """Left out where the chart is narrow."""


@dataclass(frozen=True)
class Path:
    outline: str
    style: Style
    kind: Literal["line", "thin", "band"]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    name: str


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    style: Style
    name: str = ""


@dataclass(frozen=True)
class Rule:
    at: float
    upright: bool
    text: str


@dataclass(frozen=True)
class Key:
    """An entry of the legend."""

    text: str
    style: Style
    kind: Literal["line", "band", "dot", "bar", "region"]


@dataclass(frozen=True)
class Chart:
    caption: str
    x_label: str
    y_label: str
    x_ticks: tuple[Tick, ...]
    y_ticks: tuple[Tick, ...]
    legend: tuple[Key, ...] = ()
    regions: tuple[Box, ...] = ()
    bars: tuple[Box, ...] = ()
    bar_style: Style = Style.FIRST
    paths: tuple[Path, ...] = ()
    rules: tuple[Rule, ...] = ()
    dots: tuple[Dot, ...] = ()
