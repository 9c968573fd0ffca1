"""The background worker: runs jobs, and now and then throws out what has expired."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.db import connection
from django.db.models import Q

from ratings.jobs import queue
from ratings.models import Job
from ratings.models.jobs import ROUTINE, UNFINISHED
from ratings.storage.outages import outage

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 2
_TIDY_SECONDS = 600


def start(run: queue.Runner, tidy: Callable[[], None]) -> None:
    """The threads end with their process, whatever they are doing: a job survives that."""
    # A thread for each, so that a long import does not hold up the leaderboards.
    for kinds in (ROUTINE, ~ROUTINE):
        _repeat(partial(_run_next, kinds, run), _POLL_SECONDS)
    _repeat(tidy, _TIDY_SECONDS)


def _run_next(kinds: Q, run: queue.Runner) -> bool:
    # This query is much cheaper to build than `due()`, and is all that an idle worker does.
    is_busy = Job.objects.filter(UNFINISHED).exists()
    return is_busy and queue.run_next(queue.due().filter(kinds), run)


def _repeat(work: Callable[[], bool | None], pause: float) -> None:
    """Call `work` for ever, pausing whenever it says that nothing more is waiting."""

    def loop() -> None:
        while True:
            try:
                if not work():
                    time.sleep(pause)
            except Exception as error:
                connection.close()
                if cause := outage(error):
                    logger.error("%s, so the worker waits: %s", cause.value, error)
                    time.sleep(_RETRY_SECONDS)
                else:
                    logger.exception("The worker failed")
                    time.sleep(max(pause, _RETRY_SECONDS))

    threading.Thread(target=loop, daemon=True).start()
