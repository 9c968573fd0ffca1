"""What several server processes must agree on, so that none holds state of its own."""

import time

from django.db import models
from django.db.models import Q

from ratings.models.contests import Contest


class Installation(models.Model):
    """One row of facts about the site as a whole."""

    key_fingerprint = models.CharField(max_length=64)
    demo_made = models.BooleanField(default=False)


class RateLimitBucket(models.Model):
    """The state of one rate limit for one source: see `ratings.rates`."""

    key = models.CharField(max_length=100, primary_key=True)
    refilled_at = models.FloatField()


class Submission(models.Model):
    """The form that a browser sent last, and its outcome: see `facemash.submissions`."""

    browser = models.CharField(max_length=32, primary_key=True)
    digest = models.CharField(max_length=32)
    time = models.FloatField()
    location = models.TextField(default="")
    """Where the reply led. Empty while the form is being acted on."""
    messages = models.JSONField(default=list)


class PendingPicture(models.Model):
    """Files in storage that no item names yet. If none ever does, the worker erases them."""

    name = models.CharField(max_length=40, primary_key=True)
    """Without the extension, which is not known before the picture is decoded."""
    # Its files must be erased even if their contest was erased first.
    contest = models.ForeignKey(
        Contest, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    created = models.FloatField(default=time.time)


class CachedResult(models.Model):
    """A result that took long to compute. It is only a cache: see `results.reports`."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=20)
    code = models.BigIntegerField()
    """A checksum of the code that made it."""
    version = models.PositiveBigIntegerField()
    pickled = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["contest", "kind", "code"], name="report_once")
        ]


class Job(models.Model):
    """Long work for the background worker: see `ratings.jobs`."""

    class Stage(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    # The job that erases a contest outlives it.
    contest = models.ForeignKey(
        Contest, models.DO_NOTHING, related_name="jobs", db_constraint=False
    )
    task = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    label = models.TextField(default="")
    """What the owner sees. Jobs without one are routine, and vanish when done."""
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    renewed = models.FloatField(default=0)
    """When a worker last gave a sign of life, or finished."""
    message = models.TextField(default="")
    """Progress while it runs, then the outcome."""
    details = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["stage"], name="job_by_stage")]
        constraints = [
            models.UniqueConstraint(
                fields=["contest", "task"],
                condition=Q(label="", stage__in=["queued", "running"]),
                name="routine_job_once",
            )
        ]

    @property
    def is_shown(self) -> bool:
        """A plain success stops showing by itself. Anything else waits to be dismissed."""
        return (
            self.stage != self.Stage.DONE or bool(self.details) or time.time() < self.renewed + 20
        )

    @property
    def is_finished(self) -> bool:
        return self.stage in (self.Stage.DONE, self.Stage.FAILED)
