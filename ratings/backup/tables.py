"""A table as lines of JSON that read the same into SQLite and PostgreSQL."""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any

from django.db import connection, models

from ratings.models.database import insert_rows

Model = type[models.Model]
Conversions = Mapping[str, Callable[[Any], Any]]
"""By kind of field. Other kinds are the same in JSON as in both databases."""

_ROWS_A_LINE = 5000
_BINARY_ROWS_A_LINE = 100

_TO_JSON: Conversions = {
    "BinaryField": lambda data: b64encode(data).decode(),
    # SQLite's times come without their zone.
    "DateTimeField": lambda when: when.replace(tzinfo=when.tzinfo or UTC).isoformat(),
    # Both hand it over as text, but PostgreSQL reorders the keys.
    "JSONField": lambda text: json.dumps(json.loads(text), sort_keys=True),
}
_FROM_JSON: Conversions = {
    "BinaryField": b64decode,
    "DateTimeField": lambda text: connection.ops.adapt_datetimefield_value(
        datetime.fromisoformat(text)
    ),
}


@dataclass(frozen=True)
class Table:
    model: str
    fields: list[str]
    rows: int
    last_id: int
    """The highest id ever given out. Counters and jobs remember ids whose rows have gone."""


def write(model: Model, file: IO[bytes], written: Callable[[int], None]) -> Table:
    """Each line is a list of rows, and each row a list of values."""
    fields = model._meta.concrete_fields
    names = [field.name for field in fields]
    has_blobs = any(isinstance(field, models.BinaryField) for field in fields)
    query = model._base_manager.order_by("pk").values_list(*names).query
    count = 0
    with connection.chunked_cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(*query.sql_with_params())
        while rows := cursor.fetchmany(_BINARY_ROWS_A_LINE if has_blobs else _ROWS_A_LINE):
            line = json.dumps(_converted(model, names, rows, _TO_JSON), separators=(",", ":"))
            file.write(f"{line}\n".encode())
            count += len(rows)
            written(count)
    return Table(model._meta.label_lower, names, count, _last_id(model))


def load(model: Model, table: Table, file: IO[bytes], loaded: Callable[[int], None]) -> None:
    """Fill an empty table."""

    def rows() -> Iterator[Any]:
        count = 0
        for line in file:
            batch = json.loads(line)
            yield from _converted(model, table.fields, batch, _FROM_JSON)
            count += len(batch)
            loaded(count)
        if count != table.rows:
            raise ValueError(f"{table.model} has {count:,} of its {table.rows:,} rows")

    insert_rows(model, table.fields, rows(), {})
    if table.last_id:
        _set_last_id(model, table.last_id)


def _converted(model: Model, names: list[str], rows: list[Any], how: Conversions) -> list[Any]:
    kinds = {field.name: field.get_internal_type() for field in model._meta.concrete_fields}
    special = [(at, how[kinds[name]]) for at, name in enumerate(names) if kinds[name] in how]
    if special:
        rows = [list(row) for row in rows]
    for at, convert in special:
        for row in rows:
            row[at] = None if row[at] is None else convert(row[at])
    return rows


def _last_id(model: Model) -> int:
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None:
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(sql, [table, key.column])
        return int(cursor.fetchone()[0] or 0)


def _set_last_id(model: Model, last_id: int) -> None:
    table, key = model._meta.db_table, model._meta.pk
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last_id])
        else:
            sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(sql, [table, key.column, last_id])
