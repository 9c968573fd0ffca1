"""What several server processes must agree on, so that none holds state of its own."""

from django.db import models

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


class CachedResult(models.Model):
    """A result that took long to compute: see `results.cache`. Backups leave it out."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=20)
    format = models.PositiveIntegerField()
    version = models.PositiveBigIntegerField()
    """The contest's, when the result was computed."""
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["contest", "kind"], name="result_once")]
