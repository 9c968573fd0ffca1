"""What chat apps show beside a contest's link."""

from typing import Any

from django.http import HttpRequest

from ratings.limits import SIZES
from ratings.models import Access, Contest, Status
from ratings.views import pages


def preview(request: HttpRequest, contest: Contest) -> dict[str, Any]:
    """They fetch it with no invitation."""
    first = contest.items.filter(status=Status.ACTIVE).order_by("number")
    picture = contest.access != Access.INVITED and first.values_list("picture", flat=True).first()
    image = picture and pages.public_address(request, contest.picture_url(picture, SIZES[1]))
    return {"address": pages.public_address(request, contest.url), "preview_image": image}
