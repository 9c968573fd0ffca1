"""Between Granian and Django: reads a request's body, then runs it in a slot of its kind.

Granian gives each request a thread, which a stalled upload keeps. So threads are plentiful, and
what is rationed is slots: see `ratings.request_slots`.
"""

import io
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from queue import Empty
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.utils import translation

from facemash import request_bodies
from facemash.errors import RETRY_ADVICE
from ratings.errors import N_
from ratings.request_slots import SlotPool, release_slot
from ratings.views import languages

_WAIT_SECONDS = 15
_SMALL_BODY = 64 * 1024
_SWITCH_SECONDS = 0.0005
"""A vote lets go of the GIL at each statement, and a busy neighbour keeps it for this long."""


# For each worker. A request takes the first whose pattern matches the start of "METHOD path?query".
# Lessons never open their connection, so two servers of four workers fit in PostgreSQL's 100.
_KINDS = {
    "votes": (r"POST /c/[^/]+/(?:embed/)?(?:vote|undo)/", SlotPool(2)),
    "ballots": (r"GET /(?:c/[^/]+/(?:\?|embed/|pictures/|media/)|static/|healthz)", SlotPool(2)),
    "owners": (r"\w+ /(?:manage|appearance|admin(?!/login))/", SlotPool(2, longest_queue=100)),
    "downloads": (r"\w+ [^?]*\.(?:csv|json)\?", SlotPool(1, longest_queue=100)),
    "lessons": (r"\w+ /lab/\w", SlotPool(1, longest_queue=100)),
    "forms": (r"POST ", SlotPool(1, longest_queue=100)),
    "pages": (r"", SlotPool(2, longest_queue=300)),
}
_KIND = re.compile("|".join(f"(?P<{name}>{pattern})" for name, (pattern, _) in _KINDS.items()))
POOLS = {name: pool for name, (_, pool) in _KINDS.items()}


def pool_of(environ: WSGIEnvironment) -> SlotPool:
    found = _KIND.match("{REQUEST_METHOD} {PATH_INFO}?{QUERY_STRING}".format_map(environ))
    assert found and found.lastgroup
    return POOLS[found.lastgroup]


class _LargeBody(io.RawIOBase):
    """It is read as Django asks for it, once its size is allowed, but never in a slot."""

    def __init__(self, stream: object) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        with release_slot():
            return request_bodies.read(self._stream, size)


def _download(pool: SlotPool, response: Iterable[bytes]) -> Iterator[bytes]:
    """Each piece is made in a slot of its own, and sent outside it."""
    pieces, thread = iter(response), threading.get_ident()
    with closing(response):  # type: ignore[type-var]
        while True:
            try:
                pool.reacquire()
                piece = next(pieces, None)
            finally:
                pool.release()
            if piece is None:
                return
            pool.queue.add(thread)
            try:
                yield piece
            finally:
                pool.queue.discard(thread)


def _refuse(
    environ: WSGIEnvironment, start_response: StartResponse, status: str, reason: str
) -> list[bytes]:
    start_response(status, [("Content-Type", "text/plain; charset=utf-8"), ("Retry-After", "2")])
    accepted = environ.get("HTTP_ACCEPT_LANGUAGE", "")
    with translation.override(languages.of_browser(environ["PATH_INFO"], accepted)):
        return [f"{translation.gettext(reason)} {translation.gettext(RETRY_ADVICE)}".encode()]


def in_slots(inner: WSGIApplication) -> WSGIApplication:
    """Call this once in each process."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    for pool in POOLS.values():
        pool.fill()

    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        pool, length = pool_of(environ), int(environ.get("CONTENT_LENGTH") or 0)
        try:
            if length > _SMALL_BODY:
                environ["wsgi.input"] = _LargeBody(environ["wsgi.input"])
            elif length:
                environ["wsgi.input"] = io.BytesIO(
                    request_bodies.read(environ["wsgi.input"], length)
                )
            pool.acquire(_WAIT_SECONDS if len(pool.queue) < pool.longest_queue else 0)
        except request_bodies.Stalled as error:
            return _refuse(environ, start_response, "408 Request Timeout", str(error))
        except Empty:
            return _refuse(
                environ, start_response, "503 Service Unavailable", N_("The server is too busy.")
            )
        try:
            response = inner(environ, start_response)
        finally:
            pool.release()
        if getattr(response, "streaming", False):
            return _download(pool, response)
        # Granian sends a list in one go, and anything else piece by piece.
        with closing(response):  # type: ignore[type-var]
            return list(response)

    return wrapped
