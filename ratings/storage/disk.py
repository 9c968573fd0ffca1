"""Writing files so that neither a kill nor a power cut leaves half of one."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.core.files import locks

if sys.platform == "darwin":
    import fcntl

_DRAFT_SUFFIX = ".facemash-partial"


def flush(descriptor: int) -> None:
    if sys.platform == "darwin":
        # There, `fsync` stops at the drive's cache. Network drives may offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_name(path: Path) -> None:
    """A new name is part of its folder, which Windows and some file systems cannot flush."""
    with suppress(OSError):
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path, mode: int = 0o777) -> None:
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(mode, parents=True, exist_ok=True)
    for path in missing:
        flush_name(path)


def write_once(path: Path, text: str) -> None:
    """Create an owner-only file whole. Of two processes that race, the first wins."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        draft.write(text)
        draft.flush()
        flush(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
    flush_name(path)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes its name once it is whole on disk."""
    _remove_abandoned_drafts(path.parent)
    descriptor, draft = tempfile.mkstemp(_DRAFT_SUFFIX, f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            # Some network drives have no locks.
            with suppress(OSError):
                locks.lock(file, locks.LOCK_EX)
            yield file
            file.flush()
            flush(descriptor)
        Path(draft).replace(path)
        flush_name(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A draft's writer keeps it locked, and the lock ends with the process."""
    for draft in folder.glob(f".*{_DRAFT_SUFFIX}"):
        with suppress(OSError):
            with draft.open("r+b") as file:
                abandoned = locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)
            if abandoned:
                draft.unlink()
