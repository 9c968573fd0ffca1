"""Folders in which other processes read and write a user's files."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

_PREFIX = "facemash-scratch-"
_IDLE_SECONDS = 6 * 3600


@contextmanager
def folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=_PREFIX) as name:
        yield Path(name)


def drop_old_folders() -> None:
    """Those of imports that were killed."""
    for old in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - _IDLE_SECONDS:
                shutil.rmtree(old)
