"""What all pages share. One template serves both a page and its fragment for htmx."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.db.models import TextChoices
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.cache import patch_vary_headers
from django.utils.http import url_has_allowed_host_and_scheme

from ratings.formats.text import one_line
from ratings.views.addresses import lan_urls

_CONTEST_PATH = re.compile(r"/c/[-\w]+/", re.ASCII)


def page(
    request: HttpRequest, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """For an htmx request, `base.html` leaves out everything but the block named `live`."""
    response = render(request, template, {**context, "fragment": is_htmx(request)}, status=status)
    patch_vary_headers(response, ["HX-Request", "Accept-Language"])
    if (shown := request.headers.get("Shown-State")) and "contest" in context:
        response["HX-Refresh"] = str(shown != context["contest"].current_state).lower()
    # Pages may hold hidden results or ballots: not for shared caches, and never reused unchecked.
    response["Cache-Control"] = "private, no-cache"
    return response


def paged(request: HttpRequest, count: int, size: int, name: str = "page") -> "Page[int]":
    """The page that the address asks for, of positions from 0. A wrong number gives the nearest."""
    return Paginator(range(count), size).get_page(request.GET.get(name))


def span(of: "Page[int]") -> slice:
    return slice(max(of.start_index() - 1, 0), of.end_index())


def search_text(request: HttpRequest) -> str:
    return one_line(request.GET.get("q", "")[:100])


def public_address(request: HttpRequest, path: str) -> str:
    """`path` as someone else would reach it."""
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    address = request.build_absolute_uri(path)
    # The owner is often at localhost, where no phone on the Wi-Fi can follow.
    return f"{lan[0]}{path}" if is_this_machine(address) and (lan := lan_urls()) else address


def is_this_machine(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, an empty POST still counts as sent."""
    return request.POST if request.method == "POST" else None


def posted_ids(request: HttpRequest, field: str) -> list[int]:
    """The rows that a page showed beside a button, so that the button acts on no others."""
    words = request.POST.get(field, "").split()
    if not words or not all(word.isdecimal() and len(word) < 19 for word in words):
        raise BadRequest(f"{field} must list ids.")
    return [int(word) for word in words]


def is_stale(request: HttpRequest, *, now: TextChoices, wanted: str) -> bool:
    """Whether a button was pressed on a page that showed some other state, which it then says."""
    if now in (request.POST.get("shown", now), wanted):
        return False
    news = f"Since that page was loaded, its status has become “{now.label}”."
    messages.error(request, f"Nothing was changed. {news}")
    return True


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """To the page of ours that the form was on, with its search and page number."""
    referrer = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(referrer, request.get_host())
    return HttpResponseRedirect(referrer if is_ours else otherwise)


def is_htmx(request: HttpRequest) -> bool:
    return request.META.get("HTTP_HX_REQUEST") == "true"


def error_page(
    request: HttpRequest, status: int, heading: str, advice: str, *, framed: bool = False
) -> HttpResponse:
    if is_htmx(request):
        return HttpResponse(
            f"{heading}. {advice}", status=status, content_type="text/plain; charset=utf-8"
        )
    back = _contest_to_return_to(request, status)
    context = {"heading": heading, "advice": advice, "back": back, "framed": framed}
    return HttpResponse(render_to_string("error.html", context), status=status)


def _contest_to_return_to(request: HttpRequest, status: int) -> str:
    """The front page lists no contest that is secret or by invitation, so it is a poor way out."""
    contest = _CONTEST_PATH.match(request.path)
    is_refusal = status in (403, 404)
    if not contest or (is_refusal and contest[0] == request.path and request.method == "GET"):
        return ""
    # An invitation's cookie is sent only to its own contest.
    is_welcome = hasattr(request, "is_admitted") or "invitation" in request.COOKIES
    return contest[0] if is_welcome or not is_refusal or request.method == "POST" else ""


def safe_to_repeat(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For a view that sees to repeats itself."""
    view.safe_to_repeat = True  # type: ignore[attr-defined]
    return view
