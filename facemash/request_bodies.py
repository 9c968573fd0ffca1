"""Reads a request's body, and gives up on a client that stops sending it."""

import io
import threading
from queue import Empty, SimpleQueue
from typing import Any

STALL_SECONDS = 30.0
"""For each piece of a body, which is 64 KB at most."""
MOST_STALLED = 256
"""For each worker. Each keeps a thread, so one more ends the one that has waited longest."""

_PIECE = 64 * 1024

_waiting: dict[SimpleQueue[bytes], None] = {}
"""In order of arrival."""
_waiting_lock = threading.Lock()


class Stalled(ConnectionError):
    """Django takes this as a body that cannot be read."""


def read(stream: Any, size: int) -> bytes:
    """Exactly `size` bytes of Granian's `wsgi.input`: Django would act on half a form."""
    if size <= _PIECE:
        return _read_piece(stream, size)
    whole = io.BytesIO()
    while missing := size - whole.tell():
        whole.write(_read_piece(stream, min(missing, _PIECE)))
    return whole.getvalue()


def _read_piece(stream: Any, size: int) -> bytes:
    arrived: SimpleQueue[bytes] = SimpleQueue()
    # Granian has no timeout for bodies, and nothing can interrupt its `read`. This is the variant
    # that it uses under gevent.
    cancel = stream._read_cb(size, arrived.put)
    with _waiting_lock:
        _waiting[arrived] = None
        if len(_waiting) > MOST_STALLED:
            longest = next(iter(_waiting))
            del _waiting[longest]
            longest.put(b"")
    try:
        data = arrived.get(timeout=STALL_SECONDS)
    except Empty:
        data = b""
    with _waiting_lock:
        _waiting.pop(arrived, None)
    if len(data) < size:
        if cancel:
            cancel()
        raise Stalled("The request was cut short.")
    return data
