"""Reads a log of votes into compact columns, a batch of rows at a time."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ratings import limits
from ratings.errors import InvalidInput, all_quoted, quoted
from ratings.formats.cells import unescape
from ratings.formats.json_records import json_batches
from ratings.formats.tables import (
    Batch,
    Rows,
    Sheet,
    check_distinct,
    column_key,
    open_sheet,
    rows_below,
)
from ratings.formats.text import extension_of, one_line, size_of
from ratings.formats.vote_layouts import (
    EXPECTED,
    KNOWN_COLUMNS,
    TIME_COLUMNS,
    VOTER_COLUMNS,
    Layout,
    layout_of,
)
from ratings.formats.vote_names import (
    NOTHING,
    BadCell,
    Codebook,
    Codes,
    Items,
    Voters,
    plain_id,
    renumber,
)
from ratings.formats.vote_times import Times
from ratings.maths.elo import Outcome
from ratings.maths.log import Flags, Floats
from ratings.wording import counted

_PROGRESS_STEP = 20_000
_SKIP, _UNKNOWN = 3, 4
_NO_WINNER: dict[str, int] = {
    **dict.fromkeys(("tie", "draw", "tiebothbad", "bothbad"), Outcome.TIE),
    "skip": _SKIP,
}


@dataclass(frozen=True)
class VoteLog:
    """The votes that count, in the file's order. Items and voters are numbered as they appear."""

    titles: list[str]
    ids: list[str] | None
    """The log's own id of each item; "" for an item that only rows without an id name."""
    voters: list[str]
    """The rows that name no voter share the one called ""."""
    left: Codes
    right: Codes
    outcome: NDArray[np.int8]
    voter: Codes
    time: Floats
    """Unix seconds, or NaN."""
    notes: list[str]
    sides_known: bool = True
    """False for a log of winners and losers, whose winners are all put on the left."""

    def __len__(self) -> int:
        return len(self.left)


def read_votes(
    name: str, file: BinaryIO, progress: Callable[[int], None] = lambda rows: None
) -> VoteLog:
    """`progress` is told, now and then, how many rows have been read so far."""
    if not size_of(file):
        raise InvalidInput("The file is empty.")
    with open_sheet(file, _find_header) as sheet:
        reader, batches = _from_json(sheet) if _is_json(name, sheet) else _from_table(sheet)
        rows = reported = 0
        for batch in batches:
            rows += batch.size
            if rows > limits.VOTES:
                raise InvalidInput(f"The log has more than {limits.VOTES:,} rows. Split it up.")
            reader.add(batch)
            if rows >= reported + _PROGRESS_STEP:
                progress(reported := rows)
    progress(rows)
    return reader.finish(sheet.notes)


def _find_header(rows: Rows) -> int | None:
    return next((index for index, row in enumerate(rows) if layout_of(row)), None)


def _is_json(name: str, sheet: Sheet) -> bool:
    if sheet.from_workbook:
        return False
    start = "".join(sheet.text.read(100).split())
    sheet.text.seek(0)
    return extension_of(name) in ("json", "jsonl", "ndjson") or start.startswith(('{"', "[{"))


def _from_json(sheet: Sheet) -> tuple["_Reader", Iterable[Batch]]:
    batches = json_batches(sheet.text, KNOWN_COLUMNS)
    first = next(batches, None)
    if first is None:
        raise InvalidInput("The log holds no votes.")
    layout = layout_of(first.columns)
    if layout is None:
        raise InvalidInput(f"The JSON must be a list of objects, one for each vote. {EXPECTED}")
    return _Reader(layout, "record", str), chain([first], batches)


def _from_table(sheet: Sheet) -> tuple["_Reader", Iterable[Batch]]:
    header = sheet.header(_find_header)
    layout = layout_of(header.cells) if header else None
    if header is None or layout is None:
        tops = (next(filter(any, sheet.top(separator)), []) for separator in sheet.separators)
        raise InvalidInput(
            f"{EXPECTED} This file starts with {all_quoted(max(tops, key=len) or [''])}."
        )
    check_distinct(header, layout.columns)
    keys = map(column_key, header.cells)
    positions = {key: index for index, key in enumerate(keys) if key in layout.columns}
    batches = (
        Batch.of(first, positions, rows)
        for first, rows in rows_below(header, sheet.rows(header.separator))
    )
    return _Reader(layout, "row", str if sheet.from_workbook else unescape), batches


