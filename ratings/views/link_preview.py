"""What chat apps show beside a contest's link."""

from typing import Any

from django.http import HttpRequest

from ratings.limits import SIZES
from ratings.models import Access, Contest, Status
from ratings.views import pages


def preview(request: HttpRequest, contest: Contest) -> dict[str, Any]:
    """They fetch it with no invitation."""
    active = contest.items.filter(status=Status.ACTIVE).select_related("file").order_by("number")
    first = None if contest.access == Access.INVITED else active.first()
    file = first.file if first else None
    image = file and pages.public_address(request, contest.picture_url(file, SIZES[1]))
    return {"address": pages.public_address(request, contest.url), "preview_image": image}
