"""Things that appear in more than one picture."""

from ratings.demo.canvas import Canvas, arc, curve, placed

LEAF = curve((0, 0), (0.45, -0.32), (1, 0)) + curve((1, 0), (0.45, 0.32), (0, 0))
_WING = curve((0, 0), (0.4, -0.6), (1, -0.3)) + curve((1, -0.3), (0.4, -0.35), (0, 0.2))


def stars(c: Canvas, count: int, bottom: float) -> None:
    for _ in range(count):
        colour = f"#ffffff{c.random.randrange(70, 255):02x}"
        c.disc(c.between(0, c.width), c.between(0, bottom), 0.7 + c.between(0, 1.1) ** 4, colour)


def sun(c: Canvas, x: float, y: float, radius: float, colour: str) -> None:
    c.glow(x, y, radius * 3.6, colour, 0.85)
    c.disc(x, y, radius, colour)


def cloud(c: Canvas, x: float, y: float, size: float, colour: str) -> None:
    for offset, radius in ((-0.75, 0.25), (-0.3, 0.48), (0.25, 0.36), (0.68, 0.2)):
        c.shape(arc(x + offset * size, y, radius * size, 180, 360), colour)


def birds(c: Canvas, x: float, y: float, count: int, colour: str) -> None:
    for index in range(count):
        spot = (x + index * 34 + c.between(-9, 9), y - index * 9 + c.between(-24, 24))
        size, turn = c.between(9, 16), c.between(-18, 18)
        for side in (1, -1):
            c.shape(placed([(side * a, b) for a, b in _WING], *spot, size, turn), colour)


def pine(c: Canvas, x: float, foot: float, height: float, colour: str) -> None:
    side = []
    for tier in range(1, 7):
        reach, level = 0.025 + tier * 0.036, tier * 0.15 - 1
        side += [(reach, level), (reach * 0.5 if tier < 6 else 0.02, level - 0.012)]
    side.append((0.02, 0.05))
    outline = [(0.0, -1.0), *side, *((-a, b) for a, b in reversed(side))]
    c.shape(placed(outline, x, foot, height), colour)


def ripples(c: Canvas, top: float, count: int, colour: str) -> None:
    for _ in range(count):
        x, y = c.between(-40, c.width), c.between(top + 6, c.height)
        nearness = (y - top) / (c.height - top)
        c.line([(x, y), (x + c.between(20, 60) * (0.6 + nearness), y)], colour, 1 + 2 * nearness)


def cottage(c: Canvas, x: float, foot: float, size: float, wall: str, roof: str) -> None:
    c.shape(placed([(0.45, -1.42), (0.62, -1.42), (0.62, -1), (0.45, -1)], x, foot, size), wall)
    c.shape(placed([(-1, 0), (-1, -0.7), (-0.5, -1.2), (1, -0.7), (1, 0)], x, foot, size), wall)
    eaves = [
        (-1.14, -0.6),
        (-0.52, -1.27),
        (0.75, -1.27),
        (1.16, -0.62),
        (0, -0.62),
        (-0.52, -1.13),
    ]
    c.shape(placed(eaves, x, foot, size), roof)
    for offset in (-0.66, 0.12, 0.56):
        c.box(x + offset * size, foot - 0.48 * size, 0.26 * size, 0.28 * size, "#ffd977")
