"""The plain loops that imports are measured against: `peers.py votes|pictures SOURCE TARGET`."""

import csv
import sqlite3
import sys
from pathlib import Path


def votes(source, target):
    database = sqlite3.connect(target)
    database.executescript(
        """PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;
        CREATE TABLE vote (id INTEGER PRIMARY KEY, l, r, winner, l_id, r_id, voter, time)"""
    )
    with source.open(newline="") as file, database:
        database.executemany("INSERT INTO vote VALUES (NULL,?,?,?,?,?,?,?)", csv.reader(file))


def pictures(source, target):
    from PIL import Image, ImageOps

    target.mkdir()
    for path in sorted(source.iterdir()):
        image = ImageOps.exif_transpose(Image.open(path))
        for size in (1600, 800, 320):
            image.thumbnail((size, size))
            image.save(target / f"{size}-{path.name}", quality=85)


if __name__ == "__main__":
    {"votes": votes, "pictures": pictures}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
