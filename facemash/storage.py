"""Files on this machine's disk, and the ways in which storage fails for a while."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage
from django.db import InterfaceError, OperationalError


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
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
            with self.open(saved, "r+b") as file:
                os.fsync(file.fileno())
        except OSError:
            # Half a file would keep a full disk full.
            self.delete(name)
            raise
        return saved


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes its name once it is whole on disk."""
    descriptor, draft = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
