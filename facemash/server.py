"""Runs the site: Granian's web workers, and one more process for background jobs."""

import errno
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

import django
from django.core.management import CommandError
from django.db import Error, connections
from django.urls import get_resolver
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels
from granian.server import MPServer

from facemash.cli import lower_priority
from facemash.gateway import in_slots

if sys.platform != "win32":
    import resource

THREADS = 1024
"""The most requests that a worker has under way, stalled ones included: see `facemash.gateway`."""

_CONNECTIONS = 2048
_OPEN_FILES = 8192
_STOP_SECONDS = 20
_RESTART_SECONDS = 0.5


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


def granian_options(host: str, port: int, workers: int) -> dict[str, Any]:
    return {
        "address": socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0],
        "port": port,
        "interface": Interfaces.WSGI,
        "http": HTTPModes.http1,
        "websockets": False,
        # Every upload under way fills one. The default is six times this.
        "http1_settings": HTTP1Settings(max_buffer_size=64 * 1024),
        "workers": workers,
        "blocking_threads": THREADS,
        "backpressure": _CONNECTIONS,
        "respawn_failed_workers": True,
        "workers_kill_timeout": _STOP_SECONDS,
        "log_level": LogLevels.error,
    }


def run(host: str, port: int, workers: int) -> None:
    """Serve until SIGINT, SIGTERM or SIGHUP, then finish the requests under way."""
    connections.close_all()
    _allow_many_open_files()
    options = granian_options(host, port, workers)
    threading.Thread(target=_supervise_jobs, daemon=True).start()
    while True:
        server = MPServer("facemash", **options)
        _stop_with_the_terminal(server)
        # Granian replaces a worker that dies, but exits if the replacement dies within seconds.
        with suppress(SystemExit):
            server.serve(target_loader=_load_site, wrap_loader=False)
        if not server.interrupt_signal:
            time.sleep(_RESTART_SECONDS)
        if server.interrupt_signal:
            return


def _supervise_jobs() -> None:
    while True:
        # As a daemon, it is terminated when this process exits.
        process = multiprocessing.get_context("spawn").Process(target=_run_jobs, daemon=True)
        try:
            process.start()
            process.join()
        except OSError:
            logging.getLogger(__name__).exception("The job worker could not be started")
        time.sleep(_RESTART_SECONDS)


def _stop_with_the_terminal(server: MPServer) -> None:
    if sys.platform == "win32":
        # Ctrl-C cannot interrupt Granian's wait, so its handler never runs. Python also reports
        # each signal on this socket, where a thread can hear of it.
        reader, writer = socket.socketpair()
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.detach())

        def listen() -> None:
            reader.recv(1)
            server.signal_handler_interrupt()  # type: ignore[no-untyped-call]

        server.on_startup(threading.Thread(target=listen, daemon=True).start)
    else:
        # Granian takes SIGHUP to mean "reload", even under nohup, which has us ignore it.
        ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        handler = signal.SIG_IGN if ignored else server.signal_handler_interrupt
        server.on_startup(lambda: signal.signal(signal.SIGHUP, handler))


def _allow_many_open_files() -> None:
    """Each connection is an open file, and shells allow as few as 256."""
    if sys.platform != "win32":
        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= allowed < _OPEN_FILES:
            wanted = min(_OPEN_FILES, most) if most >= 0 else _OPEN_FILES
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def _load_site() -> WSGIApplication:
    _end_with_parent()
    from facemash.wsgi import application  # Importing it starts Django.

    # Loaded now, so that no voter waits for it.
    get_resolver().reverse_dict  # noqa: B018
    from ratings.views.appearance import look

    with suppress(Error):
        look(fresh=True)
    connections.close_all()
    return in_slots(application)


def _run_jobs() -> None:
    _end_with_parent()
    lower_priority()
    django.setup()
    from ratings import tasks  # Its models can be imported only now.

    tasks.start_worker()
    threading.Event().wait()


def _end_with_parent() -> None:
    """Stop when the server says so, or dies. Orphans would keep its port from the next start."""
    # Ctrl-C and a hang-up reach every process, just before the server's own order to stop.
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        # Of two signals that come together, both may go to a thread that cannot act on them.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
