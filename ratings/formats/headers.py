"""From the top of a file: what separates its cells, and which row names its columns."""

import re
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache

from ratings import limits
from ratings.formats.separated import NO_SEPARATOR, Rows

CODE_FENCE = "```"
"""Comes along with a list that is copied from a chat or a README."""
BULLET = re.compile(r"(?:[-*+•◦▪‣·–]|(\d{1,6})[.)])\s+(?=\S)")

Tops = Mapping[str, Rows]
"""A file's first rows, under each separator."""


def column_key(name: str) -> str:
    """What "Left ID", "left_id" and "leftId" have in common."""
    return _letters_of(name[: limits.NAME_LENGTH])


@lru_cache(maxsize=1024)
def _letters_of(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def made_distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """A second "Comment" becomes "Comment (2)"."""
    uses, distinct = {name.casefold(): 1 for name in taken}, []
    for name in names:
        new = name
        while new.casefold() in uses:
            uses[name.casefold()] += 1
            new = f"{name} ({uses[name.casefold()]})"
        uses[new.casefold()] = 1
        distinct.append(new)
    return distinct


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_gap(row: list[str]) -> bool:
    return not _filled(row) or (
        _filled(row) == 1 and "".join(row).startswith(("#", "sep=", CODE_FENCE))
    )


def known_names(row: list[str], known: Container[str]) -> int:
    """How many well-known names a row of several cells holds."""
    return len({key for key in map(column_key, row) if key in known}) if _filled(row) > 1 else 0


def best_separator(tops: Tops, known: Container[str]) -> str:
    def merit(separator: str) -> tuple[int, ...]:
        rows = tops[separator] or [[]]
        most_known = max(known_names(row, known) for row in rows)
        return most_known, sum(len(row) > 1 for row in rows), max(map(len, rows))

    return max((each for each in tops if each != NO_SEPARATOR), key=merit)


def header_rows(rows: Rows, known: Container[str]) -> list[int]:
    """The numbers of the rows that are likeliest to name several columns."""
    found: dict[tuple[str, ...], tuple[int, int]] = {}
    widest = best = 0
    for number, row in enumerate(rows, 1):
        names = known_names(row, known)
        starts_table = len(row) > widest or _is_gap(rows[number - 2])
        # Within a table, well-known names may be items.
        if _filled(row) > 1 and (starts_table or names > 1 > best):
            found.setdefault(tuple(row), (names, number))
            widest, best = max(widest, len(row)), max(best, names)
        elif names > best == 1:
            return [*(at for count, at in found.values() if count), number]
    numbers = [number for names, number in found.values() if names == best]
    return numbers if best > 1 else numbers[:1]


def lone_header(rows: Rows, titles: Container[str]) -> int:
    """The row that names a single column: the first, or "title" below a gap. Otherwise 0."""
    at_top = after_gap = True
    for number, row in enumerate(rows, 1):
        key = column_key("".join(row)) if _filled(row) == 1 else ""
        if (at_top and key in titles) or (after_gap and key == "title"):
            return number
        after_gap = _is_gap(row)
        at_top &= after_gap
    return 0


def lines_or_table(
    tops: Tops, separator: str, known: Container[str], titles: Container[str], *, is_csv: bool
) -> str:
    """Whether a list is "lines" or a "table", or "" if it may be either."""
    pairs = zip(tops[NO_SEPARATOR], tops[separator], strict=False)
    filled = [("".join(line), row) for line, row in pairs if not _is_gap(row)]
    # A person writes "Smith, John" and "1,000 ways", and indents with tabs. A program does not.
    as_programs_do = re.compile(rf"[^\t]{re.escape(separator)}(?! |(?<=\d.)\d\d\d\b)")
    is_split = [len(row) > 1 and bool(as_programs_do.search(line)) for line, row in filled]
    names = [known_names(row, known) for _, row in filled]
    if not filled or all(BULLET.match(line.strip()) for line, _ in filled):
        return "lines"
    if max(names) > 1:
        return "table" if is_csv or separator == "\t" or names[0] > 1 else ""
    if is_csv and any(count and split for count, split in zip(names, is_split, strict=True)):
        return "table"
    if lone_header(tops[NO_SEPARATOR], titles):
        return "lines"
    is_named = is_csv and names[0] and all(len(row) > 1 for _, row in filled)
    if is_named or 2 * sum(is_split) > len(filled):
        return "table"
    widths = {len(row) for _, row in filled}
    return "" if is_csv and len(filled) > len(widths) == 1 and min(widths) > 2 else "lines"
