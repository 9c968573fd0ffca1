"""From bytes to text, and from text to something fit to store."""

import codecs
import hashlib
import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TextIO

from ratings import limits
from ratings.errors import InvalidInput, check_length, quoted

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "windows-1252": "Western (Windows)",
    "mac-roman": "Western (Excel for Mac)",
    "cp850": "Western (MS-DOS)",
    "windows-1250": "Central European (Windows)",
    "windows-1251": "Cyrillic (Windows)",
    "windows-1253": "Greek (Windows)",
    "windows-1254": "Turkish (Windows)",
    "windows-1255": "Hebrew (Windows)",
    "windows-1256": "Arabic (Windows)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
"""Those that a page offers. A command takes any that Python knows."""

_LONGEST_COMPOSED = 10_000
_SAMPLE_BYTES = 100_000
_LINE_END = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")
_LEADING_GAP = re.compile(r"\A\s*\n")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def tidy(text: str) -> str:
    """NFC text with no outer spaces, and no control characters but tabs and line feeds."""
    return _composed(_without_controls(text).strip())


def long_text(text: str, what: str) -> str:
    """As `tidy`, but its first line keeps its indent."""
    kept = _LEADING_GAP.sub("", _without_controls(text).rstrip())
    return check_length(kept, limits.TEXT_LENGTH, what)


def group_title(text: str) -> str:
    """A whole prompt may name a group. The end of a long one is a digest, which keeps it apart."""
    name = one_line(text)
    if len(name) <= limits.TITLE_LENGTH:
        return name
    return f"{name[:100]}… {hashlib.sha256(name.encode()).hexdigest()[:12]}"


def one_line(text: str) -> str:
    return _composed(" ".join(_without_controls(text).split()))


def _without_controls(text: str) -> str:
    if text.isprintable():
        return text
    return _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))


def _composed(text: str) -> str:
    # A long run of accents takes quadratic time, and text this long is never compared.
    return text if len(text) > _LONGEST_COMPOSED else unicodedata.normalize("NFC", text)


def plain_id(text: str) -> str:
    """pandas writes the id 12 as 12.0 in any column that has a gap."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def last_part(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def extension_of(path: str) -> str:
    stem, _, extension = last_part(path).rpartition(".")
    return extension.lower() if stem else ""


def title_from(file_name: str) -> str:
    """The default title of a picture: "old_harbour.jpg" gives "old harbour"."""
    name = last_part(file_name)
    stem = name.rpartition(".")[0] or name
    return one_line(stem.replace("_", " "))[: limits.TITLE_LENGTH].strip() or "Untitled"


def size_of(file: BinaryIO) -> int:
    """The length of a file, which is left at its start."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


def digest_of_file(file: Any) -> str:
    """The SHA-256 of a file, which is left at its start."""
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return digest


def likely_encoding(file: BinaryIO) -> str:
    import chardet  # It takes 60 ms, and the server needs this module only to tidy text.

    encoding = chardet.detect(
        _sample(file),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=2 * _SAMPLE_BYTES,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise InvalidInput(
            "This is neither text nor a spreadsheet. Save it as CSV (UTF-8) or Excel."
        )
    return encoding.lower()


@contextmanager
def decoded(file: BinaryIO, encoding: str) -> Iterator[TextIO]:
    """The file as a stream of text, with its line ends as they are. The file stays open."""
    file.seek(0)
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        examples = ", ".join(list(ENCODINGS)[:4])
        raise InvalidInput(f"{quoted(encoding)} is no encoding. Some are {examples}.") from error
    is_utf_8 = codecs.lookup(encoding).name == "utf-8"
    text = io.TextIOWrapper(file, "utf-8-sig" if is_utf_8 else encoding, newline="")
    try:
        yield text
    except UnicodeError as error:
        raise InvalidInput(
            f"The text is not all in {encoding}, or is cut short. "
            "Choose its encoding, or save it again as UTF-8."
        ) from error
    finally:
        text.detach()


def _sample(file: BinaryIO) -> bytes:
    """The first stretch that is not plain ASCII: a log's first accent may be a million rows in."""
    file.seek(0)
    while block := file.read(_SAMPLE_BYTES):
        if not block.isascii():
            return block + file.read(_SAMPLE_BYTES + 1)
    return b""
