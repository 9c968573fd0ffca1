"""Pictures of seas and ponds."""

import math
from itertools import pairwise

from ratings.demo.canvas import Canvas, Point, arc, curve, mix, placed
from ratings.demo.props import LEAF, birds, cloud, cottage, ripples, stars


def lighthouse(c: Canvas) -> None:
    c.wash("#111d45", "#34498a", "#b87c9c", "#fbb98c", bottom=720)
    stars(c, 130, 400)
    c.wash("#5b5f9c", "#14234d", top=720)
    ripples(c, 720, 70, "#ffd0a870")
    for spread in (110, 70, 34):
        c.shape([(470, 285), (0, 235 - spread), (0, 235 + spread)], "#fff0b038")
        c.shape([(470, 285), (750, 315 - spread * 0.6), (750, 315 + spread * 0.6)], "#fff0b028")
    c.glow(470, 285, 170, "#fff0b0", 1)
    for band in range(5):
        top, half = 330 + band * 78, 36 + band * 5
        east: list[Point] = [(470 + half, top), (475 + half, top + 78)]
        outline = [(470 - half, top), *east, (465 - half, top + 78)]
        c.shape(outline, "#d6403a" if band % 2 else "#fdf3e3")
        c.box(462, top + 26, 13, 24, "#1b2348")
    c.shape([(484, 330), (506, 330), (531, 720), (494, 720)], "#1b234838")
    c.box(442, 258, 56, 58, "#fff6c8")
    for x in (441, 459, 478, 496):
        c.box(x, 258, 3, 58, "#1b2348")
    c.box(420, 316, 100, 15, "#1b2348")
    c.shape([(430, 260), (470, 216), (510, 260)], "#d6403a")
    c.disc(470, 213, 6, "#1b2348")
    cottage(c, 605, 716, 58, "#e9dcd2", "#8f2f38")
    cliff = [(150, 1000), (225, 880), (285, 850), (320, 760), (385, 712), (750, 706)]
    c.ground(cliff, "#252a52", "#0d132e")
    c.shape([*cliff[:5], (420, 725), (365, 800), (350, 890), (280, 930), (255, 1000)], "#3b3d6c")
    birds(c, 90, 560, 4, "#252a52")


def waves(c: Canvas) -> None:
    c.wash("#f7ecd6")
    c.disc(500, 330, 215, "#e4572e")
    birds(c, 100, 190, 3, "#173a63")
    for row in range(14):
        blue = mix("#58b0c0", "#10285a", row / 13)
        for column in range(7):
            x, y = column * 180 - row % 2 * 90, 490 + row * 46
            colour = "#e9b04b" if c.random.random() < 0.07 else blue
            for ring, radius in enumerate((98, 94, 76, 72, 54, 50, 32, 28)):
                c.disc(x, y, radius, colour if ring % 2 else "#f7ecd6")


def regatta(c: Canvas) -> None:
    c.wash("#4fb0e5", "#d8f2f7", bottom=450)
    for x, y, size in ((170, 190, 140), (820, 130, 110), (640, 350, 80)):
        cloud(c, x, y, size, "#ffffff")
    c.ground(curve((640, 450), (800, 370), (900, 420), (1000, 385)), "#7fbfb4", bottom=450)
    c.wash("#23a9c4", "#0b5596", top=450)
    ripples(c, 450, 110, "#ffffff70")
    main = [*curve((0, -1), (-0.3, -0.6), (-0.42, -0.09)), (0, -0.07)]
    jib = [
        *curve((0.02, -0.95), (0.55, -0.65), (0.46, -0.1)),
        *curve((0.46, -0.1), (0.2, -0.2), (0.06, -0.09)),
    ]
    hull = [(-0.46, -0.03), (0.52, -0.05), (0.38, 0.07), (-0.4, 0.07)]
    for x, y, size, colour in (
        (90, 475, 80, "#2a9d8f"),
        (860, 520, 170, "#ffc43d"),
        (215, 560, 225, "#f77f3c"),
        (530, 650, 480, "#e63946"),
    ):
        c.disc(x, y + size * 0.085, size * 0.52, "#06366650", 0.08)
        c.shape(placed(main, x, y, size, 4), "#fffdf6")
        c.shape(placed(jib, x, y, size, 4), colour)
        c.line(placed([(0, 0), (0, -1.03)], x, y, size, 4), "#14284b", size / 90)
        c.shape(placed(hull, x, y, size), "#14284b")
        c.stroke(placed([(-0.62, 0.075), (0.42, 0.075)], x, y, size), "#ffffff", size / 70)


