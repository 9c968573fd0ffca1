"""Runs `convert.py` in a process of its own, so that a broken file can take down only that."""

import pickle
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

from ratings import limits
from ratings.errors import InvalidInput
from ratings.media import capped
from ratings.media.prepared import Prepared, Tell

_PAUSE_SECONDS = 0.05
_CRASHED = "It is damaged, or in a form that cannot be read. Save it again."
_TOO_LARGE = "It needs too much memory to read. Make it smaller or simpler."
_STUCK = "It took too long to read. Make it smaller or simpler."


class Converter:
    """For one thread. The process starts with the first file, and serves those that follow."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._heard_at, self._refusal = 0.0, _CRASHED
        self._is_abandoned = False

    def prepare(self, kind: str, path: Path, folder: Path, tell: Tell) -> Prepared:
        """`kind` is "recording", "pdf" or "tiff". The result's parts lie in `folder`."""
        if self._is_abandoned:
            raise InvalidInput("The import was stopped.")
        child = self._child = self._child or capped.start(
            capped.script("ratings.media.convert"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=capped.environment(),
        )
        assert child.stdin and child.stdout
        self._heard_at, self._refusal, done = time.monotonic(), _CRASHED, threading.Event()
        threading.Thread(target=self._watch, args=(child, done), daemon=True).start()
        try:
            pickle.dump((kind, path, folder), child.stdin)
            child.stdin.flush()
            while isinstance(answer := pickle.load(child.stdout), float):
                self._heard_at = time.monotonic()
                tell(answer)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            self.close()
            raise InvalidInput(self._refusal) from error
        finally:
            done.set()
        if isinstance(answer, InvalidInput):
            raise answer
        assert isinstance(answer, Prepared)
        return answer

    def abandon(self) -> None:
        """From any thread: the file under way, and any that follow, are refused."""
        self._is_abandoned = True
        if child := self._child:
            child.kill()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()

    def _watch(self, child: subprocess.Popen[bytes], done: threading.Event) -> None:
        while not done.wait(_PAUSE_SECONDS):
            is_stuck = time.monotonic() > self._heard_at + limits.CONVERSION_PAUSE_SECONDS
            if is_stuck or capped.memory_of(child.pid) > limits.CONVERSION_MEMORY:
                self._refusal = _STUCK if is_stuck else _TOO_LARGE
                child.kill()
