"""Many requests may wait for the network, but only a few work at once.

Granian gives each request a thread, which a stalled upload keeps. So threads are plentiful, and
what is rationed is turns. Each turn comes with a database connection, which bounds those too.
"""

import io
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from queue import Empty, LifoQueue
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from facemash.errors import RETRY_ADVICE

TURNS = {"sqlite": 32, "postgresql": 8}
"""For each worker. Two servers of four workers fit in PostgreSQL's default of 100 connections."""

_WAIT_SECONDS = 15
_SMALL_BODY = 64 * 1024

# Last in, first out, so that a quiet site keeps to one connection and its warm cache.
_free: LifoQueue[BaseDatabaseWrapper] = LifoQueue()
_mine = threading.local()


def _take(seconds: float | None = None) -> BaseDatabaseWrapper:
    connections[DEFAULT_DB_ALIAS] = _mine.connection = connection = _free.get(timeout=seconds)
    return connection


def _give_back() -> None:
    connection, _mine.connection = _mine.connection, None
    del connections[DEFAULT_DB_ALIAS]
    _free.put(connection)


def _resume() -> None:
    # At the start of a request, Django makes this check itself.
    _take().close_if_unusable_or_obsolete()


@contextmanager
def standing_aside() -> Iterator[None]:
    """Lend this thread's turn, if it has one, to others while it waits for the network."""
    connection = getattr(_mine, "connection", None)
    if not connection or connection.in_atomic_block or getattr(connection, "in_snapshot", False):
        yield
        return
    _give_back()
    try:
        yield
    finally:
        _resume()


class _Body:
    """A request's body, which is never waited for during a turn."""

    def __init__(self, stream: InputStream, length: int) -> None:
        self._stream = io.BytesIO(stream.read(length)) if length <= _SMALL_BODY else stream
        self._waiting = standing_aside if self._stream is stream else nullcontext

    def read(self, size: int) -> bytes:
        with self._waiting():
            data = self._stream.read(size)
        # Django never asks for more than was promised, and would act on half a form.
        if len(data) < size:
            raise ConnectionError("The request was cut short.")
        return data

    def readline(self, size: int) -> bytes:
        with self._waiting():
            return self._stream.readline(size)


def _download(response: Iterable[bytes]) -> Iterator[bytes]:
    """Each piece is made in a turn of its own, and sent outside it."""
    pieces = iter(response)
    with closing(response):  # type: ignore[type-var]
        while True:
            try:
                _resume()
                piece = next(pieces, None)
            finally:
                _give_back()
            if piece is None:
                return
            yield piece


def taking_turns(inner: WSGIApplication) -> WSGIApplication:
    """Call this once in each process, after it has been forked."""
    for _ in range(TURNS[connections[DEFAULT_DB_ALIAS].vendor]):
        connection = connections.create_connection(DEFAULT_DB_ALIAS)
        connection.inc_thread_sharing()
        _free.put(connection)

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if length := int(environ.get("CONTENT_LENGTH") or 0):
            environ["wsgi.input"] = _Body(environ["wsgi.input"], length)
        try:
            _take(_WAIT_SECONDS)
        except Empty:
            headers = [("Content-Type", "text/plain; charset=utf-8"), ("Retry-After", "2")]
            start_response("503 Service Unavailable", headers)
            return [f"The server is too busy. {RETRY_ADVICE}".encode()]
        try:
            response = inner(environ, start_response)
        finally:
            _give_back()
        if getattr(response, "streaming", False):
            return _download(response)
        # Granian sends a list in one go, and anything else piece by piece.
        with closing(response):  # type: ignore[type-var]
            return list(response)

    return wrapped
