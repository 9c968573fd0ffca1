"""The files that items and prompts show. Their bytes are in `ratings.storage`."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from django.db import models
from django.db.models import Q


class File(models.Model):
    class Kind(models.TextChoices):
        PICTURE = "picture"
        SOUND = "sound"
        VIDEO = "video"
        PAGES = "pages"

    name = models.CharField(max_length=40, primary_key=True)
    """Random, since a ballot gives it away."""
    # What is stored must be erased even if its contest was erased first.
    contest = models.ForeignKey(
        "Contest", models.DO_NOTHING, related_name="files", db_constraint=False
    )
    unused_since = models.FloatField(null=True)
    """Set while nothing shows the file. If that lasts, the worker erases it."""

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PICTURE)
    extension = models.CharField(max_length=10, default="")
    """Of its picture: for other kinds a waveform, a first frame or a first page.

    Like all below, it is not known until the file has been decoded.
    """
    path = models.TextField(default="")
    """The name that it came with, and its nearest folders, by which a list's row finds it."""
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(null=True)
    pages = models.PositiveIntegerField(null=True)
    container = models.CharField(max_length=10, null=True)
    """The extension of a sound or video."""

    class Meta:
        indexes = [
            models.Index(
                fields=["unused_since"], condition=Q(unused_since__isnull=False), name="file_unused"
            )
        ]


class ShownFile(NamedTuple):
    """What a page needs of a `File`. It is cheaper to make, and gives away no path."""

    name: str
    extension: str
    width: int
    height: int
    kind: str = File.Kind.PICTURE.value
    pages: int | None = None

    @classmethod
    def of(cls, values: Sequence[Any]) -> Self | None:
        """From the columns of an outer join."""
        return cls._make(values) if values[0] else None
