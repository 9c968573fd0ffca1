"""The background worker: runs jobs, and now and then throws out what has expired."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from ratings.formats import workbooks
from ratings.jobs import queue
from ratings.models import Contest, Job, RateLimitBucket, Submission
from ratings.storage import files
from ratings.storage.outages import outage
from ratings.voting import staging

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 2
_TIDY_SECONDS = 600
_A_DAY = 24 * 3600


def start() -> None:
    """The threads end with their process, whatever they are doing: a job survives that."""
    # Two lanes, so that a long import does not hold up the leaderboards.
    for lane in (Q(label=""), ~Q(label="")):
        _repeat(partial(_run_next, lane), _POLL_SECONDS)
    _repeat(tidy, _TIDY_SECONDS)


def _run_next(lane: Q) -> bool:
    # The plain look is much cheaper to build than `due()`, and is all that an idle worker does.
    busy = Job.objects.filter(stage__in=[Job.Stage.QUEUED, Job.Stage.RUNNING]).exists()
    return busy and queue.run_next(queue.due().filter(lane))


def tidy() -> bool:
    now = time.time()
    finished = [Job.Stage.DONE, Job.Stage.FAILED]
    with transaction.atomic():
        RateLimitBucket.objects.filter(refilled_at__lt=now).delete()
        Job.objects.filter(stage__in=finished, renewed__lt=now - _A_DAY).delete()
        Submission.objects.filter(time__lt=now - _TIDY_SECONDS).delete()
        Session.objects.filter(expire_date__lt=timezone.now()).delete()
    staging.discard_abandoned()
    files.drop_expired()
    workbooks.drop_old_folders()
    # An erasure that gave up, during a long outage, is not forgotten.
    for contest in Contest.with_deleted.filter(deleted=True):
        queue.request(contest, "erase")
    return False


def _repeat(work: Callable[[], bool], pause: float) -> None:
    """Call `work` for ever, pausing whenever it says that nothing more is waiting."""

    def loop() -> None:
        while True:
            try:
                if not work():
                    time.sleep(pause)
            except Exception as error:
                connection.close()
                if heading := outage(error):
                    logger.error("%s, so the worker waits: %s", heading, error)
                    time.sleep(_RETRY_SECONDS)
                else:
                    logger.exception("The worker failed")
                    time.sleep(max(pause, _RETRY_SECONDS))

    threading.Thread(target=loop, daemon=True).start()
