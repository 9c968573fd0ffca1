"""Turns a backup of this or any earlier release into a site, whole or not at all."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile

from django.apps.registry import Apps, apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import SuspiciousOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from ratings.backup import saving, tables
from ratings.backup.saving import Manifest
from ratings.backup.tables import Table
from ratings.errors import InvalidInput
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.limits import MEGABYTE
from ratings.models import Contest, schema
from ratings.models.database import batches
from ratings.storage.disk import replacing

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError),
    *(SuspiciousOperation, DataError, IntegrityError),
)
_SPOOL_BYTES = 2 * MEGABYTE
_NEWER = "That backup was made by a newer Facemash. Upgrade to restore it."


def holds_a_site() -> bool:
    """Tables alone are no site: any command makes them."""
    tables = connection.introspection.table_names()
    return any(
        model._meta.db_table in tables and model._base_manager.exists() for model in (User, Contest)
    )


def restore(path: Path, progress: Progress = no_progress) -> Manifest:
    _refuse_to_overwrite()
    try:
        with ZipFile(path) as archive:
            manifest = _read_manifest(archive)
            _take_key(archive.read(saving.SECRET_KEY).decode())
            with _files_stored(archive, manifest.files, progress), schema.schema_transaction():
                _refuse_to_overwrite()
                _load_tables(archive, manifest, progress)
                schema.migrate()
    except InvalidInput:
        raise
    except _DAMAGE as error:
        raise InvalidInput(
            f"{path} is damaged, or is not a Facemash backup ({error}). Nothing was restored."
        ) from error
    return manifest


def _refuse_to_overwrite() -> None:
    if holds_a_site():
        where = settings.DATA_DIR if connection.vendor == "sqlite" else "The database"
        raise InvalidInput(
            f"{where} holds a site already, and nothing is ever overwritten. Point "
            "FACEMASH_DATA_DIR at an empty folder, and any DATABASE_URL at an empty database."
        )


def _read_manifest(archive: ZipFile) -> Manifest:
    written = json.loads(archive.read(saving.MANIFEST))
    if written["format"] > saving.FORMAT:
        raise InvalidInput(_NEWER)
    manifest = Manifest(**written | {"tables": [Table(**table) for table in written["tables"]]})
    if set(manifest.migrations) - _our_migrations():
        raise InvalidInput(_NEWER)
    return manifest


def _our_migrations() -> set[str]:
    return {".".join(key) for key in schema.shipped_migrations()}


def _take_key(key: str) -> None:
    """The key that it replaces was made a moment ago, unless another site lives in the folder."""
    if key == settings.SECRET_KEY:
        return
    if os.environ.get("FACEMASH_SECRET_KEY"):
        raise InvalidInput(
            "FACEMASH_SECRET_KEY is not the backup's key. Unset it, and the backup's is used."
        )
    has_files = any(path.is_file() for path in settings.FILES_DIR.rglob("*"))
    if has_files or (connection.vendor != "sqlite" and settings.SQLITE_FILE.exists()):
        raise InvalidInput(
            f"{settings.DATA_DIR} holds another site's files and key. "
            "Point FACEMASH_DATA_DIR at an empty folder."
        )
    with replacing(settings.SECRET_KEY_FILE) as file:
        file.write(key.encode())


@contextmanager
def _files_stored(archive: ZipFile, paths: list[str], progress: Progress) -> Iterator[None]:
    """Files that are there already, as when only the database moves, are left alone."""
    added: list[str] = []

    def unpacked(path: str) -> IO[bytes]:
        """Not in the pool: some releases of Python misread a zip that threads share."""
        file = SpooledTemporaryFile(_SPOOL_BYTES)  # noqa: SIM115
        with archive.open(saving.file_member(path)) as member:
            shutil.copyfileobj(member, file)
        return file

    def store(path: str, file: IO[bytes]) -> None:
        with file:
            with suppress(FileNotFoundError):
                if default_storage.size(path) == file.tell():
                    return
            added.append(path)
            default_storage.save(path, File(file))

    try:
        with ThreadPoolExecutor(saving.FILES_AT_ONCE) as pool:
            done = 0
            for batch in batches(paths, 4 * saving.FILES_AT_ONCE):
                done += len(list(pool.map(store, batch, map(unpacked, batch))))
                progress(Activity.RESTORING_PICTURES, done, len(paths))
        yield
    except BaseException:
        with suppress(OSError):
            for path in added:
                default_storage.delete(path)
        raise


def _load_tables(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    old_apps = _schema_as_it_was(manifest.migrations)
    done, total = 0, sum(table.rows for table in manifest.tables)

    def loaded(rows: int) -> None:
        progress(Activity.RESTORING_ROWS, done + rows, total)

    for table in manifest.tables:
        with archive.open(saving.table_member(table.model)) as file:
            tables.load(old_apps.get_model(table.model), table, file, loaded)
        done += table.rows
    connection.check_constraints()


def _schema_as_it_was(migrations: list[str]) -> Apps:
    """Replace any empty tables with those of the backup's release. Returns their models."""
    ours = {
        *connection.introspection.django_table_names(),
        MigrationRecorder.Migration._meta.db_table,
    }
    with connection.schema_editor() as editor:
        for name in ours.intersection(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    if set(migrations) == _our_migrations():
        schema.create_tables()
        return apps
    executor = MigrationExecutor(connection)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if str(step[0]) in migrations]
    return executor.migrate([], plan).apps
