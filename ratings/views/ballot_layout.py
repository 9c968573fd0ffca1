"""Whether a pair stands side by side or one above the other.

That depends on the screen too, so the server only says below which shape of screen the pair is
stacked. `vote.css` has a container query for each step, and no script is needed.
"""

import math
from bisect import bisect_right
from typing import NamedTuple

from ratings.voting.context import BallotItem

STEPS = (0.5, 0.65, 0.8, 1, 1.25, 1.6, 2, 2.6, 3.4)
"""Widths of the ballot, over its height."""

_TEXT_SHAPE = 1.4
_PANE_SHAPE = 1.1
"""What scrolls needs width more than height."""
_MARGIN = 1.1
"""Side by side is the rule, so stacking must show the pair clearly larger."""
_LENGTHS = (30, 110)
"""Of a short and a middling text."""


class Layout(NamedTuple):
    classes: str
    sizes: str
    """For `<img>`. A stacked picture claims less than a phone's width, to spare the Wi-Fi."""


_LAYOUTS = [
    [
        Layout(
            f"stacks-{step} {length}",
            f"(max-aspect-ratio: {0.7 * STEPS[step - 1]:.2f}) max(260px, 60vw), 48vw"
            if step
            else "48vw",
        )
        for length in ("short", "middling", "long")
    ]
    for step in range(len(STEPS) + 1)
]


def _shape(item: BallotItem) -> float:
    if item.html is not None or (item.file and item.file.pages):
        return _PANE_SHAPE
    if item.file and item.file.kind != "sound":
        return item.file.width / item.file.height
    return _TEXT_SHAPE


def layout_of(left: BallotItem, right: BallotItem) -> Layout:
    """Two pictures of one shape are larger stacked just when the ballot is narrower than that."""
    step = bisect_right(STEPS, math.sqrt(_shape(left) * _shape(right)) / _MARGIN)
    # Both texts get one size, or the shorter would shout.
    length = max(len(left.title) + len(left.description), len(right.title) + len(right.description))
    return _LAYOUTS[step][bisect_right(_LENGTHS, length)]
