"""Long work for the background worker: see `ratings.jobs`."""

import time
from enum import StrEnum, auto

from django.db import models
from django.db.models import Q

from ratings.models.contests import Contest

_SUCCESS_SHOWN_SECONDS = 20

ROUTINE = Q(kind__in=["standings", "audit", "formulas", "prompts", "erase"])
"""Jobs that the site asks for itself. Each is queued only once, and no owner sees it."""
UNFINISHED = Q(stage__in=["queued", "running"])


class Leased(models.Model):
    """A row that one process at a time works on: see `jobs.lease`."""

    lease_number = models.PositiveIntegerField(default=0)
    lease_renewed_at = models.FloatField(default=0)

    class Meta:
        abstract = True


class Job(Leased):
    class Kind(StrEnum):
        STANDINGS = auto()
        AUDIT = auto()
        FORMULAS = auto()
        PROMPTS = auto()
        ERASE = auto()
        ADD_FILES = auto()
        PREVIEW = auto()
        IMPORT = auto()
        TAKE_BACK = auto()
        SET_K = auto()
        SET_EXCLUDED = auto()
        CLEAR_VOTES = auto()
        RESTORE_CLEARED = auto()

    class Stage(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    # The job that erases a contest outlives it.
    contest = models.ForeignKey(
        Contest, models.DO_NOTHING, related_name="jobs", db_constraint=False
    )
    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    label = models.TextField(default="")
    """What the owner sees."""
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.QUEUED)
    finished_at = models.FloatField(null=True)
    message = models.TextField(default="")
    """Progress while it runs, then the outcome."""
    details = models.JSONField(default=list)
    """Lines of text or, for a preview, its one `Preview`."""

    class Meta:
        indexes = [models.Index(fields=["stage"], name="job_by_stage")]
        constraints = [
            models.UniqueConstraint(
                fields=["contest", "kind"], condition=ROUTINE & UNFINISHED, name="routine_job_once"
            )
        ]

    @property
    def is_shown(self) -> bool:
        """A plain success stops showing by itself. Anything else waits to be dismissed."""
        is_recent = time.time() < (self.finished_at or 0) + _SUCCESS_SHOWN_SECONDS
        return self.stage != self.Stage.DONE or bool(self.details) or is_recent

    @property
    def is_finished(self) -> bool:
        return self.stage in (self.Stage.DONE, self.Stage.FAILED)


def shown_jobs(contest: Contest) -> list[Job]:
    """A preview has a page of its own."""
    jobs = contest.jobs.exclude(ROUTINE).exclude(kind=Job.Kind.PREVIEW)
    return [job for job in jobs.order_by("pk") if job.is_shown]
