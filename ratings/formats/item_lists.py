"""Reads a list of items: lines of text, CSV, a workbook, or cells pasted from a spreadsheet."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import BinaryIO
from urllib.parse import urlsplit

from ratings import limits
from ratings.errors import InvalidInput, all_quoted, check_bytes, check_length, quoted
from ratings.formats.cells import unescape
from ratings.formats.item_columns import (
    CODE_FENCE,
    columns_by_content,
    columns_by_name,
    find_header,
    find_lone_header,
)
from ratings.formats.tables import (
    BadQuotes,
    Header,
    Rows,
    Sheet,
    check_distinct,
    column_key,
    open_sheet,
    rows_below,
)
from ratings.formats.text import extension_of, one_line, size_of, tidy
from ratings.wording import counted

_NO_SEPARATOR = "\x1f"
"""A control character that lists do not hold, for reading a whole line as one cell."""
_BULLET = re.compile(r"(?:[-*+•◦▪‣·–]|(\d{1,6})[.)])\s+(?=\S)")


@dataclass(frozen=True)
class Row:
    title: str
    description: str = ""
    link: str = ""
    author: str = ""
    picture: str = ""
    """A file name, with any folders."""


@dataclass(frozen=True)
class ItemList:
    rows: list[Row]
    columns: list[str]
    """The fields of Row that the list has a column for."""
    notes: list[str]
    """What was ignored or assumed."""


def read_items(name: str, file: BinaryIO, *, found_among_pictures: bool = False) -> ItemList:
    """`found_among_pictures` is that of the list's Source."""
    check_bytes(size_of(file), limits.LIST_BYTES)
    with open_sheet(file, find_header) as sheet:
        is_csv = extension_of(name) in ("csv", "tsv", "tab", "xls")
        items = _read(sheet, is_csv=is_csv and not sheet.from_workbook)
    if found_among_pictures and not any(row.picture for row in items.rows):
        raise InvalidInput(
            "It lies among pictures but has no “picture” column, so it was not read as a list. "
            "If it is one, add it by itself."
        )
    return items


def read_pasted(text: str) -> ItemList:
    if len(text) > limits.LIST_BYTES:
        raise InvalidInput(
            f"The list is longer than {limits.LIST_BYTES:,} characters. Split it up."
        )
    return _read(Sheet(io.StringIO(text, newline="")), is_csv=False)


def _read(sheet: Sheet, *, is_csv: bool) -> ItemList:
    header = sheet.header(find_header)
    if header and not _is_surely_header(header, sheet, is_csv=is_csv):
        header = None
    separator = header.separator if header else _separator(sheet, is_csv=is_csv)
    plain_lines = separator == _NO_SEPARATOR and not is_csv
    try:
        items = _read_table(sheet, header, separator, is_csv=is_csv, quotes=not plain_lines)
    except BadQuotes:
        # Typed lines and copied cells leave a title such as “"Heroes" (live)” unquoted.
        if separator not in ("\t", _NO_SEPARATOR):
            raise
        items = _read_table(sheet, header, separator, is_csv=is_csv, quotes=False)
    if not items.rows:
        raise InvalidInput(" ".join(["The list holds no items.", *items.notes]))
    return _without_bullets(items) if plain_lines else items


def _is_surely_header(header: Header, sheet: Sheet, *, is_csv: bool) -> bool:
    """The line "Name, rank and number" may be an item, but "name,author" is not."""
    if sheet.from_workbook or header.separator == "\t":
        return True
    if len(columns_by_name(header.cells, [])) > 1:
        return True
    below = sheet.top(header.separator)[header.row :]
    has_title = "title" in map(column_key, header.cells)
    return is_csv and (has_title or not below or any(len(row) > 1 for row in below))


def _separator(sheet: Sheet, *, is_csv: bool) -> str:
    """What separates the cells of a list that names no columns, if anything does."""
    if sheet.from_workbook:
        return ","
    if find_lone_header(sheet.top(_NO_SEPARATOR)) is not None:
        return _NO_SEPARATOR
    lines = [row[0] for row in sheet.top(_NO_SEPARATOR) if row and row[0].strip()]
    if all(_BULLET.match(line.strip()) for line in lines):
        return _NO_SEPARATOR
    for separator in sheet.separators if is_csv else "\t":
        rows = [row for row in sheet.top(separator) if "".join(row).strip()]
        if separator == "\t":
            # Tabs before the text only indent it.
            if 2 * sum(any(row[:-1]) for row in rows) > len(rows):
                return separator
        # A program separates every row alike. A person writes "Smith, John" or "1,000 ways".
        elif len(set(map(len, rows))) == 1 and len(rows[0]) > 1:
            as_programs_do = re.compile(rf"{re.escape(separator)}(?! |\d\d\d\b)")
            if any(map(as_programs_do.search, lines)):
                return separator
    return _NO_SEPARATOR


