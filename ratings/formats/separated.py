"""Separated text, such as CSV: its first rows under any separator, and then all of them."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TextIO

from ratings import limits
from ratings.errors import InvalidInput

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\x1f"
"""A control character that lists do not hold, for reading a whole line as one cell."""
TOP_ROWS = 30
"""How far down the column names are looked for, below titles and export details."""

_BLOCK = 32_000
_TOP_LENGTH = 1_000_000

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.ROW_LENGTH))

Rows = list[list[str]]
Runs = Iterator[tuple[int, Rows]]
"""Consecutive rows, blank ones included, with the number of the first."""


class BadQuotes(InvalidInput):
    """Quotation marks that do not follow the rules of CSV."""


def top_rows(text: TextIO, separator: str) -> Rows:
    """Read leniently, because the separator may be the wrong one."""
    text.seek(0)
    lines = io.StringIO(text.read(_TOP_LENGTH), newline="")
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), TOP_ROWS))


def all_rows(text: TextIO, separator: str, *, quotes: bool = True) -> Runs:
    """In runs that are bounded in characters."""
    text.seek(0)
    first, taken = 1, 0
    run: Rows = []

    def blocks() -> Iterator[Iterable[str]]:
        nonlocal taken
        while block := text.read(_BLOCK) + text.readline(limits.ROW_LENGTH):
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


def follows_quoting_rules(text: TextIO, separator: str) -> bool:
    try:
        for _ in all_rows(text, separator):
            pass
    except BadQuotes:
        return False
    return True
