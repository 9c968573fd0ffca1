"""JSON and JSON Lines, streamed as a table with one row for each object."""

from collections.abc import Container, Iterator
from itertools import islice
from typing import Any, TextIO

import ijson

from ratings import limits
from ratings.errors import InvalidInput, quoted
from ratings.formats.tables import Batch, column_key

_BLOCK = 64_000
_BATCH = 500
_SHAPE = 'The JSON must be a list of objects, or one object a line: {"left": …, "right": …}.'


def json_batches(text: TextIO, wanted: Container[str]) -> Iterator[Batch]:
    """Only the `wanted` column keys are kept, so a log's other content costs no memory."""
    records = _records(text, wanted)
    first = 1
    while run := list(islice(records, _BATCH)):
        keys = set[str]().union(*run)
        yield Batch(first, len(run), {key: [row.get(key, "") for row in run] for key in keys})
        first += len(run)


def _records(text: TextIO, wanted: Container[str]) -> Iterator[dict[str, str]]:
    record: dict[str, str] = {}
    key: str | None = None
    in_list = False
    depth = 0  # 0 between records, 1 among a record's own fields.
    number = 1
    try:
        for events in _events(text):
            for event, value in events:
                if event == "map_key":
                    key = column_key(value) if depth == 1 else None
                elif event == "start_map" or (event == "start_array" and depth):
                    if depth == 1 and key in wanted:
                        raise InvalidInput(f"Record {number:,}: “{key}” is not one value. {_SHAPE}")
                    depth += 1
                    if depth + in_list > limits.JSON_NESTING:
                        raise InvalidInput(
                            f"The JSON is nested more than {limits.JSON_NESTING} deep."
                        )
                elif not depth:
                    if event != ("end_array" if in_list else "start_array"):
                        raise InvalidInput(f"Record {number:,} is not an object. {_SHAPE}")
                    in_list = not in_list
                elif event in ("end_map", "end_array"):
                    depth, key = depth - 1, None
                    if not depth:
                        yield record
                        record, number = {}, number + 1
                elif key is not None and key in wanted:
                    record[key] = value if event == "string" else _as_text(value)
    except ijson.JSONError as error:
        cause = quoted(str(error).partition("\n")[0])
        raise InvalidInput(
            f"Record {number:,} is not valid JSON, or is cut short: {cause}."
        ) from error


def _events(text: TextIO) -> Iterator[list[tuple[str, Any]]]:
    events = ijson.sendable_list()
    # Without `use_float`, an integer of over 4,300 digits crashes ijson's C parser.
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    unfinished = 0
    while block := text.read(_BLOCK):
        try:
            parser.send(block.encode())
        finally:
            # Even before an error, so that the error is put down to the right record.
            yield events
        unfinished = 0 if events else unfinished + len(block)
        if unfinished > limits.ROW_LENGTH:
            raise InvalidInput(f"A JSON value is longer than {limits.ROW_LENGTH:,} characters.")
        events.clear()
    parser.close()
    yield events


def _as_text(value: object) -> str:
    return "" if value is None else str(value).removesuffix(".0")
