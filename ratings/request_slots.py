"""Many requests may wait for the network, but only a few work at once.

Each of those holds a slot, which comes with a database connection. `facemash.gateway` has a pool of
slots for each kind of request, so a burst of one kind holds up only that kind.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import LifoQueue

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

_held = threading.local()


@dataclass
class SlotPool:
    size: int
    longest_queue: int = sys.maxsize
    """Waiting takes a thread, so slow kinds of request are refused past this."""
    queue: set[int] = field(default_factory=set)
    """The threads that wait for a slot, or for a client to take a download."""
    # Last in, first out, so that a quiet site keeps to one connection and its warm cache.
    _free: LifoQueue[BaseDatabaseWrapper] = field(default_factory=LifoQueue)

    def fill(self) -> None:
        for _ in range(self.size):
            connection = connections.create_connection(DEFAULT_DB_ALIAS)
            connection.inc_thread_sharing()
            self._free.put(connection)

    def acquire(self, seconds: float | None = None) -> BaseDatabaseWrapper:
        """Make a slot's connection this thread's own. Raises `queue.Empty` if none comes free."""
        thread = threading.get_ident()
        self.queue.add(thread)
        try:
            connection = self._free.get(timeout=seconds)
        finally:
            self.queue.discard(thread)
        connections[DEFAULT_DB_ALIAS], _held.connection, _held.pool = connection, connection, self
        return connection

    def reacquire(self) -> None:
        # At the start of a request, Django makes this check itself.
        self.acquire().close_if_unusable_or_obsolete()

    def release(self) -> None:
        connection, _held.connection = _held.connection, None
        del connections[DEFAULT_DB_ALIAS]
        self._free.put(connection)


@contextmanager
def release_slot() -> Iterator[None]:
    """Let others use this thread's slot, if it has one, while it waits."""
    connection = getattr(_held, "connection", None)
    if not connection or connection.in_atomic_block or getattr(connection, "in_snapshot", False):
        yield
        return
    _held.pool.release()
    try:
        yield
    finally:
        _held.pool.reacquire()
