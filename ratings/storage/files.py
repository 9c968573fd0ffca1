"""Where a contest's pictures and waiting uploads lie in storage."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import IO, TYPE_CHECKING

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, transaction
from django.db.models import QuerySet
from django.utils import timezone

from ratings.limits import SIZES
from ratings.models import Contest, PendingPicture
from ratings.models.database import batches, locked

if TYPE_CHECKING:
    from ratings.media.pictures import Picture

_UPLOADS = "uploads"
_UPLOAD_LIFE = timedelta(days=1)
PENDING_SECONDS = 3600
_DROPPED = 0


def _picture_folder(contest_id: int) -> str:
    return f"pictures/{contest_id}"


def picture_path(contest_id: int, picture: str, size: int) -> str:
    return f"{_picture_folder(contest_id)}/{size}-{picture}"


def reserve(contest: Contest) -> str:
    """A random name for a picture, which is all that a ballot gives away about it.

    It is noted before any file is stored, so that not even a kill leaves files that nobody knows.
    """
    with locked(contest):
        return PendingPicture.objects.create(contest=contest, name=secrets.token_hex(12)).name


@contextmanager
def reserving(contest: Contest) -> Iterator[Callable[[], str]]:
    """As `reserve`, for many names. Pictures that no item has by the end are erased."""
    names: list[str] = []

    def reserve_one() -> str:
        names.append(reserve(contest))
        return names[-1]

    try:
        yield reserve_one
    finally:
        # If this fails too, the worker does it later.
        with suppress(Error, OSError):
            for batch in batches(names, 500):
                drop_pending(PendingPicture.objects.filter(name__in=batch))


def settle(picture: str) -> bool:
    """Keep a pending picture for good, in the transaction that adds its item. False if too late."""
    pending = PendingPicture.objects.filter(name=picture.partition(".")[0], created__gt=_DROPPED)
    return bool(pending.delete()[0])


def drop_pending(pictures: QuerySet[PendingPicture]) -> None:
    for name, contest_id in list(pictures.values_list("name", "contest")):
        row = PendingPicture.objects.filter(name=name)
        # Marked first, so that no item takes it while its files go.
        with transaction.atomic():
            is_still_pending = row.update(created=_DROPPED)
        if is_still_pending:
            for extension in ("jpg", "webp"):
                erase_picture(contest_id, f"{name}.{extension}")
            with transaction.atomic():
                row.delete()


def store_picture(contest: Contest, name: str, picture: "Picture") -> None:
    for size, data in picture.renditions.items():
        default_storage.save(picture_path(contest.pk, name, size), ContentFile(data))


def has_picture(contest: Contest, name: str) -> bool:
    return all(default_storage.exists(picture_path(contest.pk, name, size)) for size in SIZES)


def erase_picture(contest_id: int, name: str) -> None:
    for size in SIZES:
        default_storage.delete(picture_path(contest_id, name, size))


def files_of(contest: Contest) -> Iterator[str]:
    yield from _listed(_picture_folder(contest.pk))
    yield from (path for path in _listed(_UPLOADS) if path.startswith(f"{_UPLOADS}/{contest.pk}-"))


def hold_upload(contest: Contest, file: IO[bytes]) -> str:
    """Keep a file for a job, which may run on another host."""
    return default_storage.save(f"{_UPLOADS}/{contest.pk}-{secrets.token_hex(12)}", File(file))


def drop_expired() -> None:
    drop_pending(PendingPicture.objects.filter(created__lt=time.time() - PENDING_SECONDS))
    for path in _listed(_UPLOADS):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(path) < timezone.now() - _UPLOAD_LIFE:
                default_storage.delete(path)


def _listed(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []
