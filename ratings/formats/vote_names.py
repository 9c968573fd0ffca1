"""Numbers the items and voters that a log names. Each distinct spelling is examined only once."""

import re
import struct
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ratings import limits
from ratings.errors import InvalidInput, check_length, quoted
from ratings.formats.text import one_line, tidy
from ratings.wording import counted

Codes = NDArray[np.int32]
Cell = TypeVar("Cell")

NOTHING = -1
"""The code of an empty cell."""

_WHOLE_NUMBER = re.compile(r"([0-9]+)\.0")
_MOST_REMEMBERED = 500_000


class BadCell(Exception):
    """A cell that cannot be used, and its place in the column. The caller knows the row."""

    def __init__(self, index: int, reason: str) -> None:
        self.index = index
        self.reason = reason


class Codebook(dict[Cell, int]):
    """Remembers what `code_of` said about each cell, so a column is coded by look-ups alone."""

    def __init__(self, code_of: Callable[[Cell], int]) -> None:
        self._code_of = code_of

    def __missing__(self, cell: Cell) -> int:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        code = self[cell] = self._code_of(cell)
        return code

    def codes(self, cells: Iterable[Cell]) -> Codes:
        codes: list[int] = []
        try:
            codes.extend(map(self.__getitem__, cells))
        except InvalidInput as error:
            raise BadCell(len(codes), str(error)) from error
        # Much quicker than NumPy's own conversion of a list.
        return np.frombuffer(bytearray(struct.pack(f"{len(codes)}i", *codes)), np.int32)


def plain_id(cell: str) -> str:
    """pandas writes the id 12 as 12.0 in any column that has a gap."""
    text = one_line(cell)
    return match[1] if (match := _WHOLE_NUMBER.fullmatch(text)) else text


class Items:
    """An item is known by its id where the log gives one, and otherwise by its title."""

    def __init__(self, unescape: Callable[[str], str]) -> None:
        self.titles: list[str] = []
        self.ids: list[str] = []
        self.by_id: dict[str, int] = {}
        self._by_title: dict[str, int] = {}
        self._shared_titles: set[str] = set()
        self._named_without_id: set[str] = set()
        self._retitled: dict[int, str] = {}
        self._untitled = 0
        self._unescape = unescape

    def code_of_title(self, cell: str) -> int:
        title = one_line(self._unescape(cell))
        if not title:
            return NOTHING
        self._named_without_id.add(title)
        self._check_unambiguous(title)
        return self._by_title[title] if title in self._by_title else self._add(title, "")

    def code_of(self, cells: tuple[str, str]) -> int:
        """The code for a title and an id."""
        own_id = check_length(plain_id(cells[1]), limits.NAME_LENGTH, "id")
        if not own_id:
            return self.code_of_title(cells[0])
        title = tidy(self._unescape(cells[0]))
        code = self.by_id.get(own_id)
        if code is None:
            code = self._by_title.get(one_line(title))
            if code is None or self.ids[code]:
                code = self._add(title or own_id, own_id)
                self._untitled += not title
            self.by_id[own_id], self.ids[code] = code, own_id
        elif title and one_line(title) != one_line(self.titles[code]):
            self._retitled.setdefault(code, quoted(title))
        return code

    def _add(self, title: str, own_id: str) -> int:
        code = len(self.titles)
        if code >= limits.ITEMS:
            raise InvalidInput(
                f"The log names more than {limits.ITEMS:,} items, which is the limit."
            )
        self.titles.append(check_length(title, limits.TITLE_LENGTH, "title"))
        self.ids.append(own_id)
        if self._by_title.setdefault(one_line(title), code) != code:
            self._shared_titles.add(one_line(title))
            self._check_unambiguous(one_line(title))
        return code

    def _check_unambiguous(self, title: str) -> None:
        if title in self._shared_titles and title in self._named_without_id:
            raise InvalidInput(
                f"Several items are called {quoted(title)}. Give their ids in every row."
            )

    def notes(self) -> list[str]:
        notes = []
        if self._untitled:
            notes.append(f"Used the id as the title of {counted(self._untitled, 'untitled item')}.")
        if self._retitled:
            code, other = next(iter(self._retitled.items()))
            notes.append(
                f"Found {counted(len(self._retitled), 'id')} with more than one title, such as "
                f"{quoted(self.titles[code])} and {other}. Each is one item, under one title."
            )
        # Case is all that tells some ids and model names apart, and a merge cannot be undone.
        spellings: dict[str, str] = {}
        for title, own_id in zip(self.titles, self.ids, strict=True):
            if not own_id and (first := spellings.setdefault(title.casefold(), title)) != title:
                notes.append(
                    f"Kept titles that differ only in capitals, such as {quoted(first)} and "
                    f"{quoted(title)}, as separate items. Spell them alike if they are one."
                )
                break
        return notes


class Voters:
    def __init__(self, unescape: Callable[[str], str]) -> None:
        self.codes: dict[str, int] = {}
        self._unescape = unescape

    def code_of(self, cell: str) -> int:
        name = check_length(one_line(self._unescape(cell)), limits.NAME_LENGTH, "voter")
        code = self.codes.setdefault(name, len(self.codes))
        if code >= limits.VOTERS:
            raise InvalidInput(
                f"The log names more than {limits.VOTERS:,} voters, which is the limit."
            )
        return code


def renumber(codes: Codes, count: int) -> list[int]:
    """Renumbers `codes` in place by first appearance. Returns the old code of each new one."""
    first_seen = np.full(count, len(codes), np.int32)
    np.minimum.at(first_seen, codes, np.arange(len(codes), dtype=np.int32))
    order = np.argsort(first_seen)[: np.count_nonzero(first_seen < len(codes))]
    new_codes = np.empty(count, np.int32)
    new_codes[order] = np.arange(len(order))
    codes[:] = new_codes[codes]
    old_codes: list[int] = order.tolist()
    return old_codes
