"""Files at and past the limits, read under a cap on memory and processor time."""

import io
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

from ratings import limits
from ratings.errors import InvalidInput
from tests.files.samples import (
    jpeg_claiming,
    open_document,
    picture,
    read_list,
    read_log,
    workbook,
    zipped,
)

CAPPED_READER = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (600_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from ratings import errors
from ratings.formats import item_lists, reading, sources, vote_logs
from ratings.media import pictures

def read(path):
    if path.stem.endswith("votes"):
        return len(vote_logs.read_votes(path.open("rb"), reading.Reading(path.name)))
    with sources.gather([path]) as (found, problems):
        if problems:
            return problems[0].reason
        if found[0].kind == "picture":
            return f"{pictures.prepare(found[0].open().read()).width} wide"
        return len(item_lists.read_items(found[0].open(), reading.Reading(path.name)))

for path in map(Path, sys.argv[1:]):
    try:
        print(read(path))
    except errors.InvalidInput as error:
        print(error)
"""


def png_claiming(width, height):
    data = picture()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def gif(frames, side):
    first, second = Image.new("P", (1, 1), 0), Image.new("RGB", (1, 1), "red")
    data = picture(first, "GIF", save_all=True, append_images=([second, first] * frames)[:frames])
    return data[:6] + struct.pack("<HH", side, side) + data[10:]


def sheet_reaching(cell):
    with zipfile.ZipFile(io.BytesIO(workbook(One=[["a"], ["b"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return zipped({name: part.replace(b'"A2"', cell) for name, part in parts.items()})


def zip_of_many():
    data = zipped({"a.jpg": "x"})
    start, end = data.index(b"PK\x01\x02"), data.index(b"PK\x05\x06")
    entries = data[start:end] * (limits.ZIP_MEMBERS + 1)
    return (
        data[:start] + entries + data[end : end + 12] + struct.pack("<IIH", len(entries), start, 0)
    )


def zip_claiming(size):
    data = zipped({"a.jpg": "x"})
    field = data.index(b"PK\x01\x02") + 24
    return data[:field] + struct.pack("<I", size) + data[field + 4 :]


def repeated_cells():
    return open_document(
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        'table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
        "</table:table-row>"
    )


CASES = {
    "phone.jpg": (lambda: jpeg_claiming(16320, 12240), "1600 wide"),
    "huge.jpg": (lambda: jpeg_claiming(60000, 60000), "more than 210 megapixels"),
    "progressive.jpg": (lambda: jpeg_claiming(16320, 12240, True), "more than 70 megapixels"),
    "large.png": (lambda: png_claiming(9000, 9000), "more than 70 megapixels"),
    "huge.png": (lambda: png_claiming(100_000, 100_000), "more than 70 megapixels"),
    "long.gif": (lambda: gif(limits.FRAMES, 1), "more than 1,000 frames"),
    "wide.gif": (lambda: gif(100, 2000), "120 megapixels in all"),
    "many.zip": (zip_of_many, "more than 50,000 files"),
    "bomb.zip": (lambda: zip_claiming(4_000_000_000), "would unpack to 4,000 MB"),
    "bomb.xlsx": (lambda: zip_claiming(4_000_000_000), "would unpack to 4,000 MB"),
    "corner.xlsx": (lambda: sheet_reaching(b'"XFD1048576"'), "more than 20,000,000 cells"),
    "far.xlsx": (lambda: sheet_reaching(b'"CA1048576"'), "more than 20,000,000 cells"),
    "repeated.ods": (repeated_cells, "more than 20,000,000 cells"),
    "blank.txt": (lambda: b"\n" * (limits.LIST_ROWS + 1), "more than 2,000,000 rows"),
    "wide.csv": (lambda: b"title,by" + b"," * 20_000, "more than 20,000 columns"),
    "line-votes.csv": (lambda: b"winner,loser\n" + b"," * 30_000_000, "longer than 10,000,000"),
    "quote-votes.csv": (lambda: b'winner,loser\n"' + b"a\n" * 6_000_000, "longer than 10,000,000"),
    "deep-votes.json": (lambda: b'{"a":' + b"[" * 5_000_000, "nested too deeply"),
    "string-votes.json": (lambda: b'{"a":"' + b"a" * 30_000_000, "longer than 10,000,000"),
    "number-votes.json": (lambda: b'{"a":' + b"1" * 9000 + b"}", "not valid JSON"),
    "keys.json": (lambda: b"".join(b'{"%d":1}' % n for n in range(10**6)), "20,000 columns"),
    "count-votes.csv": (lambda: b"winner,loser,count\n" + b"A,B,9999999\n" * 9, "10,000,000 votes"),
}


@pytest.fixture(scope="module")
def replies(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in CASES.items():
        (folder / name).write_bytes(make())
    result = subprocess.run(
        [sys.executable, "-c", CAPPED_READER, *(folder / name for name in CASES)],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return dict(zip(CASES, result.stdout.splitlines(), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_under_a_cap(replies, name):
    assert CASES[name][1] in replies[name]


@pytest.mark.parametrize("limit", ["VOTES", "ITEMS", "VOTERS"])
def test_counts_in_a_log(monkeypatch, limit):
    log = b"winner,loser,voter\nA,B,1\nB,C,2\nC,A,3\n"
    monkeypatch.setattr(limits, limit, 3)
    assert len(read_log(log)[0]) == 3
    with pytest.raises(InvalidInput, match="more than 3"):
        read_log(log + b"D,A,4\n")


def test_items_in_a_list(monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", 2)
    assert len(read_list("a\n\nb")[0]) == 2
    with pytest.raises(InvalidInput, match="more than 2 items"):
        read_list("a\nb\nc")
