"""A small drawing surface for flat, poster-like pictures. Angles are in degrees, clockwise."""

import io
import math
import random
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

Point = tuple[float, float]

# Pillow's shapes have hard edges, so they are drawn large and then shrunk.
_OVERSAMPLING = 3


class Canvas:
    """Colours are "#rrggbb", or "#rrggbbaa" to let what is below show through."""

    def __init__(self, width: int, height: int, seed: str) -> None:
        self.width, self.height = width, height
        self.random = random.Random(seed)
        self._image = Image.new("RGB", (width * _OVERSAMPLING, height * _OVERSAMPLING))
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def wash(self, *colours: str, top: int = 0, bottom: int | None = None) -> None:
        """Fills a band across the picture, blending through the colours from top to bottom."""
        start, end = top * _OVERSAMPLING, (bottom or self.height) * _OVERSAMPLING
        self._image.paste(_gradient(colours, (self._image.width, end - start)), (0, start))

    def shape(self, points: Sequence[Point], *colours: str) -> None:
        """A polygon in one colour, or blending through several from top to bottom."""
        corners = _scaled(points)
        if len(colours) == 1:
            self._draw.polygon(corners, colours[0])
            return
        xs, ys = zip(*corners, strict=True)
        left, top = min(xs), min(ys)
        mask = Image.new("1", (max(xs) - left + 1, max(ys) - top + 1))
        ImageDraw.Draw(mask).polygon([(x - left, y - top) for x, y in corners], 1)
        self._image.paste(_gradient(colours, mask.size), (left, top), mask)

    def ground(self, skyline: Sequence[Point], *colours: str, bottom: float | None = None) -> None:
        """Fills everything below a line."""
        foot = bottom or self.height
        self.shape([*skyline, (skyline[-1][0], foot), (skyline[0][0], foot)], *colours)

    def box(self, x: float, y: float, width: float, height: float, *colours: str) -> None:
        self.shape([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], *colours)

    def disc(self, x: float, y: float, radius: float, colour: str, squash: float = 1) -> None:
        rise = radius * squash
        self._draw.ellipse(_scaled([(x - radius, y - rise), (x + radius, y + rise)]), colour)

    def line(self, points: Sequence[Point], colour: str, width: float) -> None:
        self._draw.line(_scaled(points), colour, max(1, round(width * _OVERSAMPLING)))

    def stroke(self, points: Sequence[Point], colour: str, width: float) -> None:
        """A line with round ends and bends, in a solid colour."""
        self.line(points, colour, width)
        for x, y in points:
            self.disc(x, y, width / 2 - 0.4, colour)

    def glow(self, x: float, y: float, radius: float, colour: str, strength: float) -> None:
        across = np.linspace(-1, 1, 160)
        nearness = np.clip(1 - np.hypot(across, across[:, None]), 0, 1)
        self.mist(
            strength * nearness**2, colour, (x - radius, y - radius), (x + radius, y + radius)
        )

    def mist(self, density: np.ndarray, colour: str, corner: Point, opposite: Point) -> None:
        """Lays a colour over a rectangle, as thickly as a coarse grid from 0 to 1 says."""
        (left, top), (right, bottom) = _scaled([corner, opposite])
        mask = Image.fromarray((255 * density.clip(0, 1)).astype(np.uint8))
        size = (right - left, bottom - top)
        mask = mask.resize(
            (size[0] // _OVERSAMPLING, size[1] // _OVERSAMPLING), Image.Resampling.BILINEAR
        )
        self._image.paste(colour, (left, top), mask.resize(size, Image.Resampling.NEAREST))

    def reflect(self, shore: int, water: str) -> None:
        """Mirrors what is above the shore into the water below it, and tints it."""
        line, width = shore * _OVERSAMPLING, self._image.width
        for y in range(line, self._image.height, 3):
            depth = y - line
            sway = round(math.sin(depth**0.72 / 2) * (1 + depth / 45))
            source = max(0, line - depth - 3)
            strip = self._image.crop((0, source, width, source + 3))
            self._image.paste(strip, (0, y))
            self._image.paste(strip, (sway, y))
        self.box(0, shore, self.width, self.height - shore, water)

    def skyline(self, level: float, height: float, bumps: float, detail: int = 1) -> list[Point]:
        """A line across the picture: rolling at detail 1, craggy at 5."""
        xs = np.linspace(0, self.width, 251)
        ys = np.full_like(xs, level)
        for octave in range(detail):
            wave = np.sin(xs / self.width * math.tau * bumps * 2.1**octave + self.between(0, 7))
            ys += (np.arcsin(wave) if detail > 2 else wave) * height * 0.46**octave
        return list(zip(xs.tolist(), ys.tolist(), strict=True))

    def jpeg(self) -> bytes:
        output = io.BytesIO()
        self._image.reduce(_OVERSAMPLING).save(output, "JPEG", quality=92, subsampling="4:4:4")
        return output.getvalue()


def mix(start: str, end: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(start), ImageColor.getrgb(end), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def arc(
    x: float, y: float, radius: float, start: float = 0, end: float = 360, squash: float = 1
) -> list[Point]:
    angles = (math.radians(start + (end - start) * step / 64) for step in range(65))
    return [(x + radius * math.cos(a), y + radius * squash * math.sin(a)) for a in angles]


def curve(*controls: Point) -> list[Point]:
    """A Bézier curve."""
    degree, t = len(controls) - 1, np.linspace(0, 1, 41)[:, None]
    k = np.arange(degree + 1)
    weights = np.array([math.comb(degree, i) for i in k]) * t**k * (1 - t) ** (degree - k)
    return [(x, y) for x, y in (weights @ np.array(controls)).tolist()]


def placed(
    points: Sequence[Point], x: float, y: float, size: float, turn: float = 0
) -> list[Point]:
    """An outline drawn around the origin, enlarged, turned and moved to x, y."""
    cos, sin = size * math.cos(math.radians(turn)), size * math.sin(math.radians(turn))
    return [(x + a * cos - b * sin, y + a * sin + b * cos) for a, b in points]


def _scaled(points: Sequence[Point]) -> list[tuple[int, int]]:
    return [(round(x * _OVERSAMPLING), round(y * _OVERSAMPLING)) for x, y in points]


def _gradient(colours: Sequence[str], size: tuple[int, int]) -> Image.Image:
    stops = np.array([ImageColor.getrgb(colour) for colour in colours])
    heights = np.linspace(0, len(colours) - 1, size[1])
    column = np.stack([np.interp(heights, range(len(colours)), levels) for levels in stops.T], -1)
    strip = Image.fromarray(column.round().astype(np.uint8)[:, None])
    return strip.resize(size, Image.Resampling.NEAREST)
