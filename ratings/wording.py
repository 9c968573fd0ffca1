"""Numbers as people read them. A value that is missing or not finite becomes a dash."""

import math
from collections.abc import Sequence

MISSING = "–"


def number(value: float | None, decimals: int = 0, *, grouped: bool = True) -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{value:z{',' if grouped else ''}.{decimals}f}".replace("-", "−")


def signed(value: float | None, decimals: int = 0) -> str:
    text = number(value, decimals)
    return f"+{text}" if text != MISSING and value and round(value, decimals) > 0 else text


def percent(share: float | None, decimals: int = 0) -> str:
    text = number(None if share is None else 100 * share, decimals)
    return text if text == MISSING else f"{text}%"


def chance(share: float | None) -> str:
    """A percentage that never rounds a doubt away."""
    text = percent(share)
    return {"0%": "<1%", "100%": ">99%"}.get(text, text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """As in "A, B and C", or "A, B, C, D, E and 7 more"."""
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def short(title: str, most: int = 40) -> str:
    return title if len(title) <= most else f"{title[: most - 1]}…"
