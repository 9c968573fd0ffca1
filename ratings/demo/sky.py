"""Pictures of towns, and of things overhead."""

import math

from ratings.demo.canvas import Canvas, Point, arc, curve, mix, placed
from ratings.demo.props import birds, cloud, pine, ripples, stars, sun


def city(c: Canvas) -> None:
    c.wash("#0c1035", "#35286e", "#b0508c", bottom=540)
    stars(c, 120, 300)
    sun(c, 190, 130, 44, "#fff3d6")
    for colour, tallest, lit in (
        ("#4b3582", 330, 0.0),
        ("#2a2260", 290, 0.2),
        ("#12123a", 210, 0.5),
    ):
        x = -10.0
        while x < 1000:
            bays = c.random.randint(3, 6)
            width = bays * 12 + 8
            height = tallest * c.between(0.5, 1) * (1.3 - abs(x - 580) / 750)
            c.box(x, 540 - height, width, height, colour)
            if height > tallest * 0.95:
                c.shape(
                    placed(
                        [(-14, 0), (-2, -22), (0, -70), (2, -22), (14, 0)],
                        x + width / 2,
                        541 - height,
                        1,
                    ),
                    colour,
                )
            for y in range(552 - int(height), 525, 16):
                for bay in range(bays):
                    if c.random.random() < lit:
                        light = c.random.choice(["#ffd36e", "#ffb454", "#ffe9b0", "#7fdcf0"])
                        c.box(x + 7 + bay * 12, y, 5, 8, light)
            x += width + c.between(0, 8)
    c.reflect(540, "#0c10357a")
    c.box(0, 535, 1000, 7, "#090a26")


def canal(c: Canvas) -> None:
    c.wash("#9fd6df", "#fdf0d8", bottom=540)
    cloud(c, 200, 110, 100, "#ffffff")
    cloud(c, 790, 90, 75, "#ffffff")
    walls = ["#d9503f", "#f2b441", "#2f6f8f", "#f0a08c", "#3f8f78", "#e9803a", "#5b4b8a", "#c9405a"]
    for index, wall in enumerate(walls):
        x, floors = index * 125, (4, 3, 5, 4, 3, 4, 5, 3)[index]
        eaves = 510 - floors * 62
        steps: list[Point] = [
            (-62, 0),
            (-62, -20),
            (-42, -20),
            (-42, -42),
            (-20, -42),
            (-20, -68),
            (0, -68),
        ]
        bell = curve((-62, 0), (-20, -10), (-45, -72), (0, -72))
        peak: list[Point] = [(-62, 0), (0, -78)]
        half = (steps, peak, bell)[index % 3]
        gable = placed([*half, *((-a, b) for a, b in reversed(half))], x + 62.5, eaves, 1)
        c.ground(gable, wall, bottom=520)
        c.line(gable, "#fff8ea", 4)
        c.disc(x + 62.5, eaves - 26, 10, "#fff8ea")
        c.disc(x + 62.5, eaves - 26, 6.5, "#28384f")
        for floor in range(floors):
            for bay in range(3):
                left, top = x + 15 + bay * 35, eaves + 14 + floor * 62
                door = floor == floors - 1 and bay == index % 3
                c.box(left, top, 25, 58 if door else 39, "#fff8ea")
                glass = "#ffd977" if c.random.random() < 0.2 and not door else "#28384f"
                c.box(left + 3, top + 3, 19, 55 if door else 33, glass)
                if not door:
                    c.box(left, top + 17, 25, 1.5, "#fff8ea")
    c.box(0, 518, 1000, 22, "#54474f")
    c.reflect(540, "#1d6f8c88")
    ripples(c, 540, 40, "#ffffff50")


def viaduct(c: Canvas) -> None:
    x: float
    c.wash("#a9dbd4", "#fbf3cf", bottom=480)
    sun(c, 830, 130, 46, "#fffdf0")
    for level, colour in ((290, "#9cc7b4"), (410, "#7db58f"), (530, "#5a9e6c")):
        c.ground(c.skyline(level, 40, 1.1, 2), colour, mix(colour, "#f4f3c4", 0.5))
    for x in range(-20, 1100, 148):
        span: list[Point] = [(x - 75, 372), (x + 75, 372), (x + 75, 750), (x + 54, 750)]
        span += [*arc(x, 462, 59, 0, -180), (x - 54, 750), (x - 75, 750)]
        c.shape(span, "#dd9a66", "#a85c44")
        c.line(arc(x, 462, 61, 0, -180), "#f5cf9f", 5)
    c.box(0, 364, 1000, 12, "#f5cf9f")
    for x in range(130, 520, 100):
        c.box(x, 322, 94, 34, "#b5302f")
        c.box(x - 2, 317, 98, 6, "#26303b")
        for offset in range(8, 85, 17):
            c.box(x + offset, 329, 11, 12, "#ffeab0")
    c.box(530, 312, 34, 44, "#26303b")
    c.box(538, 320, 16, 13, "#ffeab0")
    c.stroke([(570, 341), (622, 341)], "#26303b", 28)
    c.box(611, 306, 12, 26, "#26303b")
    for x in (*range(148, 520, 50), 548, 576, 600, 622):
        c.disc(x, 357, 7, "#26303b")
    for step, (x, y) in enumerate(curve((616, 296), (590, 210), (420, 240), (230, 170))[::2]):
        c.disc(x, y + c.between(-0.8, 0.8) * step, 8 + 30 * math.sin(step / 8), "#ffffff")
    for level, colour, height in ((665, "#2f7a58", 70), (730, "#17503f", 115)):
        hill = c.skyline(level, 28, 0.9)
        c.ground(hill, colour)
        for x, y in c.random.sample(hill, 20):
            pine(c, x, y + 8, height * c.between(0.6, 1.2), colour)


