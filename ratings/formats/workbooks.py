"""Excel and OpenDocument workbooks, read in a process of their own.

Calamine allocates the whole rectangle around a sheet's values, up to 100 million cells, and aborts
the process if it cannot. A 5 KB file with one far-flung value could otherwise end the server.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ratings import limits
from ratings.errors import InvalidInput, check_bytes
from ratings.formats import scratch, workbook_to_csv
from ratings.formats.text import size_of
from ratings.formats.zips import open_zip

_ZIP_START = b"PK\x03\x04"
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
_TOO_LARGE = (
    f"The workbook spans more than {limits.SHEET_CELLS:,} cells. "
    "Delete any stray cells far from the table, or save it as CSV."
)


def is_workbook(file: BinaryIO) -> bool:
    """Judged by content, because many programs give CSV files a name that ends in .xls."""
    return _start_of(file) in (_ZIP_START, _OLD_EXCEL_START)


def _start_of(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(4)


@contextmanager
def sheets_as_csv(file: BinaryIO) -> Iterator[dict[str, Path]]:
    """A temporary UTF-8 file for each visible sheet that holds anything, by the sheet's name."""
    check_bytes(size_of(file), limits.WORKBOOK_BYTES)
    if _start_of(file) == _ZIP_START:
        open_zip(file).close()
    with scratch.folder() as folder:
        path = Path(folder, "workbook")
        file.seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        names = _convert(path)
        if not names:
            raise InvalidInput("The workbook is empty.")
        yield {name: Path(folder, f"{index}.csv") for index, name in enumerate(names)}


def _convert(path: Path) -> list[str]:
    arguments = map(str, (path, limits.SHEET_CELLS, limits.WORKBOOK_MEMORY))
    try:
        result = subprocess.run(
            [sys.executable, "-P", workbook_to_csv.__file__, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=limits.WORKBOOK_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise InvalidInput("The workbook takes too long to read. Save it as CSV.") from error
    if result.returncode == workbook_to_csv.PROTECTED:
        raise InvalidInput("The workbook is protected by a password. Save it without one.")
    out_of_room = b"Cell limit exceeded" in result.stderr or b"memory alloc" in result.stderr
    if out_of_room or result.returncode == workbook_to_csv.TOO_MANY_CELLS:
        raise InvalidInput(_TOO_LARGE)
    if result.returncode:
        raise InvalidInput("This is not an Excel or OpenDocument workbook, or it is damaged.")
    names: list[str] = json.loads(result.stdout)
    return names
