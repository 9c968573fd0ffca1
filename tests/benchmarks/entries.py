"""The memory of a whole server while visitors enter the heaviest pictures that we can make."""

import io
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import numpy as np
import pillow_heif
import psutil
from PIL import Image

from tests.benchmarks.fixtures import heading, row
from tests.files.samples import jpeg_claiming, jpeg_in_scans, picture, webp_claiming
from tests.sites import post

pillow_heif.register_heif_opener()

AT_ONCE = 4
SQUARE = (8360, 8360)
TRANSLUCENT = (0, 128, 128, 100)


def flat(mode, format, size=SQUARE, colour=TRANSLUCENT, **options):
    return picture(Image.new(mode, size, colour), format, **options)


def animation(format, frames, side, **options):
    first, *rest = (Image.new("RGBA", (side, side), (n * 5, 0, 0, 200)) for n in range(frames))
    return picture(first, format, save_all=True, append_images=rest, **options)


def noise(size):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size, 3), dtype=np.uint8))


def heic(size, mode="RGB", **options):
    return flat(mode, "HEIF", size, "teal", enc_params={"preset": "ultrafast"}, **options)


def ten_bit_heic(size):
    output, pixels = io.BytesIO(), bytes(6 * size[0] * size[1])
    pillow_heif.encode(
        "RGB;16", size, pixels, output, tile_size=512, enc_params={"preset": "ultrafast"}
    )
    return output.getvalue()


PICTURES = {
    "JPEG, 200 MP": lambda: jpeg_claiming(16320, 12240),
    "JPEG, 50 MP, progressive": lambda: jpeg_claiming(8160, 6120, progressive=True),
    "HEIC, 50 MP": lambda: heic((8160, 6120), tile_size=512),
    "HEIC, 50 MP, 10 bits": lambda: ten_bit_heic((8160, 6120)),
    "HEIC, 63 MP panorama": lambda: heic((16382, 3850), tile_size=1024),
    "HEIC, 70 MP, translucent": lambda: heic(SQUARE, "RGBA", chroma=444),
    "JPEG, 200 MP, a scan for each colour": lambda: jpeg_in_scans(16320, 12240),
    "JPEG, 70 MP, progressive CMYK": lambda: flat("CMYK", "JPEG", progressive=True),
    "WebP, 70 MP, translucent": lambda: webp_claiming(*SQUARE),
    "AVIF, 70 MP, translucent": lambda: flat("RGBA", "AVIF", speed=10, subsampling="4:4:4"),
    "PNG, 70 MP, translucent": lambda: flat("RGBA", "PNG"),
    "PNG, 70 MP, 16-bit grey": lambda: flat("I;16", "PNG", colour=30000),
    "GIF, 70 MP, see-through": lambda: flat("P", "GIF", colour=0, transparency=0),
    "TIFF, 70 MP, floats in one strip": lambda: flat(
        "F", "TIFF", colour=0.5, compression="tiff_adobe_deflate", strip_size=2**30
    ),
    "BMP, 99 MB": lambda: picture(noise((5740, 5740)), "BMP"),
    "PNG, 2 frames of 60 MP": lambda: animation("PNG", 2, 7740, disposal=2, blend=1),
    "GIF, 46 frames of 2.6 MP": lambda: animation("GIF", 46, 1600),
}


def megabytes(processes):
    """Resident memory, in which pages that processes share count once for each."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def enter(client, data):
    client.get("/c/bench/enter/")
    fields = {"title": "Entry", "has_right": "on", "has_consent": "on"}
    reply = post(client, "/c/bench/enter/", {"picture_file": ("entry", data)}, **fields)
    if reply.status_code == 302:
        return "Accepted"
    reason = re.search(r'role="alert".*?>\s*([^<>.]+)\.', reply.text, re.S)
    return reason[1] if reason else f"Status {reply.status_code}"


def measure(fixtures, data, count=AT_ONCE):
    site = fixtures.site().add_list("bench", 2)
    with site.connect() as database:
        database.execute("UPDATE ratings_contest SET allows_entries = true")
    server = psutil.Process(site.start("--workers", 4).process.pid)

    def now():
        return megabytes([server, *server.children(recursive=True)])

    clients = [site.client(timeout=120) for _ in range(count)]
    peak = before = now()
    with ThreadPoolExecutor(count) as pool:
        # Bytes after a picture's end keep it from being a duplicate.
        replies = [pool.submit(enter, c, data + bytes(8 * n)) for n, c in enumerate(clients)]
        while wait(replies, 0.005).not_done:
            peak = max(peak, now())
    after = now()
    site.stop()
    outcomes = Counter(reply.result() for reply in replies)
    said = "; ".join(f"{times} × {outcome}" for outcome, times in outcomes.items())
    return f"{before:.0f}", f"{peak:.0f}", f"{after:.0f}", said


def memory(fixtures):
    title = f"{AT_ONCE} entries at once: MB in all the processes of a server with four workers"
    heading(title, "Picture", "Before", "Peak", "After", "Outcome")
    for name, make in PICTURES.items():
        row(name, *measure(fixtures, make()))
