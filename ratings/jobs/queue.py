"""A queue of long work, kept in the database.

It is our own because we need what django-tasks-db lacks: a job whose worker was killed runs
again, a routine job is queued only once, owners see progress, and an idle worker only reads.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet

from ratings.errors import Refusal
from ratings.jobs import lease
from ratings.jobs.lease import Lease, LeaseLost
from ratings.jobs.progress import Activity, Progress
from ratings.models import Contest, Job
from ratings.models.jobs import ROUTINE, UNFINISHED
from ratings.storage.outages import outage

logger = logging.getLogger(__name__)

_MOST_ATTEMPTS = 5
_MOST_DETAILS = 500


class Outcome(NamedTuple):
    """What the owner is told."""

    message: str = ""
    details: Sequence[object] = ()


Runner = Callable[[Job, Progress], Outcome]
"""Does a job's work. It must be safe to run twice."""


def request(contest: Contest, kind: Job.Kind) -> None:
    """Queue a routine job, unless it is waiting or running already."""
    if not contest.jobs.filter(UNFINISHED, kind=kind).exists():
        with suppress(IntegrityError), transaction.atomic():
            Job.objects.create(contest=contest, kind=kind)


def submit(job: Job, run_now: Runner | None) -> None:
    """Queue an owner's job. Given `run_now`, run it at once, unless it must wait its turn."""
    with transaction.atomic():
        job.save()
        # Taken before the commit, or the worker could take it and leave this page waiting.
        held = run_now and due().filter(pk=job.pk).exists() and _take(job)
    if run_now and held:
        _run(job, held, run_now)


def record(job: Job, outcome: Outcome) -> None:
    """Show the outcome of work that a request did itself, as a job's would be shown."""
    with transaction.atomic():
        job.save()
        _finish(job, Job.Stage.DONE, outcome)


def due() -> QuerySet[Job]:
    """Jobs that a worker may start. An owner's jobs on one contest keep their order."""
    unfinished = Job.objects.filter(UNFINISHED)
    earlier = unfinished.filter(~ROUTINE, contest=OuterRef("contest"), pk__lt=OuterRef("pk"))
    return unfinished.filter(lease.lapsed(), ROUTINE | ~Exists(earlier)).order_by("pk")


def run_next(jobs: QuerySet[Job], run: Runner) -> bool:
    """Run the first of `jobs`. Returns whether there was one."""
    job = jobs.first()
    if job and (held := _take(job)):
        _run(job, held, run)
    return job is not None


def _take(job: Job) -> Lease | None:
    return lease.acquire(job, stage=Job.Stage.RUNNING)


def _run(job: Job, held: Lease, run: Runner) -> None:
    finished = threading.Event()

    def progress(activity: Activity, done: int, total: int | None) -> None:
        job.message = f"{activity.value}: {done:,} of {total:,}" if total else f"{activity.value}…"

    def heartbeat() -> None:
        while not finished.wait(lease.renewal_seconds()):
            with suppress(Error, LeaseLost):
                held.renew(message=job.message)
            connection.close_if_unusable_or_obsolete()
        connection.close()

    renewing = threading.Thread(target=heartbeat, daemon=True)
    renewing.start()
    stage = Job.Stage.FAILED
    try:
        if held.number > _MOST_ATTEMPTS:
            raise Refusal("It was interrupted too often. Nothing was changed.")
        stage, outcome = Job.Stage.DONE, run(job, progress)
    except Refusal as error:
        outcome = Outcome(str(error))
    except Exception as error:
        if outage(error):
            # The lease lapses, and the job then runs again.
            raise
        logger.exception("The job %s failed", job.kind)
        outcome = Outcome("Something broke on our side. The error is in the log.")
    finally:
        finished.set()
        renewing.join()
    _finish(job, stage, outcome)


def _finish(job: Job, stage: Job.Stage, outcome: Outcome) -> None:
    details = list(outcome.details[:_MOST_DETAILS])
    if more := len(outcome.details) - len(details):
        details.append(f"…and {more:,} more.")
    row = Job.objects.filter(pk=job.pk)
    with transaction.atomic():
        row.filter(ROUTINE).delete()
        row.update(stage=stage, message=outcome.message, details=details, finished_at=time.time())
