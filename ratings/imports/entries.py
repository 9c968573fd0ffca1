"""An item that a visitor submits. Nobody but the owner sees it until it is approved."""

from typing import Any

from django.core import signing
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from ratings.editing import items
from ratings.errors import N_, InvalidInput
from ratings.formats.item_lists import Row
from ratings.formats.text import digest_of_file, one_line
from ratings.imports.entry_pictures import prepare_upload
from ratings.imports.file_import import store_picture
from ratings.imports.item_matching import digest_of
from ratings.models import Contest, File, Item, Status
from ratings.storage import files

MOST_WAITING = 2000
UNUSABLE = "unusable"
"""In place of a kept picture's token: one was chosen, so the entry must not go without."""

_FILE_FIELDS = ("name", "extension", "path", "width", "height")


def keep_picture(contest: Contest, upload: "UploadedFile[Any]") -> str:
    """Store an entry's picture for a while. Returns a token for `submit`."""
    _check_room(contest)
    digest, picture = digest_of_file(upload), prepare_upload(upload)
    file = store_picture(files.reserve(contest), picture, one_line(upload.name or ""))
    fields = {name: getattr(file, name) for name in _FILE_FIELDS}
    return signing.dumps([digest, fields], salt=_salt(contest))


def name_of(contest: Contest, kept: str) -> str:
    """The file name of a kept picture, or "" if there is none."""
    _, file = _opened(contest, kept)
    return file.path if file else ""


def submit(contest: Contest, text: Item, kept: str) -> None:
    _check_room(contest)
    fields = {name: getattr(text, name) for name in items.TEXT_FIELDS}
    digest, file = _opened(contest, kept)
    if kept and not file:
        raise InvalidInput(N_("Choose your picture again, or tick “Send it without a picture”."))
    item = Item(status=Status.PENDING, consented_at=timezone.now(), file=file, **fields)
    # Apart from lists' digests, so that an entry cannot keep the owner from adding the same.
    item.digest = digest or f"entry {digest_of(Row(**fields))}"
    if not items.add(contest, item):
        raise InvalidInput(N_("That has been entered already."))


def _check_room(contest: Contest) -> None:
    if contest.items.filter(status=Status.PENDING).count() >= MOST_WAITING:
        raise InvalidInput(N_("Too many entries are waiting for approval. Please try again later."))


def _opened(contest: Contest, kept: str) -> tuple[str, File | None]:
    """The kept picture's digest and file."""
    try:
        digest, fields = signing.loads(kept, salt=_salt(contest), max_age=files.UNUSED_SECONDS)
    except signing.BadSignature:
        return "", None
    return digest, File(contest=contest, **fields)


def _salt(contest: Contest) -> str:
    return f"entry's file {contest.pk}"
