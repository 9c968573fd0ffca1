"""Django's SQLite backend, with writers that queue.

SQLite's own wait for the write lock sleeps and retries, so under load an unlucky vote waits
hundreds of milliseconds and an import can starve. Here a transaction first takes a lock that
wakes the next waiter at once. SQLite's lock still guards the data; this one only orders the queue.
"""

import os
import sqlite3
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from queue import SimpleQueue

from django.conf import settings
from django.db import OperationalError
from django.db.backends.sqlite3 import base

if sys.platform != "win32":
    import fcntl


class _WriterQueue:
    """Threads queue on a lock, and the first of each process queues on a file."""

    def __init__(self, database: str) -> None:
        self._threads = threading.Lock()
        self._file = os.open(f"{database}-queue", os.O_CREAT | os.O_RDWR, 0o600)
        self._waiting: SimpleQueue[Future[None]] = SimpleQueue()
        threading.Thread(target=self._lock_for_waiters, daemon=True).start()

    def enter(self) -> None:
        if not self._threads.acquire(timeout=settings.WRITE_WAIT_SECONDS):
            raise OperationalError("database is locked")
        if sys.platform != "win32":
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._wait_for_file()

    def _wait_for_file(self) -> None:
        """`flock` has no timeout, and its holder may be a command that was paused with Ctrl-Z."""
        locked: Future[None] = Future()
        self._waiting.put(locked)
        try:
            locked.result(settings.WRITE_WAIT_SECONDS)
        except BaseException as error:
            locked.add_done_callback(lambda _: self.leave())
            if isinstance(error, TimeoutError):
                raise OperationalError("database is locked") from None
            raise

    def _lock_for_waiters(self) -> None:
        while locked := self._waiting.get():
            fcntl.flock(self._file, fcntl.LOCK_EX)
            locked.set_result(None)

    def leave(self) -> None:
        if sys.platform != "win32":
            fcntl.flock(self._file, fcntl.LOCK_UN)
        self._threads.release()


@cache
def _queue_for(database: str) -> _WriterQueue:
    return _WriterQueue(database)


class DatabaseWrapper(base.DatabaseWrapper):
    _queue: _WriterQueue | None = None

    def _start_transaction_under_autocommit(self) -> None:
        queue = _queue_for(str(self.settings_dict["NAME"]))
        queue.enter()
        self._queue = queue
        try:
            with self.wrap_database_errors:
                self.connection.execute("BEGIN IMMEDIATE")
        except BaseException:
            self._leave_queue()
            raise

    def _commit(self) -> None:
        # If this fails, Django rolls back, and the queue is left then.
        try:
            super()._commit()  # type: ignore[misc]
        except OperationalError:
            # On a full disk the write-ahead log cannot grow, but once copied out it starts again.
            with suppress(sqlite3.Error):
                self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            raise
        self._leave_queue()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._leave_queue()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._leave_queue()

    def _leave_queue(self) -> None:
        queue, self._queue = self._queue, None
        if queue:
            queue.leave()
