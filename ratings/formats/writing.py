"""Tables as CSV or JSON, a piece at a time."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from ratings.formats import cells

Chunks = Iterable[list[tuple[Any, ...]]]


def text_for(file_format: str) -> Callable[[str], str]:
    return cells.escape if file_format == "csv" else str


def written(columns: Sequence[str], chunks: Chunks, file_format: str) -> Iterator[str]:
    return _as_csv(columns, chunks) if file_format == "csv" else _as_json(columns, chunks)


def _as_csv(columns: Sequence[str], chunks: Chunks) -> Iterator[str]:
    for rows in chain([[tuple(map(cells.escape, columns))]], chunks):
        piece = io.StringIO()
        csv.writer(piece).writerows(rows)
        yield piece.getvalue()


def _as_json(columns: Sequence[str], chunks: Chunks) -> Iterator[str]:
    yield "["
    separator = ""
    for rows in filter(None, chunks):
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        yield separator + json.dumps(records, ensure_ascii=False, allow_nan=False)[1:-1]
        separator = ",\n"
    yield "]\n"
