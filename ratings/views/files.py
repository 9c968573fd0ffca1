"""Serves a picture, sound, video or page to those who may see it now."""

import re
from collections.abc import Iterator

from django.core.files.storage import default_storage
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.views.decorators.http import require_safe

from ratings.limits import SIZES
from ratings.models import Contest, File, Item, Status
from ratings.storage import files
from ratings.views import access

CONTENT_TYPES = {
    **{"jpg": "image/jpeg", "webp": "image/webp", "mp4": "video/mp4", "webm": "video/webm"},
    **{"mp3": "audio/mpeg", "m4a": "audio/mp4", "weba": "audio/webm", "ogg": "audio/ogg"},
    **{"flac": "audio/flac", "wav": "audio/wav"},
}

# Never in a shared cache, which would go on serving a file that was taken down.
_CACHING = {"Cache-Control": "private, max-age=2592000, immutable"}
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_PIECE = 1_000_000


def _contest_showing(request: HttpRequest, slug: str, name: str) -> Contest:
    contest = access.visible_contest(request, slug)
    status = Item.objects.filter(file=name, contest=contest).values_list("status", flat=True)[:1]
    if not status and contest.groups.filter(file=name).exists():
        return contest
    if not status or not (status[0] == Status.ACTIVE or contest.is_managed_by(request.user)):
        raise Http404
    return contest


@require_safe
def picture(request: HttpRequest, slug: str, size: int, name: str) -> HttpResponse:
    stem, _, extension = name.partition(".")
    contest = _contest_showing(request, slug, stem)
    if size not in SIZES:
        raise Http404
    try:
        with default_storage.open(files.picture_path(contest.pk, name, size)) as file:
            data = file.read()
    except FileNotFoundError as error:
        raise Http404 from error
    return HttpResponse(data, content_type=CONTENT_TYPES[extension], headers=_CACHING)


@require_safe
def media(request: HttpRequest, slug: str, name: str, page: int) -> HttpResponseBase:
    """Safari plays nothing without ranges, and no browser can seek without them."""
    _contest_showing(request, slug, name)
    try:
        file = File.objects.get(name=name)
        path = dict(enumerate(files.part_paths(file), 1 if file.pages else 0))[page]
        size = default_storage.size(path)
    except (File.DoesNotExist, KeyError, FileNotFoundError) as error:
        raise Http404 from error
    asked = _range(request.headers.get("Range", ""), size)
    headers = _CACHING | {"Accept-Ranges": "bytes", "ETag": f'"{name}-{page}"'}
    if asked is not None and not asked:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    if asked:
        headers["Content-Range"] = f"bytes {asked.start}-{asked.stop - 1}/{size}"
    wanted = asked or range(size)
    return StreamingHttpResponse(
        _pieces(path, wanted) if request.method == "GET" else (),
        status=206 if asked else 200,
        content_type=CONTENT_TYPES[path.rpartition(".")[2]],
        headers=headers | {"Content-Length": str(len(wanted))},
    )


def _range(header: str, size: int) -> range | None:
    """None for a header that RFC 9110 lets us ignore, such as one with several ranges."""
    found = _RANGE.fullmatch(header)
    if not found or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last or size) + 1, size))


def _pieces(path: str, wanted: range) -> Iterator[bytes]:
    for start in wanted[::_PIECE]:
        yield default_storage.read_range(path, start, min(_PIECE, wanted.stop - start))  # type: ignore[attr-defined]
