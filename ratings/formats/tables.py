"""Tables in CSV files and workbooks: finds the row of column names, then streams the rest."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import BinaryIO, Self, TextIO

from ratings import limits
from ratings.errors import InvalidInput, all_quoted, quoted
from ratings.formats.text import decoded
from ratings.formats.workbooks import is_workbook, sheets_as_csv

SEPARATORS = "\t,;|"
TOP_ROWS = 30
"""How far down the column names are looked for, below titles and export details."""

_BLOCK = 32_000
_TOP_LENGTH = 200_000

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_LENGTH))

Rows = list[list[str]]
HeaderFinder = Callable[[Rows], int | None]
"""Given the top rows of a table, says which of them holds the column names."""


class BadQuotes(InvalidInput):
    """Quotation marks that do not follow the rules of CSV."""


@dataclass(frozen=True)
class Header:
    row: int
    """Counted from 1, as in a spreadsheet."""
    cells: list[str]
    separator: str


@dataclass(frozen=True)
class Batch:
    """Consecutive rows, blank ones included, held as columns under their `column_key`."""

    first_row: int
    size: int
    columns: dict[str, Sequence[str]]

    @classmethod
    def of(cls, first_row: int, positions: dict[str, int], rows: Rows) -> Self:
        return cls(
            first_row,
            len(rows),
            {key: [row[index] for row in rows] for key, index in positions.items()},
        )


@dataclass(frozen=True)
class Sheet:
    """Separated text: a file as it came, or one sheet of a workbook."""

    text: TextIO
    from_workbook: bool = False
    notes: tuple[str, ...] = ()

    @property
    def separators(self) -> str:
        return "," if self.from_workbook else SEPARATORS

    def top(self, separator: str) -> Rows:
        """The first rows, read leniently because the separator may be the wrong one."""
        self.text.seek(0)
        lines = io.StringIO(self.text.read(_TOP_LENGTH), newline="")
        return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), TOP_ROWS))

    def header(self, find: HeaderFinder) -> Header | None:
        """The column names, under the separator that finds them first and splits them most."""
        found = []
        for separator in self.separators:
            rows = self.top(separator)
            if (index := find(rows)) is not None:
                found.append(Header(index + 1, rows[index], separator))
        return min(found, key=lambda header: (header.row, -len(header.cells)), default=None)

    def rows(self, separator: str, *, quotes: bool = True) -> Iterator[tuple[int, Rows]]:
        """All rows, in runs that are bounded in characters, each with its first row's number."""
        self.text.seek(0)
        first, taken = 1, 0
        run: Rows = []

        def blocks() -> Iterator[Iterable[str]]:
            nonlocal taken
            while block := self.text.read(_BLOCK) + self.text.readline(limits.ROW_LENGTH):
                taken += len(block)
                if taken >= limits.ROW_LENGTH + _BLOCK:
                    raise InvalidInput(
                        f"Row {first + len(run):,} or one soon after is longer than "
                        f"{limits.ROW_LENGTH:,} characters. Is a quotation mark left open?"
                    )
                yield io.StringIO(block, newline="")

        reader = csv.reader(
            chain.from_iterable(blocks()),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for row in reader:
                run.append(row)
                if taken:
                    yield first, run
                    first, taken, run = first + len(run), 0, []
        except csv.Error as error:
            raise BadQuotes(
                f"Row {first + len(run):,}: A quotation mark is left open, or has text after it. "
                'Put the whole cell in quotes and double those inside: "a ""good"" idea".'
            ) from error
        yield first, run


@contextmanager
def open_sheet(file: BinaryIO, find: HeaderFinder) -> Iterator[Sheet]:
    """A text file, or a workbook's first sheet with column names (failing that, its first)."""
    if not is_workbook(file):
        with decoded(file) as text:
            guess = f"Read the text as {text.encoding}. If letters look wrong, save it as UTF-8."
            yield Sheet(text, notes=() if text.encoding.lower().startswith("utf") else (guess,))
        return
    with sheets_as_csv(file) as paths:

        def has_header(name: str) -> bool:
            with paths[name].open(encoding="utf-8", newline="") as text:
                return Sheet(text, from_workbook=True).header(find) is not None

        chosen = next(filter(has_header, paths), next(iter(paths)))
        others = [name for name in paths if name != chosen]
        notes = (
            (f"Read the sheet {quoted(chosen)}, and not {all_quoted(others)}.",) if others else ()
        )
        with paths[chosen].open(encoding="utf-8", newline="") as text:
            yield Sheet(text, from_workbook=True, notes=notes)


def column_key(name: str) -> str:
    """What "Left ID", "left_id" and "leftId" have in common."""
    return _letters_of(name[: limits.NAME_LENGTH])


@lru_cache(maxsize=1024)
def _letters_of(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def check_distinct(header: Header, used: Iterable[str]) -> None:
    keys = [column_key(cell) for cell in header.cells]
    for key in used:
        if keys.count(key) > 1:
            name = quoted(header.cells[keys.index(key)])
            raise InvalidInput(f"Row {header.row}: Two columns are called {name}. Rename one.")


def rows_below(header: Header, runs: Iterable[tuple[int, Rows]]) -> Iterator[tuple[int, Rows]]:
    """The runs under the column names, with every row as wide as those."""
    width = len(header.cells)
    if width > limits.COLUMNS:
        raise InvalidInput(
            f"The table has more than {limits.COLUMNS:,} columns. Delete unused ones."
        )
    blank = [""] * width
    for first, rows in runs:
        if first <= header.row:
            first, rows = header.row + 1, rows[header.row + 1 - first :]
        if set(map(len, rows)) != {width}:
            rows = [
                _fitted(row, width, number) if row else blank
                for number, row in enumerate(rows, first)
            ]
        if header.cells in rows:  # Files joined end to end repeat their column names.
            rows = [blank if row == header.cells else row for row in rows]
        if rows:
            yield first, rows


def _fitted(row: list[str], width: int, number: int) -> list[str]:
    if extra := next(filter(str.strip, row[width:]), None):
        raise InvalidInput(
            f"Row {number:,}: {quoted(extra)} is beyond the last column. "
            "Put quotes around any cell that holds the separator."
        )
    return row[:width] + [""] * (width - len(row))
