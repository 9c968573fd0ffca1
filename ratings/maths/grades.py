"""Grade boundaries on an order, such as "A=5, B=40%, C": each grade with its last place."""

import math
import re
from typing import NamedTuple

_BOUNDARY = re.compile(r"(.+?)(?:\s*[=:]\s*([0-9]{1,6}(?:\.[0-9]+)?)\s*(%?))?")


class Boundary(NamedTuple):
    grade: str
    last: float
    is_percentage: bool

    def last_place(self, ranked: int) -> float:
        return self.last * ranked / 100 if self.is_percentage else self.last


def parsed(text: str) -> list[Boundary] | None:
    """None unless each grade but the last has a boundary, and those of one kind rise."""
    boundaries = []
    for part in filter(None, map(str.strip, re.split(r"[,;\n]", text))):
        match = _BOUNDARY.fullmatch(part)
        if not match or re.search("[=:]", match[1]):
            return None
        boundaries.append(Boundary(match[1], float(match[2] or math.inf), bool(match[3])))
    for at, one in enumerate(boundaries):
        for later in boundaries[at + 1 :]:
            is_comparable = one.is_percentage == later.is_percentage or one.last == math.inf
            if is_comparable and later.last <= one.last:
                return None
    return boundaries


def grade_of(boundaries: list[Boundary], rank: int | None, ranked: int) -> str | None:
    """Items that share a rank share a grade."""
    reached = (each.grade for each in boundaries if rank and rank <= each.last_place(ranked) + 1e-9)
    return next(reached, None)
