"""Runs `manage.py` commands in processes that are forked with the libraries already imported.

Importing is most of what a short command or a server's start costs. Each is still a process of its
own, which reads its own settings. Tests of how processes start and stop use `sites.MANAGE` instead.
"""

import multiprocessing.util
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial, partialmethod

import jinja2

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.warm_imports"])


class Process:
    """The part of `subprocess.Popen` that the tests use. It leads a process group of its own."""

    def __init__(self, arguments, *, env, cwd, stdout, stderr):
        self._arguments = arguments
        self._process = _context.Process(target=_run, args=(arguments, env, cwd, stdout, stderr))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self._arguments, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(arguments, env, cwd, stdout, stderr):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.argv = ["manage.py", *arguments]
    if arguments[0] == "serve":
        # The server's workers are forked too, where they would start afresh.
        fork = multiprocessing.get_context("fork")
        multiprocessing.get_context = lambda method: fork
        fork.Process.start = partialmethod(_one_at_a_time, threading.Lock(), fork.Process.start)
        os.register_at_fork(after_in_child=partial(_start_as_a_worker, os.getpid()))

    # Or every server would compile the templates again.
    compiled = jinja2.FileSystemBytecodeCache(multiprocessing.util.get_temp_dir())
    jinja2.Environment.__init__ = partialmethod(
        jinja2.Environment.__init__, bytecode_cache=compiled
    )

    from facemash.cli import main

    main()


def _one_at_a_time(process, lock, start):
    """Two threads start workers. Two that held each other's pipes would outlive the server."""
    with lock:
        start(process)


def _start_as_a_worker(server):
    """Drop what only a fork inherits: open files, connections and signal handlers."""
    if os.getppid() == server:
        from django.core.files.storage import default_storage, storages
        from django.utils.functional import empty

        from facemash.sqlite.base import _queue_for

        _queue_for.cache_clear()
        storages._storages.clear()
        default_storage._wrapped = empty
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
