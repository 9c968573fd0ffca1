"""Where a contest's files and waiting uploads lie in storage, and when they are erased."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.core.files import base
from django.core.files.storage import default_storage
from django.db import Error, transaction
from django.db.models import QuerySet
from django.forms import model_to_dict
from django.utils import timezone

from ratings.limits import SIZES
from ratings.models import Contest, File
from ratings.models.database import batches, locked

UNUSED_SECONDS = 3600

_UPLOADS = "uploads"
_UPLOAD_LIFE = timedelta(days=1)
_PICTURE_EXTENSIONS = ("jpg", "webp")
_BEING_ERASED = 0
"""For `File.unused_since`."""


def _picture_folder(contest_id: int) -> str:
    return f"pictures/{contest_id}"


def picture_path(contest_id: int, file_name: str, size: int) -> str:
    return f"{_picture_folder(contest_id)}/{size}-{file_name}"


def paths_of(file: File) -> list[str]:
    """Where all that is stored of it lies or, if it has not been decoded, may lie."""
    extensions = [file.extension] if file.extension else _PICTURE_EXTENSIONS
    names = [f"{file.name}.{extension}" for extension in extensions]
    pictures = [picture_path(file.contest_id, name, size) for name in names for size in SIZES]
    return [*pictures, *part_paths(file)]


def part_paths(file: File) -> list[str]:
    """The one that plays, or each page."""
    start = f"{_picture_folder(file.contest_id)}/{file.name}"
    pages = [f"{start}-{page}.jpg" for page in range(1, (file.pages or 0) + 1)]
    return [f"{start}.{file.container}"] if file.container else pages


def reserve(contest: Contest) -> File:
    """The row comes before the bytes, so that not even a kill leaves bytes that nobody knows."""
    with locked(contest):
        return contest.files.create(name=secrets.token_hex(12), unused_since=time.time())


@contextmanager
def reserving(contest: Contest) -> Iterator[Callable[[], File]]:
    """As `reserve`, for many files. Those that are still unused at the end are erased."""
    names: list[str] = []

    def reserve_one() -> File:
        names.append((file := reserve(contest)).name)
        return file

    try:
        yield reserve_one
    finally:
        for batch in batches(names, 500):
            try_to_erase(File.objects.filter(name__in=batch))


def store_picture(file: File, renditions: dict[int, bytes]) -> None:
    for size, data in renditions.items():
        path = picture_path(file.contest_id, f"{file.name}.{file.extension}", size)
        default_storage.save(path, base.ContentFile(data))


def store_parts(file: File, parts: list[Path]) -> None:
    """Their row first says that they exist, for the same reason that it is reserved."""
    with transaction.atomic():
        File.objects.filter(name=file.name).update(pages=file.pages, container=file.container)
    for path, part in zip(part_paths(file), parts, strict=True):
        with part.open("rb") as content:
            default_storage.save(path, base.File(content))


def is_stored(file: File) -> bool:
    return all(map(default_storage.exists, paths_of(file)))


def keep(file: File) -> bool:
    """Save a reserved file for good, in the transaction that uses it. False if it is too late."""
    reserved = File.objects.filter(name=file.name, unused_since__gt=_BEING_ERASED)
    return bool(reserved.update(**model_to_dict(file) | {"unused_since": None}))


def give_up(files: QuerySet[File]) -> None:
    """Mark files for erasing, in the transaction that stops using them."""
    files.update(unused_since=_BEING_ERASED)


def try_to_erase(files: QuerySet[File]) -> None:
    """Erase those that are unused. If that fails, the worker does it later."""
    with suppress(Error, OSError):
        _erase_unused(files)


def _erase_unused(files: QuerySet[File]) -> None:
    for file in list(files.filter(unused_since__isnull=False)):
        row = File.objects.filter(name=file.name, unused_since__isnull=False)
        # Marked first, so that no item takes it while its bytes go.
        with transaction.atomic():
            is_still_unused = row.update(unused_since=_BEING_ERASED)
        if is_still_unused:
            erase_stored(file)
            with transaction.atomic():
                row.delete()


def erase_stored(file: File) -> None:
    for path in paths_of(file):
        default_storage.delete(path)


def files_of(contest: Contest) -> Iterator[str]:
    yield from _listed(_picture_folder(contest.pk))
    yield from (path for path in _listed(_UPLOADS) if path.startswith(f"{_UPLOADS}/{contest.pk}-"))


def hold_upload(contest: Contest, file: IO[bytes]) -> str:
    """Keep a file for a job, which may run on another host."""
    return default_storage.save(f"{_UPLOADS}/{contest.pk}-{secrets.token_hex(12)}", base.File(file))


def drop_expired() -> None:
    _erase_unused(File.objects.filter(unused_since__lt=time.time() - UNUSED_SECONDS))
    for path in _listed(_UPLOADS):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(path) < timezone.now() - _UPLOAD_LIFE:
                default_storage.delete(path)


def _listed(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []
