"""A contest's address as a QR code."""

import io

import segno
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ratings.views import access, pages


@require_safe
def qr_code(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.visible_contest(request, slug)
    drawing = io.BytesIO()
    code = segno.make_qr(pages.public_address(request, contest.url), error="m")
    code.save(drawing, kind="svg", omitsize=True, light="#fff")
    headers = {"Cache-Control": "private, no-cache"}
    return HttpResponse(drawing.getvalue(), content_type="image/svg+xml", headers=headers)
