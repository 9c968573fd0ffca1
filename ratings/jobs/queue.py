"""A queue of long work, kept in the database.

It is our own because we need what django-tasks-db lacks: a job whose worker was killed runs
again, a routine job is queued only once, owners see progress, and an idle worker only reads.
Every task in `ratings.tasks` is safe to run twice.
"""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import Error, IntegrityError, connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from ratings.errors import Refusal
from ratings.models import Contest, Job
from ratings.storage.outages import outage

logger = logging.getLogger(__name__)

_MOST_ATTEMPTS = 5
_MOST_DETAILS = 500
_UNFINISHED = (Job.Stage.QUEUED, Job.Stage.RUNNING)


def request(contest: Contest, task: str) -> None:
    """Queue a routine job, unless it is waiting or running already."""
    if not contest.jobs.filter(task=task, label="", stage__in=_UNFINISHED).exists():
        with suppress(IntegrityError), transaction.atomic():
            Job.objects.create(contest=contest, task=task)


def submit(contest: Contest, task: str, label: str, *, quick: bool, **arguments: Any) -> None:
    """Queue an owner's job. A quick one runs at once, unless it must wait its turn."""
    with transaction.atomic():
        job = Job.objects.create(contest=contest, task=task, label=label, arguments=arguments)
        # Claimed before the commit, or the worker could take it and leave this page waiting.
        is_ours = quick and due().filter(pk=job.pk).exists() and _claim(job)
    if is_ours:
        _finish(job, *_run(job))


def record(contest: Contest, label: str, message: str, details: list[str]) -> None:
    """Show the outcome of work that a request did itself, as a job's would be shown."""
    with transaction.atomic():
        _finish(Job.objects.create(contest=contest, label=label), Job.Stage.DONE, message, details)


def due() -> QuerySet[Job]:
    """Jobs that a worker may start. An owner's jobs on one contest keep their order."""
    abandoned = Q(stage=Job.Stage.RUNNING, renewed__lt=time.time() - settings.LEASE_SECONDS)
    earlier = Job.objects.filter(
        ~Q(label=""), contest=OuterRef("contest"), pk__lt=OuterRef("pk"), stage__in=_UNFINISHED
    )
    waiting = Job.objects.filter(Q(stage=Job.Stage.QUEUED) | abandoned)
    return waiting.filter(Q(label="") | ~Exists(earlier)).order_by("pk")


def run_next(jobs: QuerySet[Job]) -> bool:
    """Run the first of `jobs`. Returns whether there was one."""
    job = jobs.first()
    if job is None:
        return False
    if _claim(job):
        _finish(job, *_run(job))
    return True


def _claim(job: Job) -> bool:
    """Of several workers that found the job, one gets it."""
    unclaimed = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    with transaction.atomic():
        attempts = job.attempts + 1
        return bool(
            unclaimed.update(stage=Job.Stage.RUNNING, attempts=attempts, renewed=time.time())
        )


def _run(job: Job) -> tuple[str, str, list[str]]:
    from ratings import tasks

    if job.attempts >= _MOST_ATTEMPTS:
        return Job.Stage.FAILED, "It was interrupted too often. Nothing was changed.", []
    finished = threading.Event()

    def progress(doing: str, done: int, total: int | None) -> None:
        job.message = f"{doing}: {done:,} of {total:,}" if total else f"{doing}…"

    def show_life() -> None:
        while not finished.wait(min(1, settings.LEASE_SECONDS / 5)):
            with suppress(Error), transaction.atomic():
                running = Job.objects.filter(pk=job.pk, stage=Job.Stage.RUNNING)
                running.update(renewed=time.time(), message=job.message)
            connection.close_if_unusable_or_obsolete()
        connection.close()

    threading.Thread(target=show_life, daemon=True).start()
    try:
        return Job.Stage.DONE, *tasks.run(job, progress)
    except Refusal as error:
        return Job.Stage.FAILED, str(error), []
    except Exception as error:
        if outage(error):
            # The job lapses, and then runs again.
            raise
        logger.exception("The job %r failed", job.task)
        return Job.Stage.FAILED, "Something broke on our side. The error is in the log.", []
    finally:
        finished.set()


def _finish(job: Job, stage: str, message: str, details: list[str]) -> None:
    if len(details) > _MOST_DETAILS:
        details = [*details[:_MOST_DETAILS], f"…and {len(details) - _MOST_DETAILS:,} more."]
    row = Job.objects.filter(pk=job.pk)
    with transaction.atomic():
        if job.label:
            row.update(stage=stage, message=message, details=details, renewed=time.time())
        else:
            row.delete()
