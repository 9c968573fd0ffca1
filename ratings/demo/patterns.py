"""Pictures made by repeating a rule."""

import math

from ratings.demo.canvas import Canvas, Point, arc, mix, placed
from ratings.demo.props import LEAF

_GOLDEN_ANGLE = 180 * (3 - math.sqrt(5))


def sunflower(c: Canvas) -> None:
    c.wash("#1f5fa8", "#143b78")
    for ring, colour in enumerate(("#e08a12", "#f7ae1e", "#ffd23f")):
        for petal in range(21):
            turn = (petal + ring * 0.38) * 360 / 21
            base = placed([(170, 0)], 500, 500, 1, turn)[0]
            length = 295 - ring * 34 + c.between(-12, 12)
            c.shape(placed(LEAF, *base, length, turn + c.between(-4, 4)), colour)
            c.line(placed([(0, 0), (0.62, 0)], *base, length, turn), "#c56f0a50", 2)
    c.disc(500, 500, 222, "#341a10")
    for seed in range(1, 620):
        out = math.sqrt(seed / 620)
        spot = placed([(212 * out, 0)], 500, 500, 1, seed * _GOLDEN_ANGLE)[0]
        c.disc(*spot, 4 + 3.2 * out, mix("#6b3a17", "#e39a2b", out**3))


def tiles(c: Canvas) -> None:
    palette = ["#f4e9d4", "#e04e39", "#f2b134", "#1f3a5f", "#2e8b8b", "#f0a79b"]
    motifs: list[list[list[Point]]] = [
        [[(-1, -1), *arc(-1, -1, 2, 0, 90)]],
        [arc(0, 0, 0.72)],
        [arc(0, -1, 1, 0, 180), arc(0, 0, 1, 0, 180)],
        [arc(-1, -1, 2, 0, 90)[:-1] + arc(1, 1, 2, 180, 270)],
        [[(-1, -1), (1, -1), (-1, 1)]],
        [arc(-1, -1, r, 0, 90) + arc(-1, -1, r - 0.4, 90, 0) for r in (2, 1.2, 0.4)],
    ]
    side = c.width / 5
    for row in range(5):
        for column in range(5):
            ground = palette[(2 * row + column + c.random.choice((0, 3))) % len(palette)]
            figure = c.random.choice([colour for colour in palette if colour != ground])
            c.box(column * side, row * side, side, side, ground)
            centre, turn = ((column + 0.5) * side, (row + 0.5) * side), c.random.randrange(4) * 90
            for outline in c.random.choice(motifs):
                c.shape(placed(outline, *centre, side / 2, turn), figure)


def ribbons(c: Canvas) -> None:
    c.wash("#171a2e")
    palette = ["#ff6b6b", "#ff9f5a", "#ffd98a", "#f7f1e3", "#5ed3c0", "#3a9bd9", "#8b6fe0"]

    def flow(x: float, lane: float) -> Point:
        swell = 95 * math.sin(x / 165 + lane / 9) + 28 * math.sin(x / 83 - lane / 7)
        return x, lane * 24 - 130 + swell

    for lane in range(44):
        x = c.between(-160, -20)
        while x < c.width:
            steps, width = c.random.randint(3, 36), c.random.choice((5, 9, 13, 15))
            shade = round(lane / 5.4 - 1 + c.between(-0.8, 0.8))
            colour = palette[min(len(palette) - 1, max(0, shade))]
            c.stroke([flow(x + 8 * step, lane) for step in range(steps)], colour, width)
            x += 8 * steps + 14


def citrus(c: Canvas) -> None:
    c.wash("#bfe6d5")
    fruits = [("#f78c1e", "#ffab38"), ("#f7cf2b", "#ffe566"), ("#4f9e3a", "#a8d65c")]
    fruits.append(("#f9a04c", "#f2594b"))
    for _ in range(46):
        spot, turn = (c.between(0, 1000), c.between(0, 750)), c.between(0, 360)
        c.shape(placed(LEAF, *spot, 130, turn), c.random.choice(["#2c7a55", "#4a9c6b"]))
        c.line(placed([(0, 0), (0.85, 0)], *spot, 130, turn), "#bfe6d5", 1.5)
    slices: list[tuple[float, float, float]] = []
    for radius in (165, 150, 135, 120, 110, 100, 90, *[78] * 4, *[62] * 6):
        for _ in range(200):
            x, y = c.between(20, 980), c.between(20, 730)
            if all(math.hypot(x - a, y - b) > radius + r + 12 for a, b, r in slices):
                slices.append((x, y, radius))
                break
    for index, (x, y, size) in enumerate(slices):
        rind, flesh = fruits[(index + 3) % len(fruits)]
        c.disc(x + 7, y + 9, size, "#14503c38")
        c.disc(x, y, size, rind)
        c.disc(x, y, size * 0.92, "#fff9e6")
        start = c.between(0, 36)
        for segment in range(10):
            turn = start + segment * 36
            c.shape(
                placed([(0.09, 0), *arc(0, 0, 0.84, -15.8, 15.8)[::8]], x, y, size, turn), flesh
            )
            c.shape(placed(placed(LEAF[::5], 0.45, 0.03, 0.28, 5), x, y, size, turn), "#ffffff50")
