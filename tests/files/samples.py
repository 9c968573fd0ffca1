"""Small files, made in memory."""

import io
import zipfile

import openpyxl
from hypothesis import settings
from hypothesis import strategies as st
from PIL import Image


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def picture(image=None, format="PNG", **options):
    output = io.BytesIO()
    (image or Image.new("RGB", (40, 30), "teal")).save(output, format, **options)
    return output.getvalue()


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
