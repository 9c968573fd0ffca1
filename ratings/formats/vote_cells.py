"""A vote log's cells, as numbers that stand for their text. Each spelling is examined only once."""

import hashlib
import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratings import limits
from ratings.errors import InvalidInput
from ratings.formats.reading import BadRows
from ratings.formats.roles import Roles
from ratings.formats.tables import Table
from ratings.formats.text import group_title, one_line, plain_id
from ratings.formats.vote_columns import is_total
from ratings.formats.vote_times import Times
from ratings.maths.log import Flags

Codes = NDArray[np.int32]
Batch = dict[str, Sequence[str]]
"""Consecutive rows, as columns by role."""

EMPTY = 0
"""The code of an empty cell."""

_PROGRESS_STEP = 20_000
_TITLE_ROLES = ("left", "right", "winner", "loser")
_ID_ROLES = ("left_id", "right_id", "winner_id", "loser_id", "shown_left")


class Codebook(dict[str, int]):
    """Gives cells that read the same one code, so a column is coded by look-ups alone."""

    def __init__(self, read: Callable[[str], str]) -> None:
        self._read = read
        self._by_text = {"": EMPTY}
        self.texts = [""]

    def __missing__(self, cell: str) -> int:
        text = self._read(cell)
        if len(text) > limits.TITLE_LENGTH:
            # Still too long for a name, but cheap to keep, and distinct from other long texts.
            digest = hashlib.sha256(text.encode()).hexdigest()[:12]
            text = f"{text[: limits.TITLE_LENGTH]}{digest}"
        code = self._by_text.setdefault(text, len(self.texts))
        if code == len(self.texts):
            self.texts.append(text)
        if code > limits.VOTERS:
            raise InvalidInput(
                f"A column has more than {limits.VOTERS:,} different values. Split the log up."
            )
        if len(cell) <= limits.TITLE_LENGTH:
            self[cell] = code
        return code

    def packed(self, cells: Sequence[str]) -> bytes:
        # Much quicker than NumPy's own conversion of a list.
        return struct.pack(f"{len(cells)}i", *map(self.__getitem__, cells))


@dataclass
class Cells:
    codes: dict[str, Codes]
    texts: dict[str, list[str]]
    """Both by role. Titles share their codes across roles, and so do ids."""
    times: Times
    size: int
    row_number: Callable[[int], int]
    bad_rows: BadRows

    def column(self, role: str) -> Codes:
        return self.codes[role] if role in self.codes else np.zeros(self.size, np.int32)

    def read(self, role: str, meaning: Callable[[str], object], kind: type[Any]) -> NDArray[Any]:
        """What each row's cell means."""
        return np.array([*map(meaning, self.texts.get(role, [""]))], kind)[self.column(role)]

    def text(self, role: str, index: int) -> str:
        return self.texts[role][int(self.codes[role][index])]

    def refuse(self, rows: Flags, reason: Callable[[int], str]) -> None:
        """Note these rows as bad. `reason` is given the index of one."""
        for index in np.flatnonzero(rows).tolist():
            self.bad_rows.add(self.row_number(index), reason(index))


def read_columns(table: Table, roles: Roles, progress: Callable[[int], None]) -> Cells:
    width, first_row = max(roles.values()) + 1, 0

    def batches() -> Iterator[Batch]:
        nonlocal first_row
        for first, rows in table.runs(set(roles.values())):
            first_row = first_row or first
            if min(map(len, rows)) >= width:
                yield {role: [row[at] for row in rows] for role, at in roles.items()}
            else:
                yield {
                    role: [row[at] if at < len(row) else "" for row in rows]
                    for role, at in roles.items()
                }

    return _coded(table, list(roles), batches(), lambda index: first_row + index, progress)


def read_matrix(table: Table, roles: tuple[str, str], progress: Callable[[int], None]) -> Cells:
    """As a log with one row for each cell. `roles` are those of its rows and its columns."""
    columns = [
        (at, name)
        for at, name in enumerate(table.headings)
        if at and name.strip() and not is_total(name)
    ]
    names, numbers = [name for _, name in columns], []

    def batches() -> Iterator[Batch]:
        for first, rows in table.runs(range(len(table.headings))):
            for number, row in enumerate(rows, first):
                if "".join(row).strip() and not is_total(row[0]):
                    numbers.append(number)
                    counts = [_wins(row, at, name) for at, name in columns]
                    yield {roles[0]: [row[0]] * len(names), roles[1]: names, "count": counts}

    return _coded(
        table, [*roles, "count"], batches(), lambda index: numbers[index // len(names)], progress
    )


def _wins(row: list[str], at: int, opponent: str) -> str:
    """Tables leave a gap or a dash for no wins, and put anything on the diagonal."""
    cell = row[at].strip() if at < len(row) else ""
    return "0" if opponent == row[0] or cell in ("", "-", "–", "—", "NA") else cell


def _coded(
    table: Table,
    roles: list[str],
    batches: Iterator[Batch],
    row_number: Callable[[int], int],
    progress: Callable[[int], None],
) -> Cells:
    def text_of(cell: str) -> str:
        return one_line(table.unescape(cell))

    def id_of(cell: str) -> str:
        return plain_id(text_of(cell))

    shared = dict.fromkeys(_TITLE_ROLES, Codebook(text_of))
    shared |= dict.fromkeys(_ID_ROLES, Codebook(id_of))
    shared["group"] = Codebook(lambda cell: group_title(table.unescape(cell)))
    books = {r: shared.get(r, Codebook(text_of)) for r in roles if r not in ("time", "date")}
    codes, times = {role: array("i") for role in books}, Times()
    size = reported = 0
    for batch in batches:
        size += len(batch[roles[0]])
        if size > limits.VOTES:
            raise InvalidInput(f"The log has more than {limits.VOTES:,} rows. Split it up.")
        for role, book in books.items():
            codes[role].frombytes(book.packed(batch[role]))
        times.add(batch.get("date", ()), batch.get("time", ()))
        if size >= reported + _PROGRESS_STEP:
            progress(reported := size)
    progress(size)
    return Cells(
        {role: np.frombuffer(column, np.int32) for role, column in codes.items()},
        {role: book.texts for role, book in books.items()},
        times,
        size,
        row_number,
        table.bad_rows,
    )
