"""An item that a visitor submits. Nobody but the owner sees it until it is approved."""

import hashlib
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from ratings.editing.items import TEXT_FIELDS
from ratings.files.errors import BadFile
from ratings.files.item_import import add_or_erase, picture_item
from ratings.files.item_lists import Row
from ratings.files.item_matching import digest_of
from ratings.models import Contest, Item, Status

MOST_WAITING = 2000


def submit(contest: Contest, text: Item, upload: "UploadedFile[Any] | None") -> None:
    if contest.items.filter(status=Status.PENDING).count() >= MOST_WAITING:
        raise BadFile("Too many entries are waiting for approval. Please try again later.")
    fields = {name: getattr(text, name) for name in TEXT_FIELDS}
    if upload:
        data = upload.read()
        item = picture_item(contest, upload.name or "", data, hashlib.sha256(data).hexdigest())
    else:
        # Apart from lists' digests, so that an entry cannot keep the owner from adding the same.
        item = Item(digest=f"entry {digest_of(Row(**fields))}")
    vars(item).update(fields, status=Status.PENDING, consented_at=timezone.now())
    if not add_or_erase(contest, item):
        raise BadFile("That has been entered already.")
