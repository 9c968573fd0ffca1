"""A whole site as one zip, in a form that belongs to no one database or storage.

manifest.json         what the rest holds, and the migrations that give its schema
secret_key
tables/MODEL.jsonl    see `backup_tables`
files/PATH            pictures, and uploads that a job is waiting to read
"""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from django.apps import apps
from django.conf import settings
from django.core.files import base
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from ratings.backup import tables
from ratings.backup.tables import Table
from ratings.errors import InvalidInput, all_quoted
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.models import CachedResult, File, Item, Job
from ratings.models.database import batches, consistent_read
from ratings.models.jobs import UNFINISHED
from ratings.storage import files
from ratings.storage.disk import replacing
from ratings.wording import counted

FORMAT = 1
MANIFEST = "manifest.json"
SECRET_KEY = "secret_key"

FILES_AT_ONCE = 8
"""A bucket answers each request slowly, but many together."""


@dataclass(frozen=True)
class Manifest:
    format: int
    made: str
    migrations: list[str]
    tables: list[Table]
    files: list[str]
    missing_files: list[str]
    """Named by the database, but not in storage."""

    def summary(self) -> str:
        rows = {table.model: table.rows for table in self.tables}
        parts = [counted(rows[f"ratings.{name}"], name) for name in ("contest", "item", "vote")]
        return f"{', '.join(parts)} and {counted(len(self.files), 'file')}"


def table_member(model: str) -> str:
    return f"tables/{model}.jsonl"


def file_member(path: str) -> str:
    return f"files/{path}"


def back_up(
    path: Path, progress: Progress = no_progress, *, allow_missing: bool = False
) -> Manifest:
    """Save the site as it is at one moment. People may vote meanwhile."""
    if not path.parent.is_dir():
        raise InvalidInput(f"There is no folder {path.parent}.")
    if path.exists() and not _is_backup(path):
        raise InvalidInput(f"{path} exists, and is not an earlier backup. Choose another name.")
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        # Pictures go first. That keeps the snapshot short, and has a picture safe already if its
        # item is deleted a moment after the snapshot.
        copied = _copy_files(archive, _files_in_use(), progress)
        with consistent_read():
            made = timezone.now().isoformat(timespec="seconds")
            applied = MigrationRecorder(connection).applied_migrations()
            paths = _files_in_use()
            saved = [
                _copy_table(archive, model, progress)
                for model in apps.get_models(include_auto_created=True)
                if model is not CachedResult
            ]
        copied |= _copy_files(archive, paths - copied, progress)
        # An earlier backup may hold the only copy.
        if not allow_missing or path.exists():
            _refuse_lost_pictures(paths - copied)
        migrations = sorted(".".join(key) for key in applied)
        manifest = Manifest(
            FORMAT, made, migrations, saved, sorted(paths & copied), sorted(paths - copied)
        )
        archive.writestr(SECRET_KEY, settings.SECRET_KEY)
        archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=1))
    return manifest


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return {MANIFEST, SECRET_KEY} <= set(archive.namelist())
    except (BadZipFile, IsADirectoryError):
        return False


def _files_in_use() -> set[str]:
    waiting = Job.objects.filter(UNFINISHED)
    return {*_pictures(), *(job.arguments["path"] for job in waiting if "path" in job.arguments)}


def _pictures() -> dict[str, str]:
    """Their names, by path. A deleted contest's are left out: they are being erased."""
    used = File.objects.filter(unused_since=None, contest__deleted=False)
    return {path: file.name for file in used for path in files.paths_of(file)}


def _refuse_lost_pictures(missing: set[str]) -> None:
    """A picture is not lost if its item has been deleted since the snapshot."""
    if missing and (lost := {name for path, name in _pictures().items() if path in missing}):
        titles = Item.objects.filter(file__in=sorted(lost)[:500]).values_list("title", flat=True)
        raise InvalidInput(
            f"Nothing was saved: storage lacks {counted(len(lost), 'picture')}, of "
            f"{all_quoted(sorted(titles))}, such as {min(missing)}. Put the files back, import the "
            "pictures again, or delete their items. To save the rest, choose a new name and add "
            "--allow-missing."
        )


def _copy_table(archive: ZipFile, model: tables.Model, progress: Progress) -> Table:
    def written(rows: int) -> None:
        if model._meta.model_name == "vote":
            progress(Activity.SAVING_VOTES, rows, None)

    with archive.open(table_member(model._meta.label_lower), "w", force_zip64=True) as member:
        return tables.write(model, member, written)


def _copy_files(archive: ZipFile, paths: set[str], progress: Progress) -> set[str]:
    """Returns those that were there to copy."""
    copied = set()
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        for batch in batches(sorted(paths), FILES_AT_ONCE):
            for path, file in zip(batch, pool.map(_opened, batch), strict=True):
                if file is not None:
                    # A bare `ZipInfo` is not compressed, which pictures are already.
                    entry = ZipInfo(file_member(path))
                    with file, archive.open(entry, "w", force_zip64=True) as member:
                        shutil.copyfileobj(file, member)
                    copied.add(path)
            progress(Activity.SAVING_PICTURES, len(copied), len(paths))
    return copied


def _opened(path: str) -> "base.File[Any] | None":
    try:
        return default_storage.open(path)
    except FileNotFoundError:
        return None
