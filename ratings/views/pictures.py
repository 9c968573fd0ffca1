"""Serves a picture to those who may see its item now."""

from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ratings.limits import SIZES
from ratings.models import Item, Status
from ratings.storage import files
from ratings.views import access

CONTENT_TYPES = {"jpg": "image/jpeg", "webp": "image/webp"}


@require_safe
def picture(request: HttpRequest, slug: str, size: int, name: str) -> HttpResponse:
    contest = access.visible_contest(request, slug)
    status = Item.objects.filter(file=name.partition(".")[0], contest=contest).values_list(
        "status", flat=True
    )[:1]
    if size not in SIZES or not status:
        raise Http404
    if status[0] != Status.ACTIVE and not contest.is_managed_by(request.user):
        raise Http404
    try:
        with default_storage.open(files.picture_path(contest.pk, name, size)) as file:
            data = file.read()
    except FileNotFoundError as error:
        raise Http404 from error
    # Never in a shared cache, which would go on serving a picture that was taken down.
    headers = {"Cache-Control": "private, max-age=2592000, immutable"}
    return HttpResponse(data, content_type=CONTENT_TYPES[name.rpartition(".")[2]], headers=headers)
