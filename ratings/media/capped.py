"""A script that runs a command at low priority, and kills it past a cap on memory or time.

It watches, since the three systems share no limit on memory that their kernels enforce. It is a
process of its own, since a thread of a busy web worker would look too seldom.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

FAILED = 1
TOO_LARGE = 3
TOO_SLOW = 4

_PAUSE_SECONDS = 0.005


def run(command: list[str], most_memory: int, seconds: float) -> int:
    deadline = time.monotonic() + seconds
    with start(command) as child:
        try:
            while child.poll() is None:
                if memory_of(child.pid) > most_memory:
                    return TOO_LARGE
                if time.monotonic() > deadline:
                    return TOO_SLOW
                time.sleep(_PAUSE_SECONDS)
        finally:
            child.kill()
    return FAILED if child.returncode else 0


def script(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


def environment() -> dict[str, str]:
    """In which a script finds the project as we did, whether or not that is installed."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


def start(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """At low priority."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.BELOW_NORMAL_PRIORITY_CLASS
    child = subprocess.Popen(command, **options)
    if sys.platform != "win32":
        # It fails if ours is lower still.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, 15)
    return child


def memory_of(pid: int) -> int:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        # On Windows, a venv's python.exe only starts the real one, which ends with it.
        children = process.children() if sys.platform == "win32" else []
        return sum(each.memory_info().rss for each in (process, *children))
    return 0


if __name__ == "__main__":
    sys.exit(run(sys.argv[3:], int(sys.argv[1]), float(sys.argv[2])))
