"""The things that voters compare, and the systems and groups that they belong to."""

from django.db import models
from django.db.models import Q

from ratings import limits
from ratings.formats.folding import folded as folded  # Migration 0002 imports it from here.
from ratings.models.contests import Contest
from ratings.models.files import File


class Status(models.TextChoices):
    ACTIVE = "active", "In the contest"
    RETIRED = "retired", "Retired"
    PENDING = "pending", "Awaiting approval"
    DELETED = "deleted", "Deleted"
    STAGED = "staged", "Being imported"


class System(models.Model):
    """A competitor with many items, such as a model and its answers."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="systems", db_index=False)
    number = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    title = models.CharField(max_length=limits.TITLE_LENGTH)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["contest", "number"], name="system_number_once")
        ]


class Group(models.Model):
    """Items that meet only each other: a category, or the answers to one prompt."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="groups", db_index=False)
    number = models.PositiveIntegerField()
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    file = models.ForeignKey(File, models.DO_NOTHING, null=True, related_name="groups")
    """A prompt may be a text, a file or both."""
    prompt = models.TextField(default="")
    html = models.TextField(null=True)
    """The prompt as it is shown."""

    class Meta:
        indexes = [models.Index(fields=["contest", "title"], name="group_by_title")]
        constraints = [
            models.UniqueConstraint(fields=["contest", "number"], name="group_number_once")
        ]


class Item(models.Model):
    """What a voter sees."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="items", db_index=False)
    number = models.PositiveIntegerField(editable=False)
    """Counts from 1 within the contest. Ballots, votes and the public know an item by this."""
    competitor = models.PositiveIntegerField(editable=False)
    """What its votes rate: its `System`'s number or, in a contest without systems, its own.

    It is 0 for an item that lacks a system where others have one, and which no ballot shows.
    """
    group = models.PositiveIntegerField(null=True, editable=False)
    """Its `Group`'s number, in a contest that has groups."""
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    description = models.TextField(max_length=limits.DESCRIPTION_LENGTH, blank=True)
    link = models.URLField(max_length=limits.LINK_LENGTH, blank=True)
    author = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    file = models.ForeignKey(
        File, models.DO_NOTHING, null=True, editable=False, related_name="items", db_index=False
    )
    consented_at = models.DateTimeField(null=True, editable=False)
    """When a visitor who submitted this confirmed their right to, and anyone pictured's consent."""

    # Keys for matching. NULL keeps the many items without one out of the indexes.
    author_key = models.TextField(null=True, editable=False)
    digest = models.CharField(max_length=64, null=True, editable=False)
    """Of the content as first imported, so that a second import adds nothing, even after edits."""
    source_id = models.TextField(null=True, editable=False)
    """The id that a list or a vote log gave the item."""
    first_title = models.CharField(max_length=32, null=True, editable=False)
    """Once it is renamed or deleted: a digest of its first title, by which imports find it."""
    corrected = models.TextField(null=True, editable=False)
    """The fields that were edited by hand, with spaces between. A list does not undo those."""

    # Last, because SQLite reads through a long value to reach any column after it.
    columns = models.JSONField(null=True, editable=False)
    """The other columns that it came with, as [name, value] pairs, which keep their order."""
    text = models.TextField(null=True, editable=False)
    """A long text, in Markdown."""
    html = models.TextField(null=True, editable=False)
    """That text as it is shown, since making it would take longer than a vote."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["contest", "number"], name="item_number_once"),
            models.UniqueConstraint(
                fields=["contest", "digest"], condition=Q(digest__isnull=False), name="item_once"
            ),
        ]
        indexes = [
            models.Index(fields=["contest", "status", "number"], name="item_by_status"),
            models.Index(
                fields=["contest", "group", "status", "number", "competitor"],
                condition=Q(group__isnull=False),
                name="item_by_group",
            ),
            models.Index(fields=["file"], condition=Q(file__isnull=False), name="item_by_file"),
            models.Index(
                fields=["contest", "author_key"],
                condition=Q(author_key__isnull=False),
                name="item_by_author",
            ),
        ]

    def __str__(self) -> str:
        return self.title


class ItemReport(models.Model):
    """A visitor's report of an item, until the owner has dealt with it."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="reports")
    item = models.ForeignKey(Item, models.CASCADE, related_name="reports")
    reason = models.TextField("what is wrong with it?", max_length=1000)
    created = models.DateTimeField(auto_now_add=True)
