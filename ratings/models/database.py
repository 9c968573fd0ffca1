"""Transactions and bulk writes that behave alike on SQLite and PostgreSQL."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.db.models.expressions import RawSQL

from ratings.errors import N_, Refusal
from ratings.models.contests import Contest
from ratings.models.votes import ContestCounters

T = TypeVar("T")

_SQLITE_VARIABLES = 999


def batches(things: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


class ContestDeleted(Refusal):
    def __init__(self) -> None:
        super().__init__(N_("The contest was deleted meanwhile."))


@contextmanager
def locked(contest: Contest) -> Iterator[ContestCounters]:
    """A transaction with the contest to itself. Changes to the counters are saved at the end.

    Once a contest is deleted, only its erasure gets in, so nothing can be added behind that.
    """
    with transaction.atomic():
        counters = ContestCounters.objects.select_for_update().filter(contest=contest).first()
        # Asked apart, since on PostgreSQL a join would be as old as the wait for the lock.
        if not (counters and (contest.deleted or Contest.objects.filter(pk=contest.pk).exists())):
            raise ContestDeleted
        before = vars(counters).copy()
        yield counters
        counters.save(
            update_fields=[name for name in before if vars(counters)[name] != before[name]]
        )
    contest.counters = counters


@contextmanager
def consistent_read() -> Iterator[None]:
    """Reads inside see one moment. Unlike `atomic()`, this takes no write lock on SQLite."""
    if connection.in_atomic_block or getattr(connection, "in_snapshot", False):
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "BEGIN DEFERRED"
            if connection.vendor == "sqlite"
            # A reader locks nobody out, so it may think for as long as it likes.
            else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "
            "SET LOCAL idle_in_transaction_session_timeout = 0"
        )
        connection.in_snapshot = True  # type: ignore[attr-defined]
        try:
            yield
        finally:
            connection.in_snapshot = False  # type: ignore[attr-defined]
            cursor.execute("ROLLBACK")


def id_list(ids: Iterable[int]) -> RawSQL:
    """For an `__in` look-up. It is one variable, and a statement may have only so many."""
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])
    return RawSQL("SELECT unnest(%s::bigint[])", [list(ids)])


def rows_of(query: models.QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """The rows of a `values_list` query, without the ORM's work on each."""
    with connection.cursor() as cursor:
        cursor.execute(*query.query.sql_with_params())
        rows: list[tuple[Any, ...]] = cursor.fetchall()
    return rows


def insert_columns(
    model: type[models.Model], columns: Mapping[str, Iterable[Any]], **constants: Any
) -> None:
    """As `insert_rows`, from each field's values."""
    insert_rows(model, list(columns), zip(*columns.values(), strict=True), constants)


def insert_rows(
    model: type[models.Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    constants: Mapping[str, Any],
) -> None:
    """Insert plain values, many times faster than `bulk_create`.

    Fields that are in neither `names` nor `constants` get their defaults.
    """
    columns = {field.name: field.column for field in model._meta.concrete_fields}
    shared = {
        field.name: field.get_default()
        for field in model._meta.concrete_fields
        if field.name not in names
        and not (field.primary_key or field.null or field.has_db_default())
    } | dict(constants)
    quote = connection.ops.quote_name
    quoted = ", ".join(quote(str(columns[name])) for name in [*names, *shared])
    target = f"{model._meta.db_table} ({quoted})"
    tail = tuple(shared.values())
    whole_rows = ((*row, *tail) for row in rows) if tail else rows
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "sqlite":
            # Many rows to a statement take half the time of `executemany`.
            width = len(names) + len(shared)
            marks = f"({','.join('?' * width)})"
            for batch in batches(whole_rows, _SQLITE_VARIABLES // width):
                statement = f"INSERT INTO {target} VALUES {','.join([marks] * len(batch))}"
                connection.connection.execute(statement, list(chain.from_iterable(batch)))
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in whole_rows:
                    copy.write_row(row)