def _read_table(
    sheet: Sheet, header: Header | None, separator: str, *, is_csv: bool, quotes: bool
) -> ItemList:
    top = sheet.top(separator)
    if max(map(len, top), default=0) > limits.COLUMNS:
        raise InvalidInput(
            f"The list has more than {limits.COLUMNS:,} columns. Delete unused ones."
        )
    if header is None and (index := find_lone_header(top)) is not None:
        header = Header(index + 1, top[index], separator)
    runs = sheet.rows(separator, quotes=quotes)
    if header:
        columns = columns_by_name(header.cells, top[header.row :])
        check_distinct(header, (column_key(header.cells[index]) for index in columns.values()))
        notes = _notes_on_header(header, columns, top)
        runs = rows_below(header, runs)
    elif separator == _NO_SEPARATOR:
        columns, notes = {"title": 0}, []
    else:
        columns = columns_by_content(top) or {"title": 0}
        notes = _notes_on_guess(columns, top)
    if "title" not in columns and "picture" not in columns:
        raise InvalidInput("The list has no column of titles. Call one “title”.")
    rows, untitled = [], []
    for number, cells in _filled_rows(runs):
        try:
            row = _row(cells, columns, unescape if is_csv else str)
        except InvalidInput as error:
            raise InvalidInput(f"Row {number:,}: {error}") from error
        if row.title or row.picture:
            rows.append(row)
        else:
            untitled.append(number)
    if untitled:
        notes.append(
            f"Left out {counted(len(untitled), 'row')} with no title, "
            f"starting at row {untitled[0]:,}."
        )
    return ItemList(rows, list(columns), [*sheet.notes, *notes])


def _filled_rows(runs: Iterable[tuple[int, Rows]]) -> Iterator[tuple[int, list[str]]]:
    count = 0
    for number, cells in chain.from_iterable(enumerate(rows, first) for first, rows in runs):
        if number > limits.LIST_ROWS:
            raise InvalidInput(
                f"The list has more than {limits.LIST_ROWS:,} rows. Delete empty ones."
            )
        if (content := "".join(cells).strip()) and not content.startswith(CODE_FENCE):
            count += 1
            if count > limits.ITEMS:
                raise InvalidInput(f"The list has more than {limits.ITEMS:,} items. Split it up.")
            yield number, cells


def _notes_on_header(header: Header, columns: dict[str, int], top: Rows) -> list[str]:
    notes = []
    if above := [cells for cells in top[: header.row - 1] if "".join(cells).strip()]:
        notes.append(f"Ignored {counted(len(above), 'row')} above the column names.")
    if "title" in columns and column_key(name := header.cells[columns["title"]]) != "title":
        notes.append(f"Took the column {quoted(name)} as the titles.")
    elif len(header.cells) == 1:
        notes.append(f"Took {quoted(header.cells[0])} as the column's name, not as an item.")
    used = columns.values()
    if unused := [name for i, name in enumerate(header.cells) if i not in used and name.strip()]:
        notes.append(f"Ignored {counted(len(unused), 'column')}: {all_quoted(unused)}.")
    return notes


def _notes_on_guess(columns: dict[str, int], top: Rows) -> list[str]:
    if all(len(cells) < 2 for cells in top):
        return []
    guesses = ", ".join(f"column {index + 1} as the {field}" for field, index in columns.items())
    return [
        f"Found no column names, so took every row as an item, with {guesses}. To choose, "
        "name the columns in the first row: title, description, link, author, picture."
    ]


def _row(cells: list[str], columns: dict[str, int], unescape: Callable[[str], str]) -> Row:
    given = {field: unescape(cells[i]) for field, i in columns.items() if i < len(cells)}
    picture = one_line(given.get("picture", ""))
    title = one_line(given.get("title", ""))
    description = tidy(given.get("description", ""))
    return Row(
        check_length(title, limits.TITLE_LENGTH, "title"),
        check_length(description, limits.DESCRIPTION_LENGTH, "description"),
        check_length(_link(one_line(given.get("link", ""))), limits.LINK_LENGTH, "link"),
        check_length(one_line(given.get("author", "")), limits.NAME_LENGTH, "author"),
        check_length(picture, limits.TITLE_LENGTH, "picture's name"),
    )


def _link(text: str) -> str:
    if text.lower() in ("", "-", "–", "n/a", "na", "none", "null"):
        return ""
    link = f"https://{text}" if text.lower().startswith("www.") else text
    try:
        parts = urlsplit(link)
        usable = parts.scheme in ("http", "https") and parts.hostname and " " not in parts.netloc
    except ValueError:
        usable = False
    if not usable:
        raise InvalidInput(
            f"The link {quoted(text)} is not a web address. "
            "Start it with https:// or http://, or leave it empty."
        )
    return link.replace(" ", "%20")


def _without_bullets(items: ItemList) -> ItemList:
    """Only where every line has one, and any numbers count up: "1. FC Köln" is a title."""
    rows = []
    for position, row in enumerate(items.rows, 1):
        bullet = _BULLET.match(row.title)
        if len(items.rows) < 2 or not bullet or int(bullet[1] or position) != position:
            return items
        rows.append(Row(row.title[bullet.end() :]))
    note = "Removed the bullet or number that starts each line."
    return replace(items, rows=rows, notes=[*items.notes, note])
