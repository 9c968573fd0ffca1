"""What chat apps show beside a link."""

from typing import Any

from django.http import HttpRequest

from ratings.limits import SIZES
from ratings.models import Access, Contest, File, ShownFile, Status
from ratings.views import pages


def preview(request: HttpRequest, contest: Contest) -> dict[str, Any]:
    """Of a contest's own link."""
    active = contest.items.filter(status=Status.ACTIVE).select_related("file").order_by("number")
    first = active.first()
    return preview_of(request, contest, contest.url, first.file if first else None)


def preview_of(
    request: HttpRequest, contest: Contest, path: str, file: File | ShownFile | None
) -> dict[str, Any]:
    """They fetch the picture with no invitation."""
    image = None
    if file and contest.access != Access.INVITED:
        image = pages.public_address(request, contest.picture_url(file, SIZES[1]))
    return {"address": pages.public_address(request, path), "preview_image": image}
