"""What any file becomes before it is stored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ratings.media.pictures import Picture

Tell = Callable[[float], None]
"""Told what share of the work is done."""


@dataclass(frozen=True)
class Prepared:
    kind: str
    picture: Picture
    """The picture itself, a sound's waveform, a video's first frame, or the first page."""
    parts: list[Path] = field(default_factory=list)
    """The one file that plays, or the pages."""
    seconds: float | None = None
