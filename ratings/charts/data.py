"""What a chart can show, in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Style(StrEnum):
    """A colour, with a dash pattern and a dot shape that tell it apart without the colour."""

    FIRST = "first"
    SECOND = "second"
    THIRD = "third"
    FOURTH = "fourth"
    FIFTH = "fifth"
    QUIET = "quiet"


@dataclass(frozen=True)
class Series:
    """A line, broken wherever y is None or not finite. With no label, the legend omits it."""

    label: str
    points: Sequence[tuple[float, float | None]]
    style: Style | None = None
    """By default, the next in turn."""
    thin: bool = False
    """For one of many lines that are read as a bundle."""


@dataclass(frozen=True)
class Dots:
    label: str
    points: Sequence[tuple[float, float | None]]
    style: Style | None = None
    names: Sequence[str] = ()
    """One for each point, shown under the pointer."""


@dataclass(frozen=True)
class Band:
    """The area between two lines, from points (x, low, high)."""

    label: str
    points: Sequence[tuple[float, float, float]]
    style: Style = Style.FIRST


@dataclass(frozen=True)
class Region:
    """A shaded range of x, of y or of both. An end that is None runs to the edge."""

    label: str
    x: tuple[float | None, float | None] = (None, None)
    y: tuple[float | None, float | None] = (None, None)


@dataclass(frozen=True)
class Marker:
    """A labelled line across the chart, at one x or one y."""

    label: str
    x: float | None = None
    y: float | None = None
