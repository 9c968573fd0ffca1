"""Which column of a list holds what: by the columns' names, or failing that by their content."""

from collections.abc import Sequence

from ratings.formats.sources import PICTURE_EXTENSIONS
from ratings.formats.tables import Rows, column_key
from ratings.formats.text import extension_of

CODE_FENCE = "```"
"""Comes along with a list that is copied from a chat or a README."""

# Column keys for each field, the most telling first.
_NAMES = {
    "title": ("title", "titles", "item", "items", "idea", "ideas", "name", "names"),
    "description": ("description", "descriptions", "details", "summary", "caption"),
    "link": ("link", "url", "website", "links"),
    "author": ("author", "photographer", "artist", "creator", "submittedby", "credit", "by"),
    "picture": (
        *("picture", "picturefilename", "picturefile", "filename", "file"),
        *("image", "imagefilename", "imagefile", "photo", "photofilename", "photofile"),
    ),
}
_FIELDS = {key: field for field, keys in _NAMES.items() for key in keys}


def find_header(rows: Rows) -> int | None:
    """The row of column names in a table of several columns."""
    fields = [{_FIELDS.get(column_key(cell)) for cell in row} - {None} for row in rows]
    for index, found in enumerate(fields):
        if len(found) > 1:
            return index
    # One known name could be an item, so it counts only at the very top of the table.
    for index, row in enumerate(rows):
        if _filled(row) > 1:
            return index if fields[index] else None
        if column_key("".join(row)) == "title":
            break
    return find_lone_header(rows) if all(len(row) > 1 for row in rows if row) else None


def find_lone_header(rows: Rows) -> int | None:
    """The row that names a single column: the first, or "title" below a gap or a remark."""
    at_top = after_gap = True
    for index, row in enumerate(rows):
        if filled := _filled(row):
            key = column_key("".join(row)) if filled == 1 else ""
            if (at_top and _FIELDS.get(key) == "title") or (after_gap and key == "title"):
                return index
            at_top = False
        after_gap = not filled or "".join(row).startswith(("#", "sep=", CODE_FENCE))
    return None


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def columns_by_name(names: list[str], top: Rows) -> dict[str, int]:
    """The position of each field. With no title or picture named, a spare column is the title."""
    keys = [column_key(name) for name in names]
    columns = {}
    for field, choices in _NAMES.items():
        if key := next((key for key in choices if key in keys), None):
            columns[field] = keys.index(key)
    if "title" not in columns and "picture" not in columns:
        wordy = _wordy_columns([row[: len(names)] for row in top])
        spare = [index for index in wordy if index not in columns.values()]
        if spare:
            columns = {"title": spare[0], **columns}
    return columns


def columns_by_content(top: Rows) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index in _wordy_columns(top):
        cells = _cells(top, index)
        if columns and all(cell.startswith(("http://", "https://")) for cell in cells):
            columns.setdefault("link", index)
        elif all(extension_of(cell) in PICTURE_EXTENSIONS for cell in cells):
            columns.setdefault("picture", index)
        else:
            columns.setdefault("description" if "title" in columns else "title", index)
    return columns


def _wordy_columns(rows: Rows) -> list[int]:
    """The columns that hold something, leaving out numbers unless there is nothing else."""
    filled = [index for index in range(max(map(len, rows), default=0)) if _cells(rows, index)]
    wordy = [index for index in filled if not _all_numbers(_cells(rows, index))]
    return wordy or filled[:1]


def _cells(rows: Rows, index: int) -> list[str]:
    return [cell for row in rows if index < len(row) and (cell := row[index].strip())]


def _all_numbers(cells: Sequence[str]) -> bool:
    return all(cell.rstrip(".)").isdigit() for cell in cells)