def balloons(c: Canvas) -> None:
    c.wash("#5aa9dc", "#bfe0ea", "#ffe0bd", "#ffc9a3")
    for x, y, size in ((120, 560, 130), (660, 200, 100), (600, 790, 150)):
        cloud(c, x, y, size, "#fff8f0")
    for level, colour in ((850, "#d9a5a5"), (905, "#a87f9e"), (965, "#66588a")):
        c.ground(c.skyline(level, 20, 1.2, 2), colour)
    profile = arc(0, 0, 1, -90, 35)[::2] + curve((0.82, 0.574), (0.6, 0.9), (0.2, 1.3))[::4]
    for x, y, size, colours in (
        (110, 170, 44, ("#7b5ea7", "#fff3dc")),
        (190, 720, 52, ("#f4a432", "#fff3dc")),
        (630, 560, 74, ("#1f9a92", "#fff3dc")),
        (365, 310, 185, ("#e2453c", "#fff3dc", "#f6a730", "#fff3dc")),
    ):
        for side in (-1, 1):
            rope = [(0.19 * side, 1.3), (0.11 * side, 1.52)]
            c.line(placed(rope, x, y, size), "#4a3238", size / 70)
        for gore in range(9):
            near, far = (math.cos(math.pi * edge / 9) for edge in (gore, gore + 1))
            outline = [(a * near, b) for a, b in profile] + [(a * far, b) for a, b in profile[::-1]]
            colour = mix(colours[gore % len(colours)], "#4a3258", max(0, near) ** 2 * 0.22)
            c.shape(placed(outline, x, y, size), colour)
        c.box(x - 0.21 * size, y + 1.27 * size, 0.42 * size, 0.06 * size, "#4a3238")
        basket = [(-0.14, 1.5), (0.14, 1.5), (0.11, 1.7), (-0.11, 1.7)]
        c.shape(placed(basket, x, y, size), "#8a5236")
    birds(c, 330, 770, 3, "#66588a")


def planet(c: Canvas) -> None:
    c.wash("#0a0a24", "#1d1547", "#11284f")
    c.glow(200, 620, 380, "#b03f9a", 0.5)
    stars(c, 420, 750)
    _rings(c, 180)
    bands = ["#f3d7a6", "#e9b479", "#f7e3bd", "#d98d5f", "#f0c68f", "#c7704f", "#ecbc85", "#f3d7a6"]
    for index, colour in enumerate(bands):
        start = -90 + (0, 38, 54, 72, 86, 104, 116, 138)[index]
        x, y = arc(0, 0, 1, start)[0]
        cap = arc(0, 0, 1, start, 180 - start) + arc(0, y, x, 180, 0, 0.13)
        c.shape(placed(cap, 510, 370, 200, -18), colour)
    for bulge in (0.35, 0.6, 0.8):
        night = arc(0, 0, 1, 0, 180) + arc(0, 0, 1, 180, 0, bulge)
        c.shape(placed(night, 510, 370, 201, -55), "#1d154740")
    _rings(c, 0)
    for x, y, radius, colour in ((150, 140, 30, "#8fd3dc"), (860, 610, 44, "#e58f8a")):
        c.disc(x, y, radius, colour)
        night = arc(0, 0, 1, 0, 180) + arc(0, 0, 1, 180, 0, 0.4)
        c.shape(placed(night, x, y, radius + 0.5, -55), "#1d154780")


def _rings(c: Canvas, start: float) -> None:
    """The near or the far half."""
    for inner, outer, colour in (
        (255, 290, "#a9807c"),
        (294, 365, "#efd5ae"),
        (376, 420, "#c9a58f"),
    ):
        half = arc(0, 0, outer, start, start + 180, 0.24) + arc(
            0, 0, inner, start + 180, start, 0.24
        )
        c.shape(placed(half, 510, 370, 1, -18), colour)
