"""Prepares visitors' pictures, one at a time on a server, each in a process with capped memory.

What a decoder will need cannot be told from a picture's size: 38 bytes of WebP may take 1.2 GB.
And only a process that ends is sure to give its memory back.
"""

import pickle
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import Any

import filelock
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from ratings import limits
from ratings.errors import N_, InvalidInput, check_bytes
from ratings.media import capped
from ratings.media.pictures import Picture
from ratings.request_slots import release_slot

LOCK_FILE = "entries.lock"

_BUSY = N_("Many pictures are being entered just now. Please try again in a minute.")
_REFUSALS = {
    capped.TOO_LARGE: N_(
        "The picture is too large for an entry. Make it smaller, or save it as JPEG."
    ),
    capped.TOO_SLOW: N_("The picture took too long to read. Make it smaller, or try again later."),
}
_CRASHED = N_("The picture could not be read. Save it again, as JPEG or PNG.")

# Each entry that waits keeps a thread, and voters need those too.
_places = threading.Semaphore(limits.ENTRIES_WAITING)
# Waiting for the file lock is polling, so only one thread of a worker does it.
_polling = threading.Semaphore()


def prepare_upload(upload: "UploadedFile[Any]") -> Picture:
    """Call this outside any transaction, since it may wait."""
    check_bytes(upload.size or 0, limits.PICTURE_BYTES)
    with release_slot(), _alone(), TemporaryFile() as source, TemporaryFile() as output:
        upload.seek(0)
        shutil.copyfileobj(upload, source)
        source.seek(0)
        caps = (str(limits.ENTRY_MEMORY), str(limits.ENTRY_SECONDS))
        status = subprocess.call(
            [*capped.script(capped.__name__), *caps, *capped.script("ratings.media.prepare_entry")],
            stdin=source,
            stdout=output,
            env=capped.environment(),
        )
        if status:
            raise InvalidInput(_REFUSALS.get(status, _CRASHED))
        output.seek(0)
        result: Picture | InvalidInput = pickle.load(output)
    if isinstance(result, InvalidInput):
        raise result
    return result


@contextmanager
def _alone() -> Iterator[None]:
    """The lock is the system's, so it is shared by all workers, and freed if its holder dies."""
    deadline = time.monotonic() + limits.ENTRY_WAIT_SECONDS
    with ExitStack() as held:
        for semaphore, seconds in ((_places, 0), (_polling, limits.ENTRY_WAIT_SECONDS)):
            if not semaphore.acquire(timeout=seconds):
                raise InvalidInput(_BUSY)
            held.callback(semaphore.release)
        seconds_left = max(0, deadline - time.monotonic())
        try:
            held.enter_context(filelock.FileLock(settings.DATA_DIR / LOCK_FILE, seconds_left))
        except filelock.Timeout as error:
            raise InvalidInput(_BUSY) from error
        yield
