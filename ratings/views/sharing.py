"""The ways that a contest's address is passed on."""

import io
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ratings.limits import SIZES
from ratings.models import Access, Contest, Status
from ratings.views import access, pages


def preview(request: HttpRequest, contest: Contest) -> dict[str, Any]:
    """What chat apps show beside the link. They fetch it with no invitation."""
    first = contest.items.filter(status=Status.ACTIVE).order_by("number")
    picture = contest.access != Access.INVITED and first.values_list("picture", flat=True).first()
    image = picture and pages.public_address(request, contest.picture_url(picture, SIZES[1]))
    return {"address": pages.public_address(request, contest.url), "preview_image": image}


@require_safe
def qr_code(request: HttpRequest, slug: str) -> HttpResponse:
    import segno

    contest = access.visible_contest(request, slug)
    drawing = io.BytesIO()
    code = segno.make_qr(pages.public_address(request, contest.url), error="m")
    code.save(drawing, kind="svg", omitsize=True, light="#fff")
    headers = {"Cache-Control": "private, no-cache"}
    return HttpResponse(drawing.getvalue(), content_type="image/svg+xml", headers=headers)
