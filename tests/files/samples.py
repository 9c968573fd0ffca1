"""Small files, made in memory."""

import io
import struct
import zipfile

import openpyxl
from hypothesis import settings
from hypothesis import strategies as st
from PIL import Image

from ratings.formats.item_lists import read_items
from ratings.formats.reading import Choices, Reading
from ratings.formats.vote_logs import read_votes


def _read(reader, content, name, roles, answers, **options):
    data = content.encode(errors="replace") if isinstance(content, str) else content
    answers = {question.replace("_", "-"): answer for question, answer in answers.items()}
    reading = Reading(name, Choices(answers, roles or {}))
    return reader(io.BytesIO(data), reading, **options), reading


def read_list(content, name="list.csv", roles=None, found_among_pictures=False, **answers):
    """Returns its rows and how it was read."""
    return _read(
        read_items, content, name, roles, answers, found_among_pictures=found_among_pictures
    )


def read_log(content, name="votes.csv", roles=None, progress=lambda rows: None, **answers):
    """Returns its votes and how it was read."""
    return _read(read_votes, content, name, roles, answers, progress=progress)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def picture(image=None, format="PNG", **options):
    output = io.BytesIO()
    (image or Image.new("RGB", (40, 30), "teal")).save(output, format, **options)
    return output.getvalue()


def jpeg_claiming(width, height, progressive=False):
    """Decoders fill in the missing blocks, so this is a sound, mostly grey picture."""
    data = picture(format="JPEG", progressive=progressive)
    start = data.index(b"\xff\xc2" if progressive else b"\xff\xc0") + 5
    return data[:start] + struct.pack(">HH", height, width) + data[start + 4 :]


def jpeg_in_scans(width, height):
    """Baseline, but its first scan has one colour of three, so a decoder keeps every block."""
    data = jpeg_claiming(width, height).replace(b"\x03\x01\x22", b"\x03\x01\x11")
    return data[: data.index(b"\xff\xda")] + b"\xff\xda\0\x08\x01\x01\0\0\x3f\0\0\xff\xd9"


def webp_claiming(width, height):
    """Pixels of one colour take no bits, so this is a sound, translucent picture."""
    data = picture(Image.new("RGBA", (1, 1), (0, 128, 128, 100)), "WEBP", lossless=True)
    return data[:21] + struct.pack("<I", width - 1 | height - 1 << 14 | 1 << 28) + data[25:]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return output.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def open_document(rows_xml):
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="One">{rows_xml}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})


@st.composite
def damaged(draw, originals):
    """One of the files, with a few stretches overwritten, inserted or cut out."""
    data = bytearray(originals[draw(st.integers(0, len(originals) - 1))])
    marks = st.sampled_from([bytes([byte]) for byte in b'",;\t\r\n\0\xff[]{}:\\'])
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        patch = draw(marks | st.binary(max_size=4))
        data[start : start + draw(st.sampled_from([len(patch), len(patch), 0, 9, 10**6]))] = patch
    return bytes(data)
