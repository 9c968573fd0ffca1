"""Runs the site: Granian's web workers, and one more process for background jobs."""

import errno
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from wsgiref.types import WSGIApplication

from django.core.management import CommandError
from django.db import connections
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import MPServer, WorkerProcess

THREADS = 32
"""For each worker. A slow upload holds one until it ends; a vote holds one for a millisecond."""

_STOP_SECONDS = 20


def default_workers() -> int:
    # Votes take turns at the database, so more than a few workers gain nothing.
    return 1 if sys.platform == "win32" else min(os.cpu_count() or 1, 4)


def check_port(host: str, port: int) -> None:
    """Granian would share a port that is taken, and say nothing."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is taken by another program. Stop it, or choose another with --port."
            ) from error
        raise CommandError(f"Cannot listen on {host} port {port}: {error}") from error


def run(
    host: str, port: int, workers: int, load: Callable[[], WSGIApplication] | None = None
) -> None:
    """Serve until SIGINT or SIGTERM, then finish the requests under way."""
    connections.close_all()
    server = MPServer(
        "facemash",
        address=socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0],  # type: ignore[arg-type]
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        blocking_threads=THREADS,
        backpressure=2048,
        respawn_failed_workers=True,
        workers_kill_timeout=_STOP_SECONDS,
        log_level=LogLevels.error,
    )
    if sys.platform == "linux":
        # Forked workers start with Django loaded, which halves the time to the first page.
        WorkerProcess._spawn_method = "fork"
    server.serve(target_loader=load or _load_site, wrap_loader=False)


def _load_site() -> WSGIApplication:
    _end_with_parent()
    from facemash.wsgi import application

    return application


def _end_with_parent() -> None:
    """After `kill -9` of the server, orphans would keep its port and stop the next start."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def keep_job_worker_running() -> None:
    def supervise() -> None:
        while True:
            # The web workers go first, and a worker that keeps dying does not spin.
            time.sleep(1)
            process = multiprocessing.get_context("spawn").Process(target=_work, daemon=True)
            process.start()
            wait([process.sentinel])

    threading.Thread(target=supervise, daemon=True).start()


def _work() -> None:
    import django

    # Ctrl-C reaches every process. The server stops this one when it has finished.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _end_with_parent()
    django.setup()
    from ratings import worker

    worker.start()
    threading.Event().wait()
