"""Style sheets and scripts, served from where they lie, with no `collectstatic`."""

import zlib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware


def static_url(path: str) -> str:
    """An address that changes with the file, so that browsers may keep it for good."""
    return _versioned.__wrapped__(path) if settings.DEBUG else _versioned(path)


@cache
def _versioned(path: str) -> str:
    found = finders.find(path)
    if found is None:
        raise FileNotFoundError(path)
    return f"{settings.STATIC_URL}{path}?v={zlib.crc32(Path(found).read_bytes()):08x}"


def _missing(request: HttpRequest) -> HttpResponseBase:
    raise Http404


@cache
def _whitenoise() -> WhiteNoiseMiddleware:
    return WhiteNoiseMiddleware(_missing)


def serve(request: HttpRequest, path: str) -> HttpResponseBase:
    """WhiteNoise as a view: its scan stays off start-up, and its look-up off the vote path."""
    response: HttpResponseBase = _whitenoise()(request)
    if "v" in request.GET:
        response["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
