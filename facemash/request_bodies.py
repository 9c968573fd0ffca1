"""Reads a request's body, and gives up on a client that stops sending it."""

import io
import threading
from queue import Empty, SimpleQueue
from typing import Any

from django.conf import settings

from ratings.errors import N_

MOST_STALLED = 256
"""For each worker. Each keeps a thread, so one more ends the one that has waited longest."""

_PIECE = 64 * 1024
"""Each piece of a body has `settings.STALL_SECONDS` to arrive."""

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
    # Granian has no timeout for bodies. Its public `read` cannot be cancelled, and keeps its thread
    # and connection even after a reply has been sent. This is the variant it uses under gevent.
    cancel = stream._read_cb(size, arrived.put)
    with _waiting_lock:
        _waiting[arrived] = None
        if len(_waiting) > MOST_STALLED:
            longest = next(iter(_waiting))
            del _waiting[longest]
            longest.put(b"")
    try:
        data = arrived.get(timeout=settings.STALL_SECONDS)
    except Empty:
        data = b""
    with _waiting_lock:
        _waiting.pop(arrived, None)
    if len(data) < size:
        if cancel:
            cancel()
        raise Stalled(N_("The request was cut short."))
    return data