def palms(c: Canvas) -> None:
    c.wash("#45207a", "#d23c84", "#ff7e54", "#ffd166", bottom=520)
    c.glow(590, 440, 330, "#ffe9a0", 0.8)
    c.disc(590, 440, 130, "#fff0b3")
    c.wash("#d9507f", "#3a1c6b", top=520)
    for step in range(15):
        x, y, half = 590 + c.between(-18, 18), 527 + step * 13, c.between(70, 135) - step * 4
        c.stroke([(x - half, y), (x + half, y)], mix("#ffe9a0", "#f0708a", step / 15), 5)
    ink = "#1e0f38"
    c.ground(curve((0, 650), (300, 650), (400, 750), (1000, 735)), ink)
    for foot, x, y, size in ((110, 260, 200, 205), (90, 85, 370, 140), (960, 880, 330, 140)):
        trunk = curve((foot, 750), (foot - 10, 450), (x, y))
        for index in range(len(trunk) - 1):
            c.stroke(trunk[index : index + 2], ink, size / 8 - index / 4)
        for angle in range(-200, 40, 31):
            dx, dy = size * math.cos(math.radians(angle)), size * math.sin(math.radians(angle))
            rib = curve(
                (x, y), (x + dx * 0.6, y + dy * 0.8 - 20), (x + dx, y + dy * 0.7 + size / 4)
            )
            c.line(rib, ink, 3)
            for index, (a, b) in enumerate(rib[3::2]):
                length = size * 0.24 * math.sin((index + 2) / 7.2)
                for turn in (90 - dx / size * 30, angle - math.copysign(15, dx)):
                    c.shape(placed([(0, -0.11), (1, 0), (0, 0.11)], a, b, length, turn), ink)
    birds(c, 600, 190, 3, ink)


def iceberg(c: Canvas) -> None:
    c.wash("#5b9fd0", "#f9cdbb", bottom=380)
    c.disc(590, 140, 50, "#ffffff")
    c.wash("#2399bd", "#0d4a80", "#081a3d", top=380)
    tip: list[Point] = [(170, 380), (235, 270), (285, 285), (365, 120), (455, 250), (500, 230)]
    keel: list[Point] = [(580, 380), (650, 500), (590, 660), (500, 740), (390, 910), (270, 760)]
    keel += [(165, 680), (105, 500), (170, 380)]
    for outline, heart, light, dark in (
        ([*tip, (580, 380), (170, 380)], (395, 380), "#ffffff", "#8cc6e3"),
        ([*keel, (580, 380)], (340, 560), "#7fdbe8", "#15629e"),
    ):
        for start, end in pairwise(outline):
            shade = min(1, (start[0] + end[1] - 400) / 1000 + c.between(0, 0.3))
            c.shape([start, end, heart], mix(light, dark, max(0, shade)))
    c.line([(0, 380), (750, 380)], "#ffffff", 3)
    whale = curve((-1, 0), (-1, -0.5), (0.3, -0.2), (0.85, -0.12))
    whale += [(1.1, -0.34), (1.02, -0.08), (1.18, 0.1), (0.85, -0.02)]
    whale += curve((0.85, -0.02), (0.2, 0.3), (-0.9, 0.35), (-1, 0))
    c.shape(placed(whale, 150, 870, 85, 8), "#3f86b8")
    c.shape(placed(LEAF, 125, 878, 45, 50), "#3f86b8")
    c.shape([(55, 364), (125, 364), (115, 380), (63, 380)], "#e0452f")
    c.box(72, 349, 28, 15, "#ffffff")
    c.box(82, 338, 7, 11, "#14284b")
    for _ in range(60):
        c.disc(c.between(0, 750), c.between(400, 1000), c.between(1, 4), "#ffffff38")


def koi(c: Canvas) -> None:
    c.wash("#12666b", "#0a3a4a")
    for radius in range(60, 700, 62):
        c.line(arc(500, 500, radius, 0, 180), "#ffffff16", 2)
        c.line(arc(500, 500, radius, 180, 360), "#ffffff16", 2)
    for turn, body, patch in ((20, "#fff6ea", "#ea4a2a"), (200, "#f7882f", "#fff0dc")):
        spine = placed(arc(0, 0, 1, 0, -105), 500, 500, 205, turn)
        for index, length in ((12, 105), (38, 55), (62, 135)):
            heading = turn - 90 - index * 105 / 64
            for splay in (-22, 22) if index == 62 else (-58, 58):
                c.shape(placed(LEAF, *spine[index], length, heading + splay), f"{body}b0")
        girths = [5 + 41 * math.sin(math.pi * (0.06 + i / 68) ** 0.56) for i in range(64)]
        for point, girth in zip(spine, girths, strict=False):
            c.disc(*point, girth, body)
        for index in (3, 5, 19, 22, 26, 39, 42, 45):
            x, y = spine[index]
            c.disc(x + c.between(-7, 7), y + c.between(-7, 7), girths[index] * 0.62, patch)
        for eye in placed([(230, 8), (180, 8)], 500, 500, 1, turn):
            c.disc(*eye, 4.5, "#10222b")
    pads = ((120, 140, 125), (300, 70, 70), (880, 850, 140), (690, 930, 70), (890, 170, 85))
    for x, y, radius in (*pads, (110, 850, 90)):
        notch = c.between(0, 360)
        rim = arc(x, y, radius, notch, notch + 335)
        c.disc(x + 9, y + 12, radius, "#04222c50")
        c.shape([(x, y), *rim], c.random.choice(["#5aa864", "#7cbb6a", "#3f9463"]))
        for point in rim[4::8]:
            c.line([(x, y), point], "#ffffff30", 2)
    for x, y in ((170, 185), (830, 805)):
        for size, colour in ((88, "#f08aa8"), (68, "#f9bccd"), (44, "#fff0f3")):
            for turn in range(size, size + 360, 40):
                c.shape(placed(LEAF, x, y, size, turn), colour)
        c.disc(x, y, 13, "#ffcb45")