class _Reader:
    def __init__(self, layout: Layout, row_word: str, unescape: Callable[[str], str]) -> None:
        self._layout = layout
        self._row_word = row_word
        self._unescape = unescape
        self._items = Items(unescape)
        self._voters = Voters(unescape)
        self._times = Times(row_word)
        self._title_codes = Codebook(self._items.code_of_title)
        self._title_and_id_codes = Codebook(self._items.code_of)
        self._voter_codes = Codebook(self._voters.code_of)
        left, right = map(column_key, layout.sides)
        verdicts = {left: Outcome.LEFT, right: Outcome.RIGHT, **_NO_WINNER}
        self._verdict_codes = Codebook[str](lambda cell: verdicts.get(column_key(cell), _UNKNOWN))
        self._left_out = Counter[str]()
        self._sides_known = bool(layout.verdict)
        self._pairs, self._outcome = array("i"), array("b")
        self._voter, self._time = array("i"), array("d")

    def add(self, batch: Batch) -> None:
        try:
            self._add(batch)
        except BadCell as bad:
            row = f"{self._row_word.title()} {batch.first_row + bad.index:,}"
            raise InvalidInput(f"{row}: {bad.reason}") from bad

    def _add(self, batch: Batch) -> None:
        layout = self._layout
        first = self._item_codes(batch, layout.first, layout.first_id)
        second = self._item_codes(batch, layout.second, layout.second_id)
        counts = self._rows_that_count(batch, first, second)
        outcome = self._outcomes(batch, first, second, counts)
        self._leave_out(counts, outcome == _SKIP, "that the voter skipped")
        self._leave_out(counts, first == second, "comparing an item with itself")
        pairs = np.column_stack([first, second])
        if layout.left_id in batch.columns:
            self._sides_known = True
            by_id = self._items.by_id
            shown_left = [by_id.get(plain_id(cell)) for cell in batch.columns[layout.left_id]]
            loser_on_left = second == np.array(shown_left)
            pairs[loser_on_left] = pairs[loser_on_left, ::-1]
            outcome[loser_on_left] = Outcome.RIGHT
        voter = self._voter_codes.codes(_column(batch, *VOTER_COLUMNS))
        time = self._times.read(_column(batch, *TIME_COLUMNS), batch.first_row)
        kept = slice(None) if counts.all() else counts
        self._pairs.frombytes(pairs[kept].tobytes())
        self._outcome.frombytes(outcome[kept].astype(np.int8).tobytes())
        self._voter.frombytes(voter[kept].tobytes())
        self._time.frombytes(time[kept].tobytes())

    def _item_codes(self, batch: Batch, title_key: str, id_key: str) -> Codes:
        titles = _column(batch, title_key)
        if id_key in batch.columns:
            return self._title_and_id_codes.codes(zip(titles, batch.columns[id_key], strict=True))
        return self._title_codes.codes(titles)

    def _rows_that_count(self, batch: Batch, first: Codes, second: Codes) -> Flags:
        layout = self._layout
        counts: Flags = (first != NOTHING) | (second != NOTHING)
        if layout.verdict and not counts.all():
            counts |= ~_among(_column(batch, layout.verdict), "")
        if layout.valid in batch.columns:
            valid = _among(batch.columns[layout.valid], "true", "1")
            self._leave_out(counts, ~valid, "whose Valid is not TRUE")
        if layout.void in batch.columns:
            standing = _among(batch.columns[layout.void], "", "false", "0")
            self._leave_out(counts, ~standing, "marked void")
        incomplete = counts & (np.minimum(first, second) == NOTHING)
        if incomplete.any():
            reason = "A vote needs two items, and one is missing. Fill it in or delete the row."
            raise BadCell(int(incomplete.argmax()), reason)
        return counts

    def _outcomes(self, batch: Batch, first: Codes, second: Codes, counts: Flags) -> Codes:
        if not self._layout.verdict:
            return np.full(batch.size, Outcome.LEFT, np.int32)
        cells = _column(batch, self._layout.verdict)
        outcome = self._verdict_codes.codes(cells)
        by_title = counts if self._layout.verdict_is_title else counts & (outcome == _UNKNOWN)
        titles = self._items.titles
        for index in np.flatnonzero(by_title).tolist():
            winner = one_line(self._unescape(cells[index]))
            left, right = titles[first[index]], titles[second[index]]
            if (side := _side_called(winner, left, right)) is not None:
                outcome[index] = side
            elif outcome[index] == _UNKNOWN:
                sides = ", ".join(self._layout.sides)
                raise BadCell(
                    index,
                    f"The winner is {quoted(winner) if winner else 'missing'}. It must be "
                    f"{sides}, tie, or one of the titles {quoted(left)} and {quoted(right)}.",
                )
        return outcome

    def _leave_out(self, counts: Flags, unwanted: Flags, why: str) -> None:
        if number := int(np.count_nonzero(counts & unwanted)):
            self._left_out[why] += number
            counts &= ~unwanted

    def finish(self, notes: Iterable[str]) -> VoteLog:
        left_out = [
            f"Left out {counted(number, self._row_word)} {why}."
            for why, number in self._left_out.items()
        ]
        if not self._outcome:
            raise InvalidInput(" ".join(["The log holds no votes.", *left_out]))
        pairs, voter = np.frombuffer(self._pairs, np.int32), np.frombuffer(self._voter, np.int32)
        time = np.frombuffer(self._time)
        if self._times.unreadable:
            time.fill(math.nan)
        names = list(self._voters.codes)
        items = renumber(pairs, len(self._items.titles))
        ids = [self._items.ids[code] for code in items]
        return VoteLog(
            titles=[self._items.titles[code] for code in items],
            ids=ids if any(ids) else None,
            voters=[names[code] for code in renumber(voter, len(names))],
            left=pairs[0::2],
            right=pairs[1::2],
            outcome=np.frombuffer(self._outcome, np.int8),
            voter=voter,
            time=time,
            notes=[*notes, *left_out, *self._items.notes(), *self._times.notes()],
            sides_known=self._sides_known,
        )


def _column(batch: Batch, *keys: str) -> Sequence[str]:
    """The first of these columns that the batch has, or else empty cells."""
    return next((batch.columns[key] for key in keys if key in batch.columns), [""] * batch.size)


def _among(cells: Sequence[str], *words: str) -> Flags:
    return np.array([cell.strip().lower() in words for cell in cells])


def _side_called(winner: str, left: str, right: str) -> Outcome | None:
    if winner not in (left, right):
        winner, left, right = winner.casefold(), left.casefold(), right.casefold()
    if winner == left:
        return Outcome.LEFT
    return Outcome.RIGHT if winner == right else None
