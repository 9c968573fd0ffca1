"""Where a contest's pictures and waiting uploads lie in storage."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import IO, TYPE_CHECKING

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from ratings.files.limits import SIZES
from ratings.models import Contest

if TYPE_CHECKING:
    from ratings.files.pictures import Picture

_UPLOADS = "uploads"
_UPLOAD_LIFE = timedelta(days=1)


def _picture_folder(contest_id: int) -> str:
    return f"pictures/{contest_id}"


def picture_path(contest_id: int, picture: str, size: int) -> str:
    return f"{_picture_folder(contest_id)}/{size}-{picture}"


def store_picture(contest: Contest, picture: "Picture") -> str:
    """Returns its random name, which is all that a ballot gives away about it."""
    name = f"{secrets.token_hex(12)}.{picture.extension}"
    for size, data in picture.renditions.items():
        default_storage.save(picture_path(contest.pk, name, size), ContentFile(data))
    return name


def erase_picture(contest: Contest, picture: str) -> None:
    for size in SIZES:
        default_storage.delete(picture_path(contest.pk, picture, size))


def files_of(contest: Contest) -> Iterator[str]:
    yield from _listed(_picture_folder(contest.pk))
    yield from (path for path in _listed(_UPLOADS) if path.startswith(f"{_UPLOADS}/{contest.pk}-"))


def hold_upload(contest: Contest, file: IO[bytes]) -> str:
    """Keep a file for a job, which may run on another host."""
    return default_storage.save(f"{_UPLOADS}/{contest.pk}-{secrets.token_hex(12)}", File(file))


def drop_old_uploads() -> None:
    for path in _listed(_UPLOADS):
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(path) < timezone.now() - _UPLOAD_LIFE:
                default_storage.delete(path)


def _listed(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []
