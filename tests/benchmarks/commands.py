"""Imports, exports and the other long jobs: their time and their peak memory."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from tests.benchmarks.fixtures import LARGE_ITEMS, LARGE_VOTES, heading, measured, measured_on, row

PEERS = (sys.executable, Path(__file__).with_name("peers.py"))
PHOTOS = 300


def _report(kind):
    code = (
        f"from ratings.models import Contest; from ratings.results.{kind} import compute;"
        "compute(Contest.objects.get())"
    )
    return ("shell", "--no-imports", "-c", code)


COMMANDS = {
    "export votes": ("export", "bench", "votes"),
    "export votes as JSON": ("export", "bench", "votes", "--format", "json"),
    "export leaderboard": ("export", "bench", "leaderboard"),
    "export items": ("export", "bench", "items"),
    "verify": ("verify",),
    "The formula view's report": _report("formulas"),
    "The voter checks": _report("audit"),
    "backup": ("backup", "backup.zip"),
}


def votes(fixtures):
    sizes = [(10, 200), (10_000, 100_000), (1000, LARGE_VOTES), (LARGE_ITEMS, LARGE_VOTES)]
    results, ratios = {}, []
    for items, count in sizes:
        site, log = fixtures.site(), fixtures.log(items, count)
        site.run("verify")
        bare, _ = measured([*PEERS, "votes", log, site.folder / "bare.sqlite3"])
        own = {"import_votes": measured_on(site, "import_votes", "bench", log)}
        own["import_votes, the same log again"] = measured_on(site, "import_votes", "bench", log)
        own |= {name: measured_on(site, *arguments) for name, arguments in COMMANDS.items()}
        own["restore"] = measured_on(fixtures.site(), "restore", site.folder / "backup.zip")
        titles = site.folder / "titles.txt"
        titles.write_text("\n".join(f"Title {n}" for n in range(items)))
        own["import_items, a list"] = measured_on(site, "import_items", "list", titles)
        own["import_items, the same again"] = measured_on(site, "import_items", "list", titles)
        own["imports --remove"] = measured_on(site, "imports", "bench", "--remove", "1")
        for name, (seconds, megabytes) in own.items():
            results.setdefault(name, []).append(f"{seconds:.1f} s, {megabytes:.0f} MB")
        ratios.append(f"{own['import_votes'][0] / bare:.1f}× {bare:.2f} s" if bare > 0.1 else "–")
    heading("Commands", "", *(f"{items:,} items, {count:,} votes" for items, count in sizes))
    for name, cells in results.items():
        row(name, *cells)
    row("import_votes against bare `csv` and `executemany`", *ratios)


def make_photos(folder, count):
    """Twelve megapixels with grain, about as heavy as a phone's, half of them on their side."""
    folder.mkdir()
    rng, originals = np.random.default_rng(0), []
    for number in range(10):
        scene = Image.fromarray(rng.integers(0, 256, (12, 16, 3), dtype=np.uint8))
        pixels = np.asarray(scene.resize((4032, 3024), Image.Resampling.BICUBIC), dtype=np.int16)
        pixels = pixels + rng.integers(-7, 8, (3024, 4032, 1), dtype=np.int16)
        exif, file = Image.Exif(), io.BytesIO()
        exif[0x0112] = 6 if number % 2 else 1
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
            file, "JPEG", quality=92, exif=exif
        )
        originals.append(file.getvalue())
    for number in range(count):
        # Bytes after a JPEG's end make it another file, which takes as long to decode.
        (folder / f"IMG_{number:04}.jpg").write_bytes(originals[number % 10] + b"%d" % number)
    return folder


def pictures(fixtures):
    folder, site = make_photos(fixtures.folder / "photos", PHOTOS), fixtures.site()
    site.run("verify")
    plain, _ = measured([*PEERS, "pictures", folder, fixtures.folder / "resized"])
    own, megabytes = measured_on(site, "import_items", "photos", folder)
    assert len(site.export("photos")) == PHOTOS
    heading(f"Importing {PHOTOS} twelve-megapixel photos", "Facemash", "Plain Pillow loop", "Ratio")
    row(f"{own:.1f} s, {megabytes:.0f} MB", f"{plain:.1f} s", f"{plain / own:.1f}× as fast")
