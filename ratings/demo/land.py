"""Pictures of hills, fields and forests."""

import numpy as np

from ratings.demo.canvas import Canvas, arc, curve, mix, placed
from ratings.demo.props import birds, cloud, cottage, pine, stars, sun


def mountains(c: Canvas) -> None:
    c.wash("#6a6fb5", "#e79ab0", "#ffc9a0", "#ffe9c2", bottom=460)
    sun(c, 640, 270, 62, "#fff6dc")
    ranges = ["#dc9bb0", "#b47fa8", "#84649c", "#564a85", "#33325f"]
    for index, colour in enumerate(ranges):
        level = 345 + index * 72
        line = c.skyline(level, 36 - 2 * index, 1.9 - 0.22 * index, 5)
        c.ground(
            line, colour, mix(colour, "#ffb8c6", 0.5 - 0.06 * index), bottom=min(750, level + 170)
        )
    slope = c.skyline(715, 20, 0.7)
    c.ground(slope, "#1b1c3c")
    for x, y in slope[:64:7] + slope[205::8]:
        pine(c, x, y + 20, c.between(60, 110) + abs(x - 500) / 6, "#1b1c3c")
    birds(c, 230, 200, 5, "#4a3f78")


def dunes(c: Canvas) -> None:
    x: float
    y: float
    c.wash("#2f8f9d", "#9fd0c3", "#fdebc4", "#fdebc4", bottom=630)
    sun(c, 250, 190, 54, "#fffbe8")
    for x, y, reach, light, shade in (
        (130, 335, 420, "#f8cf96", "#e0a277"),
        (720, 275, 560, "#f7b96f", "#c9714c"),
        (290, 420, 640, "#f29e4f", "#ab4f39"),
        (800, 545, 760, "#e88338", "#853531"),
    ):
        foot = y + reach * 0.36
        rise = curve((x - reach, foot), (x - reach / 2, foot - 40), (x - 130, y + 10), (x, y))
        fall = curve((x, y), (x + 110, y + 20), (x + reach / 2, foot - 60), (x + reach, foot))
        c.ground(rise + fall, light, mix(light, shade, 0.4))
        crest = curve((x, y), (x + 110, y + 70), (x - 260, y + 130), (x + 90, foot + 130))
        c.shape([*crest, (x + reach, foot + 330), *reversed(fall)], shade)
    for x, y in curve((60, 745), (260, 690), (180, 580), (262, 540))[:-1:2]:
        c.disc(x + c.between(-5, 5), y, 1.5 + (y - 540) / 55, "#8535318c", 0.5)
    c.shape([(264, 537), (312, 546), (272, 532)], "#85353188")
    c.shape([(257, 536), (262, 508), (268, 508), (275, 536)], "#22354d")
    c.disc(265, 504, 5, "#22354d")


def aurora(c: Canvas) -> None:
    c.wash("#070b26", "#0d2547", "#14506a", bottom=560)
    stars(c, 260, 480)
    x, y = np.linspace(0, 1, 250), np.linspace(0, 1, 140)[:, None]
    for colour, level, slope, phase in (("#b45cf0", 0.34, 0.1, 1), ("#3dffb0", 0.68, -0.36, 4)):
        above = level + slope * x + 0.09 * np.sin(8 * x + phase) + 0.025 * np.sin(21 * x) - y
        rays = 0.17 + 0.025 * np.sin(90 * x + 5 * np.sin(31 * x)) + 0.05 * np.sin(13 * x + phase)
        c.mist(np.exp(-np.maximum(above / rays, -above / 0.025)) * 0.9, colour, (0, 0), (1000, 560))
    c.ground(c.skyline(470, 30, 2.2, 5), "#6fa5b8", "#16344f", bottom=560)
    c.ground(c.skyline(540, 7, 1.5, 2), "#08162b", bottom=560)
    for spot in [*range(0, 300, 19), *range(780, 1000, 21)]:
        pine(c, spot, 556, c.between(45, 105), "#08162b")
    c.glow(560, 530, 90, "#ffb347", 0.7)
    c.shape([(525, 548), (556, 505), (598, 548)], "#ff9f43")
    c.shape([(544, 548), (556, 514), (568, 548)], "#fff0b8")
    c.reflect(560, "#06203a70")


def forest(c: Canvas) -> None:
    c.wash("#f6eccb", "#dfe8cd", bottom=500)
    sun(c, 480, 215, 70, "#fffdf0")
    for index, colour in enumerate(["#b3d0b8", "#86b5a2", "#579484", "#2f6f68", "#164a4b"]):
        level = 370 + index * 125
        hill = c.skyline(level, 42, 0.7)
        for x, y in hill[:: 4 + 3 * index]:
            pine(
                c,
                x + c.between(-5, 5),
                y + 14 + 5 * index,
                c.between(0.7, 1.2) * (55 + 34 * index),
                colour,
            )
        c.ground(hill, colour)
        fog = np.linspace(0, 0.7 if index < 4 else 0.2, 60)[:, None]
        c.mist(fog, "#e6efd8", (0, level - 40), (750, level + 175))
    for x, height in ((30, 520), (150, 340), (610, 300), (720, 460)):
        pine(c, x, 1030, height, "#0b2b30")
    birds(c, 150, 190, 4, "#2f6f68")


def lavender(c: Canvas) -> None:
    c.wash("#f6a8a0", "#ffd3a5", "#fff0c8", bottom=380)
    sun(c, 330, 250, 50, "#fffbe9")
    cloud(c, 760, 130, 120, "#ffe3cf")
    cloud(c, 130, 110, 75, "#ffd9c6")
    c.ground(c.skyline(305, 22, 1.2, 2), "#cf9fb8", bottom=380)
    c.ground(c.skyline(345, 10, 0.9, 2), "#93a06f", bottom=380)
    cottage(c, 700, 372, 52, "#fbeed6", "#c25b42")
    for spot, rise in ((600, 52), (625, 38), (785, 60), (812, 44)):
        c.disc(spot, 374 - rise, 11, "#39573f", rise / 11)
    c.wash("#6c568f", "#2b2444", top=372)
    for step in range(42):
        depth = 0.035 * 1.088**step
        tint = mix("#bf9be0", "#6a3fb5", min(1, depth**0.7))
        reach = min(40, int(2.6 / depth) + 1)
        for row in range(-reach, reach + 1):
            x, y, radius = 520 + row * 250 * depth, 366 + 390 * depth, 88 * depth
            c.disc(x, y, radius, mix(tint, "#e9d2ff", c.between(0, 0.16)), 0.62)
            for _ in range(int(26 * depth)):
                a, b = x + c.between(-0.9, 0.9) * radius, y - c.between(0, 0.62) * radius
                c.disc(a, b, 3.6 * depth, c.random.choice(["#c9a6f5", "#9b6fe0", "#e4ccff"]), 2.4)


def canyon(c: Canvas) -> None:
    c.wash("#f7dfb0")
    for radius, colour in ((700, "#f8cf94"), (540, "#f7b876"), (390, "#f39a5b"), (250, "#ec7548")):
        c.disc(500, 470, radius, colour)
    c.disc(500, 440, 125, "#fff2cf")
    butte = [(-1.9, 0), (-0.85, -0.42), (-0.76, -1), (-0.3, -1.04), (-0.22, -0.97), (0.42, -1)]
    butte += [(0.5, -0.55), (0.6, -0.55), (0.63, -0.9), (0.73, -0.9), (0.8, -0.42), (1.9, 0)]
    for x, size, colour in ((610, 70, "#cf5b45"), (200, 215, "#a63d38"), (850, 165, "#b8463b")):
        c.shape(placed(butte, x, 545, size), colour)
        c.shape(placed([*butte[:4], (-0.4, -0.42), (-0.75, 0)], x, 545, size), "#4a163033")
    c.wash("#cf6440", "#8f3434", top=540)
    c.shape([(497, 540), (503, 540), (660, 750), (340, 750)], "#4d2234")
    for step in range(1, 8):
        y = 540 + 3.6 * step**2
        c.line([(500, y), (500, y + 3.2 * step)], "#f8cf94", step * 0.9)
    for x, foot, size in ((130, 760, 250), (840, 700, 140), (700, 590, 48)):
        for limb in (
            [(0.0, 0.0), (0.0, -1.0)],
            curve((0, -0.35), (-0.27, -0.33), (-0.25, -0.42), (-0.25, -0.72)),
            curve((0, -0.5), (0.26, -0.48), (0.24, -0.56), (0.24, -0.84)),
        ):
            c.stroke(placed(limb, x, foot, size), "#2f1a2c", size * 0.125)


