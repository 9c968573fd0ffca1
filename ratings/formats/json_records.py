"""JSON and JSON Lines, streamed as a table with one row for each object."""

import json
import math
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, TextIO

from ratings import limits
from ratings.errors import InvalidInput, quoted
from ratings.formats.separated import Runs

_BLOCK = 64_000
_RUN_ROWS, _RUN_CELLS = 500, 100_000
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\[\]]+|```\w*)*")
"""Also the fence around JSON that is copied from a chat."""
_SHAPE = 'The JSON must be a list of objects, or one object a line: {"title": …}.'

# Python's own parser takes the NaN and the lone surrogates that real logs hold.
_decode = json.JSONDecoder(strict=False).raw_decode


def json_columns(text: TextIO) -> dict[str, int]:
    """The position of every key. One that is spelled with other capitals later keeps its place."""
    positions: dict[str, int] = {}
    spellings: dict[str, str] = {}
    count = width = 0
    record: dict[str, Any] = {}
    for record in _records(text):
        count += 1
        if record.keys() <= positions.keys():
            continue
        for key in record:
            if key not in positions:
                first = spellings.setdefault(key.casefold(), key)
                positions[key] = width if first in record else positions[first]
                width += first in record
        if width > limits.COLUMNS:
            break
    lists = [key for key, v in record.items() if v and type(v) is list and type(v[0]) is dict]
    if count == len(lists) == 1:
        raise InvalidInput(f"{_SHAPE} Save the list that is under {quoted(lists[0])} by itself.")
    return positions


def json_rows(text: TextIO, positions: dict[str, int], wanted: Collection[int]) -> Runs:
    """Only the `wanted` columns are filled in, so a log's other content costs no memory."""
    width = max(wanted, default=0) + 1
    places = {key: at for key, at in positions.items() if at in wanted}

    def row_of(record: dict[str, Any]) -> list[str]:
        row = [""] * width
        for key, value in record.items():
            if key in places:
                row[places[key]] = value if type(value) is str else _as_text(value)
        return row

    rows, first = map(row_of, _records(text)), 1
    while run := list(islice(rows, min(_RUN_ROWS, _RUN_CELLS // width))):
        yield first, run
        first += len(run)


def _records(text: TextIO) -> Iterator[dict[str, Any]]:
    text.seek(0)
    buffer, at, open_lists, number = "", 0, 0, 1
    while True:
        gap = _BETWEEN_RECORDS.match(buffer, at)
        assert gap
        at, open_lists = gap.end(), open_lists + gap[0].count("[") - gap[0].count("]")
        try:
            value, at = _decode(buffer, at)
        except RecursionError as error:
            raise InvalidInput(f"Record {number:,} is nested too deeply.") from error
        except ValueError as error:
            # Most likely, the record goes on in the next block.
            rest = buffer[at:]
            more = "" if len(rest) > limits.ROW_LENGTH else text.read(max(_BLOCK, len(rest)))
            if not (more or rest or open_lists):
                return
            if not more:
                cause = quoted(getattr(error, "msg", "A number is too long"))
                raise InvalidInput(
                    f"Record {number:,} is not valid JSON, is cut short, or is longer than "
                    f"{limits.ROW_LENGTH:,} characters: {cause}."
                ) from error
            buffer, at = rest + more, 0
            continue
        if isinstance(value, str) and open_lists == 1:
            value = {"title": value}
        if not isinstance(value, dict) or open_lists > 1:
            raise InvalidInput(f"Record {number:,} is not an object. {_SHAPE}")
        yield value
        number += 1


def _as_text(value: object) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)
