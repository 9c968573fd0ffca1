"""Many requests may wait for the network, but only a few work at once.

Granian gives each request a thread, which a stalled upload keeps. So threads are plentiful, and
what is rationed is turns. Each kind of request has a lane with turns of its own, so a burst of one
kind holds up only that kind. Each turn comes with a database connection, which bounds those too.
"""

import io
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from queue import Empty, LifoQueue
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from facemash import request_bodies
from facemash.errors import RETRY_ADVICE

_WAIT_SECONDS = 15
_SMALL_BODY = 64 * 1024
_SWITCH_SECONDS = 0.0005
"""A vote lets go of the GIL at each statement, and a busy neighbour keeps it for this long."""


@dataclass
class Lane:
    requests: str
    """A pattern for the start of "METHOD path?query"."""
    turns: int
    longest_queue: int = sys.maxsize
    """Waiting takes a thread, so slow kinds of request are refused past this."""
    # Last in, first out, so that a quiet site keeps to one connection and its warm cache.
    free: LifoQueue[BaseDatabaseWrapper] = field(default_factory=LifoQueue)
    queue: set[int] = field(default_factory=set)
    """The threads that wait for a turn, or for a client to take a download."""


# For each worker. A request takes the first that matches. Lessons never open their connection, so
# two servers of four workers fit in PostgreSQL's default of 100.
LANES = {
    "votes": Lane(r"POST /c/[^/]+/(?:embed/)?(?:vote|undo)/", 2),
    "ballots": Lane(r"GET /(?:c/[^/]+/(?:\?|embed/|pictures/)|static/|healthz)", 2),
    "owners": Lane(r"\w+ /(?:manage|admin(?!/login))/", 2, 100),
    "downloads": Lane(r"\w+ [^?]*\.(?:csv|json)\?", 1, 100),
    "lessons": Lane(r"\w+ /lab/\w", 1, 100),
    "forms": Lane(r"POST ", 1, 100),
    "pages": Lane(r"", 2, 300),
}
_LANE_NAMES = re.compile("|".join(f"(?P<{name}>{lane.requests})" for name, lane in LANES.items()))

_mine = threading.local()


def lane_of(environ: WSGIEnvironment) -> Lane:
    found = _LANE_NAMES.match("{REQUEST_METHOD} {PATH_INFO}?{QUERY_STRING}".format_map(environ))
    assert found and found.lastgroup
    return LANES[found.lastgroup]


def _take(lane: Lane, seconds: float | None = None) -> BaseDatabaseWrapper:
    thread = threading.get_ident()
    lane.queue.add(thread)
    try:
        connection = lane.free.get(timeout=seconds)
    finally:
        lane.queue.discard(thread)
    connections[DEFAULT_DB_ALIAS], _mine.connection, _mine.lane = connection, connection, lane
    return connection


def _give_back() -> None:
    connection, _mine.connection = _mine.connection, None
    del connections[DEFAULT_DB_ALIAS]
    _mine.lane.free.put(connection)


def _resume() -> None:
    # At the start of a request, Django makes this check itself.
    _take(_mine.lane).close_if_unusable_or_obsolete()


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


class _LargeBody(io.RawIOBase):
    """It is read as Django asks for it, once its size is allowed, but never during a turn."""

    def __init__(self, stream: object) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        with standing_aside():
            return request_bodies.read(self._stream, size)


def _download(lane: Lane, response: Iterable[bytes]) -> Iterator[bytes]:
    """Each piece is made in a turn of its own, and sent outside it."""
    pieces, thread = iter(response), threading.get_ident()
    with closing(response):  # type: ignore[type-var]
        while True:
            try:
                _resume()
                piece = next(pieces, None)
            finally:
                _give_back()
            if piece is None:
                return
            lane.queue.add(thread)
            try:
                yield piece
            finally:
                lane.queue.discard(thread)


def _refuse(start_response: StartResponse, status: str, reason: str) -> list[bytes]:
    start_response(status, [("Content-Type", "text/plain; charset=utf-8"), ("Retry-After", "2")])
    return [f"{reason} {RETRY_ADVICE}".encode()]


def taking_turns(inner: WSGIApplication) -> WSGIApplication:
    """Call this once in each process."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    for lane in LANES.values():
        for _ in range(lane.turns):
            connection = connections.create_connection(DEFAULT_DB_ALIAS)
            connection.inc_thread_sharing()
            lane.free.put(connection)

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        lane, length = lane_of(environ), int(environ.get("CONTENT_LENGTH") or 0)
        try:
            if length > _SMALL_BODY:
                environ["wsgi.input"] = _LargeBody(environ["wsgi.input"])
            elif length:
                environ["wsgi.input"] = io.BytesIO(
                    request_bodies.read(environ["wsgi.input"], length)
                )
            _take(lane, _WAIT_SECONDS if len(lane.queue) < lane.longest_queue else 0)
        except request_bodies.Stalled as error:
            return _refuse(start_response, "408 Request Timeout", str(error))
        except Empty:
            return _refuse(start_response, "503 Service Unavailable", "The server is too busy.")
        try:
            response = inner(environ, start_response)
        finally:
            _give_back()
        if getattr(response, "streaming", False):
            return _download(lane, response)
        # Granian sends a list in one go, and anything else piece by piece.
        with closing(response):  # type: ignore[type-var]
            return list(response)

    return wrapped
