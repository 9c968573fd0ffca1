"""The things that voters compare."""

import unicodedata

from anyascii import anyascii
from django.db import models
from django.db.models import Q

from ratings import limits
from ratings.models.contests import Contest


def unaccented(text: str) -> str:
    """Text without letter case, accents or odd spacing."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in decomposed if not "\u0300" <= letter <= "\u036f")
    return " ".join(text.casefold().split())


def folded(text: str) -> str:
    """Names and titles as they are compared: also as any keyboard would type them."""
    text = unaccented(text.replace("´", "'").replace("`", "'"))
    return text if text.isascii() else " ".join(text.translate(_PLAIN_FORMS).casefold().split())


class _PlainForms(dict[int, str]):
    """For `str.translate`: ø is o and ’ is '. Other scripts stay, or their names would merge."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category, name = unicodedata.category(character), unicodedata.name(character, "")
        if category == "Cf":
            character = ""
        elif category.startswith("P") or name.startswith(("LATIN", "MODIFIER LETTER")):
            character = anyascii(character)
        self[code] = character
        return character


_PLAIN_FORMS = _PlainForms()


class Status(models.TextChoices):
    ACTIVE = "active", "In the contest"
    RETIRED = "retired", "Retired"
    PENDING = "pending", "Awaiting approval"
    DELETED = "deleted", "Deleted"
    STAGED = "staged", "Being imported"


class Item(models.Model):
    contest = models.ForeignKey(Contest, models.CASCADE, related_name="items", db_index=False)
    number = models.PositiveIntegerField(editable=False)
    """Counts from 1 within the contest. Votes, ratings and the public know an item by this."""
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    description = models.TextField(max_length=limits.DESCRIPTION_LENGTH, blank=True)
    link = models.URLField(max_length=limits.LINK_LENGTH, blank=True)
    author = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    picture = models.CharField(max_length=40, null=True, editable=False)
    """A random file name, shared by the picture's sizes."""
    width = models.PositiveIntegerField(default=0, editable=False)
    height = models.PositiveIntegerField(default=0, editable=False)
    consented_at = models.DateTimeField(null=True, editable=False)
    """When a visitor who submitted this confirmed their right to, and anyone pictured's consent."""

    # Keys for matching. NULL keeps the many items without one out of the indexes.
    author_key = models.TextField(null=True, editable=False)
    file_key = models.TextField(null=True, editable=False)
    """The picture's file name and nearest folders, by which a list's row finds it."""
    digest = models.CharField(max_length=64, null=True, editable=False)
    """Of the content as first imported, so that a second import adds nothing, even after edits."""
    log_id = models.TextField(null=True, editable=False)
    """The id that an imported vote log gave the item."""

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
                fields=["contest", "picture"],
                condition=Q(picture__isnull=False),
                name="item_by_picture",
            ),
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
