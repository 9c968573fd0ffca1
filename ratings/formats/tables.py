"""Reads lines, CSV, a workbook or JSON as one thing: named columns, and rows of text."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import BinaryIO, TextIO

from ratings import limits
from ratings.errors import InvalidInput, all_quoted, quoted
from ratings.formats import headers
from ratings.formats.cells import unescape
from ratings.formats.headers import CODE_FENCE, column_key
from ratings.formats.json_records import json_columns, json_rows
from ratings.formats.reading import BadRows, Reading
from ratings.formats.separated import (
    NO_SEPARATOR,
    SEPARATORS,
    TOP_ROWS,
    Rows,
    Runs,
    all_rows,
    follows_quoting_rules,
    top_rows,
)
from ratings.formats.text import (
    ENCODINGS,
    decoded,
    extension_of,
    likely_encoding,
    one_line,
    size_of,
)
from ratings.formats.workbooks import is_workbook, sheets_as_csv
from ratings.wording import counted, short

Names = Mapping[str, Sequence[str]]
"""The well-known `column_key`s of each role, the most telling first."""

_MARKDOWN_RULE = re.compile(r"[-:\s]{3,}")


@dataclass
class Table:
    headings: list[str]
    """As in the file, so they may be empty or repeat."""
    runs: Callable[[Collection[int]], Runs]
    """The rows below them, which may be short. Columns that are not asked for may be empty."""
    bad_rows: BadRows
    row_word: str = "row"
    unescape: Callable[[str], str] = str
    is_lines: bool = False

    def __post_init__(self) -> None:
        if len(self.headings) > limits.COLUMNS:
            raise InvalidInput(
                f"The table has more than {limits.COLUMNS:,} columns. Delete unused ones."
            )

    @cached_property
    def names(self) -> list[str]:
        tidied = (one_line(self.unescape(heading)) for heading in self.headings)
        return headers.made_distinct(name or f"column {n}" for n, name in enumerate(tidied, 1))

    @cached_property
    def top(self) -> Rows:
        """The first rows that hold anything, each as wide as the table."""
        found: Rows = []
        for _, rows in self.runs(range(width := len(self.names))):
            filled = [row for row in rows if any(row)][: TOP_ROWS - len(found)]
            found += [(row + [""] * width)[:width] for row in filled]
            if len(found) == TOP_ROWS:
                break
        return found


@contextmanager
def open_table(file: BinaryIO, reading: Reading, names: Names) -> Iterator[Table]:
    """Where `names` has titles, the file may also be one of those a line."""
    if not size_of(file):
        raise InvalidInput("The file is empty.")
    chosen = {column_key(name): role for name, role in reading.choices.roles.items()}
    known = {key for keys in names.values() for key in keys if len(key) > 1} | chosen.keys()
    titles = {*names.get("title", ()), *(key for key, role in chosen.items() if role == "title")}
    with ExitStack() as stack:
        if is_workbook(file):
            text = _sheet(stack, file, reading, known)
            yield _separated(text, ",", top_rows(text, ","), reading, known, titles)
            return
        text = stack.enter_context(decoded(file, _encoding(file, reading)))
        extension, start = extension_of(reading.name), "".join(text.read(100).split())
        if extension in ("json", "jsonl", "ndjson") or start.startswith(('{"', '[{"')):
            positions = json_columns(text)
            headings = {at: key for key, at in reversed(positions.items())}
            in_order = [headings[at] for at in range(len(headings))]
            yield Table(in_order, partial(json_rows, text, positions), BadRows("record"), "record")
            return
        tops = {each: top_rows(text, each) for each in SEPARATORS + NO_SEPARATOR}
        separator, quotes = headers.best_separator(tops, known), True
        is_csv = not titles or extension in ("csv", "tsv", "tab", "xls")
        if titles:
            likely = headers.lines_or_table(tops, separator, known, titles, is_csv=is_csv)
            ways = {"lines": "One item a line", "table": "A table with columns"}
            way = reading.ask("read-as", "How is the list laid out?", ways, likely)
            # "text" is about other files of the same import.
            if (way if way in ways else likely) == "lines":
                separator, quotes = NO_SEPARATOR, is_csv
            # Typed lines and copied cells leave a title such as “"Heroes" (live)” unquoted.
            if quotes and separator in ("\t", NO_SEPARATOR):
                quotes = follows_quoting_rules(text, separator)
        table = _separated(text, separator, tops[separator], reading, known, titles, quotes=quotes)
        table.unescape = unescape if is_csv else str
        table.is_lines = separator == NO_SEPARATOR and not is_csv
        yield table


def _encoding(file: BinaryIO, reading: Reading) -> str:
    likely = reading.choices.answers.get("encoding") or likely_encoding(file)
    if not likely.lower().startswith("utf"):
        reading.notes.append(f"Read the text as {likely}. If letters look wrong, choose another.")
    return reading.ask("encoding", "Which encoding is it in?", {likely: likely} | ENCODINGS, likely)


def _sheet(stack: ExitStack, file: BinaryIO, reading: Reading, known: set[str]) -> TextIO:
    paths = stack.enter_context(sheets_as_csv(file))

    def has_known_name(name: str) -> bool:
        with paths[name].open(encoding="utf-8", newline="") as text:
            rows = top_rows(text, ",")
        numbers = headers.header_rows(rows, known) or [headers.lone_header(rows, known)]
        return any(n and not known.isdisjoint(map(column_key, rows[n - 1])) for n in numbers)

    likely = next(filter(has_known_name, paths), next(iter(paths)))
    wanted = reading.ask("sheet", "Which sheet?", {name: name for name in paths}, likely)
    chosen = next((name for name in paths if name.casefold() == wanted.casefold()), None)
    if chosen is None:
        raise InvalidInput(f"There is no sheet {quoted(wanted)}, only {all_quoted(list(paths))}.")
    if others := [name for name in paths if name != chosen]:
        reading.notes.append(f"Read the sheet {quoted(chosen)}, and not {all_quoted(others)}.")
    return stack.enter_context(paths[chosen].open(encoding="utf-8", newline=""))


def _separated(
    text: TextIO,
    separator: str,
    top: Rows,
    reading: Reading,
    known: set[str],
    titles: set[str],
    *,
    quotes: bool = True,
) -> Table:
    header = _header_row(top, reading, known, titles)
    headings = top[header - 1] if header else [""] * max(1, *map(len, top), 1)
    if above := sum(1 for row in top[: max(header - 1, 0)] if "".join(row).strip()):
        reading.notes.append(f"Ignored {counted(above, 'row')} above the column names.")
    if header and len(headings) == 1:
        reading.notes.append(f"Took {quoted(headings[0])} as the column's name, not as an item.")
    bad_rows, width = BadRows("row"), len(headings)

    def fitted(number: int, row: list[str]) -> list[str]:
        if extra := next(filter(str.strip, row[width:]), None):
            advice = "Put quotes around any cell that holds the separator."
            bad_rows.add(number, f"{quoted(extra)} is beyond the last column. {advice}")
        return [] if extra or (len(row) == 1 and row[0].startswith(CODE_FENCE)) else row

    def runs(wanted: Collection[int]) -> Runs:
        for first, rows in all_rows(text, separator, quotes=quotes):
            if first <= header:
                first, rows = header + 1, rows[header + 1 - first :]
            if separator == "|":
                rows = [[] if _MARKDOWN_RULE.fullmatch("".join(row)) else row for row in rows]
            if width == 1 or set(map(len, rows)) != {width}:
                rows = [fitted(number, row) for number, row in enumerate(rows, first)]
            if headings in rows:  # Files joined end to end repeat their column names.
                rows = [[] if row == headings else row for row in rows]
            if rows:
                yield first, rows

    return Table(headings, runs, bad_rows)


def _header_row(top: Rows, reading: Reading, known: set[str], titles: set[str]) -> int:
    """Counted from 1, as in a spreadsheet. 0 if there is none."""
    likely = headers.header_rows(top, known) or [headers.lone_header(top, titles)]
    rows = {
        str(number): f"Row {number}: {short(shown, 60)}"
        for number, row in enumerate(top, 1)
        if (shown := one_line(", ".join(filter(None, row))[:200]))
    }
    text = "Which row names the columns?"
    if len(likely) > 1 and "header" not in reading.choices.answers:
        reading.ask("header", text, {str(number): rows[str(number)] for number in likely})
    answer = reading.ask("header", text, {"0": "None of them"} | rows, str(likely[0]))
    if answer != "0" and answer not in rows:
        raise InvalidInput(f"Row {answer} is empty, or not among the first {TOP_ROWS}.")
    return int(answer)
