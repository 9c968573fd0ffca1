"""Brings the database up to this release's schema, whole or not at all."""

import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management import CommandError, call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

_MIGRATION_LOCK = 0x_FACE_0001


@contextmanager
def schema_transaction() -> Iterator[None]:
    """One transaction, which may change the schema. Others that start meanwhile wait for it."""
    # SQLite changes a schema only with its foreign keys off, and turns them off only out here.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = 0")
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        yield


def shipped_migrations() -> set[tuple[str, str]]:
    """Listing their names is many times quicker than letting Django load them."""
    return {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }


def migrate() -> None:
    recorder = MigrationRecorder(connection)
    shipped, applied = shipped_migrations(), set(recorder.applied_migrations())
    if any(label == "ratings" for label, _ in applied - shipped):
        raise CommandError("This data was written by a newer Facemash. Upgrade to open it.")
    if shipped - applied:
        with schema_transaction():
            if recorder.applied_migrations():
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            else:
                create_tables()
                emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def create_tables() -> None:
    """In an empty database, straight from the models. Replaying the migrations takes seconds."""
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(
        recorder.Migration(app=app, name=name) for app, name in sorted(shipped_migrations())
    )
