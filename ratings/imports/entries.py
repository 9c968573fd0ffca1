"""An item that a visitor submits. Nobody but the owner sees it until it is approved."""

from typing import Any

from django.core import signing
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from ratings.editing import items
from ratings.errors import InvalidInput
from ratings.formats.item_lists import Row
from ratings.formats.text import digest_of_file, one_line
from ratings.imports.entry_pictures import prepare_upload
from ratings.imports.item_import import picture_item
from ratings.imports.item_matching import digest_of
from ratings.models import Contest, Item, Status
from ratings.storage import files

MOST_WAITING = 2000
UNUSABLE = "unusable"
"""In place of a kept picture's token: one was chosen, so the entry must not go without."""

_PICTURE_FIELDS = ("picture", "width", "height", "file_key")


def keep_picture(contest: Contest, upload: "UploadedFile[Any]") -> str:
    """Store an entry's picture for a while. Returns a token for `submit`."""
    _check_room(contest)
    name, digest = one_line(upload.name or ""), digest_of_file(upload)
    picture = prepare_upload(upload)
    item = picture_item(contest, files.reserve(contest), picture, name)
    fields = {field: getattr(item, field) for field in _PICTURE_FIELDS}
    return signing.dumps([name, fields | {"digest": digest}], salt=_salt(contest))


def name_of(contest: Contest, kept: str) -> str:
    """The file name of a kept picture, or "" if there is none."""
    return _opened(contest, kept)[0]


def submit(contest: Contest, text: Item, kept: str) -> None:
    _check_room(contest)
    fields = {name: getattr(text, name) for name in items.TEXT_FIELDS}
    _, picture = _opened(contest, kept)
    if kept and not picture:
        raise InvalidInput("Choose your picture again, or tick “Send it without a picture”.")
    # Apart from lists' digests, so that an entry cannot keep the owner from adding the same.
    content = fields | (picture or {"digest": f"entry {digest_of(Row(**fields))}"})
    if not items.add(contest, Item(status=Status.PENDING, consented_at=timezone.now(), **content)):
        raise InvalidInput("That has been entered already.")


def _check_room(contest: Contest) -> None:
    if contest.items.filter(status=Status.PENDING).count() >= MOST_WAITING:
        raise InvalidInput("Too many entries are waiting for approval. Please try again later.")


def _opened(contest: Contest, kept: str) -> tuple[str, dict[str, Any]]:
    try:
        name, fields = signing.loads(kept, salt=_salt(contest), max_age=files.PENDING_SECONDS)
    except signing.BadSignature:
        return "", {}
    return name, fields


def _salt(contest: Contest) -> str:
    return f"entry {contest.pk}"
