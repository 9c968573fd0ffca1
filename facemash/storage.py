"""Files on this machine's disk, and the ways in which storage fails for a while."""

import errno
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.db import InterfaceError, OperationalError

from facemash import disk


class BucketAway(OSError):
    """The object storage did not answer, or refused."""


def outage(error: BaseException) -> str | None:
    """What is wrong, if `error` is one that trying again later may get past."""
    if isinstance(error, BucketAway):
        return "The picture storage is not answering"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server's disk is full"
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    if "disk is full" in str(error) or "No space" in str(error):
        return "The server's disk is full"
    return "The database is not answering"


class DurableFileStorage(FileSystemStorage):
    """Puts a file on disk before the database row that names it is committed."""

    def _save(self, name: str, content: "File[Any]") -> str:
        disk.make_folder(Path(self.path(name)).parent)
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
            with self.open(saved, "r+b") as file:
                disk.flush(file.fileno())
            disk.flush_name(Path(self.path(saved)))
        except OSError:
            # Half a file would keep a full disk full.
            self.delete(name)
            raise
        return saved