def blossom(c: Canvas) -> None:
    c.wash("#fbe9dd", "#f9d5d3", bottom=590)
    c.disc(690, 250, 120, "#e5533f")
    west = curve((-20, 580), (250, 500), (380, 350), (450, 245))
    east = curve((540, 245), (610, 350), (750, 500), (1020, 580))
    c.ground(west + east, "#2f4b80", "#8aa2c8", bottom=590)
    snowline = [(590, 360), (562, 335), (545, 392), (512, 342), (484, 385), (458, 338), (420, 378)]
    c.shape([*west[30:], *east[:11], *snowline, (415, 340)], "#fffaf5")
    cloud(c, 800, 500, 130, "#fff6f0")
    cloud(c, 200, 530, 100, "#fff6f0")
    c.ground(c.skyline(574, 6, 2, 2), "#27406b", bottom=590)
    c.reflect(590, "#a9c6e090")
    boughs = [
        curve((-10, 70), (130, 150), (260, 50), (430, 105)),
        curve((40, 95), (110, 180), (170, 200), (270, 235)),
        curve((-10, 230), (40, 250), (70, 310), (130, 335)),
    ]
    for bough in boughs:
        for index in range(len(bough) - 1):
            c.stroke(bough[index : index + 2], "#46283a", 13 - index / 4)
    for x, y in (point for bough in boughs for point in bough[2::2]):
        x, y, size = x + c.between(-12, 12), y + c.between(-34, 34), c.between(5, 9)
        pink = c.random.choice(["#f58fab", "#f9b1c4", "#ee7398", "#ffffff"])
        for petal in arc(x, y, size, turn := c.between(0, 72), turn + 354)[::13]:
            c.disc(*petal, size * 0.78, pink)
        c.disc(x, y, size * 0.36, "#b83260")


def birches(c: Canvas) -> None:
    x: float
    c.wash("#f8c54d", "#fde9a9", "#f6c667")
    for _ in range(26):
        c.box(c.between(0, 1000), 0, c.between(6, 16), 750, "#d98f3550")
    c.ground(c.skyline(600, 18, 1), "#e8963a")
    c.ground(c.skyline(665, 16, 0.8), "#cf6529", "#a03d22")
    for x in (70, 205, 315, 480, 640, 745, 905):
        width, lean, foot = c.between(28, 50), c.between(-28, 28), c.between(690, 780)
        for start, colour in ((0, "#fffaf0"), (width * 0.7, "#e3d3bd")):
            top = [(x + start + lean, 0), (x + width + lean, 0)]
            c.shape([*top, (x + width, foot), (x + start, foot)], colour)
        for level in range(20, 670, 36):
            y, side = level + c.between(-13, 13), c.random.choice((0, 1))
            edge = x + lean * (1 - y / foot) + side * width
            tip = edge + (1 - 2 * side) * width * c.between(0.3, 0.75)
            c.shape([(edge, y), (tip, y + 3), (edge, y + c.between(5, 11))], "#3b2c2a")
    for count, level, spread in ((620, 0, 95), (50, 380, 200), (260, 750, 28)):
        for _ in range(count):
            x, y = c.between(0, 1000), c.random.gauss(level, spread)
            colour = c.random.choice(["#e4572e", "#f28f2b", "#f9b830", "#c73e27", "#ffd45e"])
            leaf = [(-1, 0), (-0.5, -0.55), (0.2, -0.55), (1.2, 0), (0.2, 0.55), (-0.5, 0.55)]
            c.shape(placed(leaf, x, y, c.between(8, 17), c.between(0, 360)), colour)


def snowfall(c: Canvas) -> None:
    c.wash("#27407a", "#6488c0", "#c4d3ec", bottom=560)
    sun(c, 790, 140, 42, "#f4f7ff")
    c.ground(c.skyline(390, 34, 1.4, 4), "#dbe5f7", "#8ea8d6", bottom=580)
    hill = c.skyline(500, 22, 0.8)
    for x, y in hill[::6]:
        pine(c, x, y + 10, c.between(45, 90), "#5876ad")
    c.ground(hill, "#dfe9f9", "#a9bfe4")
    for step in range(7):
        c.disc(512 + step**1.7 * 4, 440 - step * 22, 9 + step * 4, f"#ffffff{120 - step * 15:02x}")
    c.ground(curve((0, 650), (400, 520), (1000, 660)), "#ffffff", "#c9d9f2")
    c.glow(470, 590, 190, "#ffcf70", 0.7)
    cottage(c, 460, 605, 104, "#b8352f", "#f7faff")
    for x, foot, height in ((90, 720, 380), (205, 670, 240), (810, 680, 270), (925, 735, 400)):
        pine(c, x, foot, height, "#16304f")
    for _ in range(320):
        c.disc(c.between(0, 1000), c.between(0, 750), c.between(1, 3.4), "#ffffffc0")
