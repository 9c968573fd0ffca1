"""The demo's pictures. They are drawn from fixed seeds, so no picture files are shipped."""

from collections.abc import Iterator

from ratings.demo import land, patterns, sky, water
from ratings.demo.canvas import Canvas

_WIDE, _TALL, _SQUARE = (1000, 750), (750, 1000), (1000, 1000)
_PICTURES = (
    ("Mountains at dawn", _WIDE, land.mountains),
    ("The lighthouse", _TALL, water.lighthouse),
    ("Dunes", _WIDE, land.dunes),
    ("Northern lights", _WIDE, land.aurora),
    ("Koi pond", _SQUARE, water.koi),
    ("Canal houses", _WIDE, sky.canal),
    ("Lavender fields", _WIDE, land.lavender),
    ("Hot-air balloons", _TALL, sky.balloons),
    ("City at night", _WIDE, sky.city),
    ("Citrus", _WIDE, patterns.citrus),
    ("Desert road", _WIDE, land.canyon),
    ("Waves", _SQUARE, water.waves),
    ("Ringed planet", _WIDE, sky.planet),
    ("Cherry blossom", _WIDE, land.blossom),
    ("Misty forest", _TALL, land.forest),
    ("Regatta", _WIDE, water.regatta),
    ("Autumn birches", _WIDE, land.birches),
    ("Ribbons", _WIDE, patterns.ribbons),
    ("The viaduct", _WIDE, sky.viaduct),
    ("Sunflower", _SQUARE, patterns.sunflower),
    ("First snow", _WIDE, land.snowfall),
    ("Palms at sunset", _WIDE, water.palms),
    ("Iceberg", _TALL, water.iceberg),
    ("Tiles", _SQUARE, patterns.tiles),
)


def draw_all() -> Iterator[tuple[str, bytes]]:
    """The title and JPEG of each picture."""
    for title, (width, height), draw in _PICTURES:
        canvas = Canvas(width, height, seed=title)
        draw(canvas)
        yield title, canvas.jpeg()
