"""Shades of an owner's accent colour that stay readable on the light and the dark pages."""

Colour = tuple[float, ...]
"""Red, green and blue, from 0 to 255."""

_LEAST_CONTRAST = 4.6
"""WCAG asks 4.5 of text. The rest allows for rounding."""
_BLACK, _WHITE = (0.0, 0.0, 0.0), (255.0, 255.0, 255.0)
_STEPS = 50


def parsed(code: str) -> Colour:
    return tuple(bytes.fromhex(code.removeprefix("#")))


def _code(colour: Colour) -> str:
    return f"#{bytes(round(part) for part in colour).hex()}"


def _luminance(colour: Colour) -> float:
    parts = (part / 255 for part in colour)
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _mixed(colour: Colour, other: Colour, share: float) -> Colour:
    return tuple(ours + share * (theirs - ours) for ours, theirs in zip(colour, other, strict=True))


def shades(code: str, *, dark: bool) -> dict[str, str]:
    """By their names in `site.css`. The accent is as near to `code` as legibility allows."""
    colour = parsed(code)
    # The surface of a card, and the ground on which the accent is hardest to read.
    surface, sunken = map(parsed, ("#201d1d", "#2b2727") if dark else ("#ffffff", "#f0ece6"))
    wash = _mixed(surface, colour, 0.1)
    tries = (_mixed(colour, _WHITE if dark else _BLACK, n / _STEPS) for n in range(_STEPS + 1))
    accent = next(
        c for c in tries if min(contrast(c, wash), contrast(c, sunken)) >= _LEAST_CONTRAST
    )
    return {
        "accent": _code(accent),
        "on-accent": _code(_BLACK if dark else _WHITE),
        "accent-wash": _code(wash),
    }
