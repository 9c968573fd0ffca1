"""What every request and reply passes through."""

import ipaddress
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError
from django.http.request import split_domain_port, validate_host
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import activate, deactivate
from django.utils.translation import gettext as _

from facemash.errors import bad_request, unavailable
from ratings.errors import Refusal
from ratings.limits import MEGABYTE, PICTURE_BYTES, UPLOAD_BYTES
from ratings.rates import TooFast
from ratings.views import languages
from ratings.views.pages import error_page

Handler = Callable[[HttpRequest], HttpResponseBase]

_FRAMEABLE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "media-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_POLICY = f"{_FRAMEABLE_POLICY}; frame-ancestors 'none'"

_STAFF_UPLOADS = ("add_items", "votes")
_LOCAL_SUFFIXES = (".local", ".localhost", ".lan", ".home.arpa", ".internal")
_COMPRESSIBLE = ("text/", "application/json", "image/svg")


@lru_cache(maxsize=64)
def _is_our_host(host: str) -> bool:
    name, _ = split_domain_port(host)
    if settings.PUBLIC_URL:
        return validate_host(name, settings.ALLOWED_HOSTS)
    # Any other name could be a stranger's, pointed here to read this site through a browser.
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return bool(name) and ("." not in name or name.endswith(_LOCAL_SUFFIXES))
    return True


def check_host(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path == "/healthz":
            # A load balancer asks each server by its own address, and the answer is no secret.
            request.META["HTTP_HOST"] = "localhost"
        if _is_our_host(request.META.get("HTTP_HOST", "localhost")):
            return get_response(request)
        advice = "If you run it, set FACEMASH_URL to the address that visitors use."
        return error_page(request, 400, "This site does not know that address", advice)

    return middleware


def choose_language(get_response: Handler) -> Handler:
    """A contest's own language takes over once the view has found it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        accepted = request.META.get("HTTP_ACCEPT_LANGUAGE", "")
        activate(languages.of_browser(request.path, accepted))
        try:
            return get_response(request)
        finally:
            deactivate()

    return middleware


def content_security_policy(get_response: Handler) -> Handler:
    """Only a view that is exempt from X-Frame-Options may be framed."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_frameable = getattr(response, "xframe_options_exempt", False)
        response["Content-Security-Policy"] = _FRAMEABLE_POLICY if is_frameable else _POLICY
        return response

    return middleware


class CompressText(GZipMiddleware):
    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        # Compressing the reply to a vote would only cost time, unless it holds long texts.
        is_worth_it = request.method == "GET" or len(getattr(response, "content", "")) > 14_000
        if is_worth_it and response.get("Content-Type", "").startswith(_COMPRESSIBLE):
            return super().process_response(request, response)
        return response


class LimitBodies(MiddlewareMixin):
    """Django's own size limit leaves out files, which the CSRF check would spool to disk."""

    def process_view(
        self, request: HttpRequest, *view_and_arguments: object
    ) -> HttpResponse | None:
        length = request.META.get("CONTENT_LENGTH", "")
        if not length and "HTTP_TRANSFER_ENCODING" in request.META:
            # Django would take such a body to be empty.
            advice = "Send it with a Content-Length header."
            return error_page(request, 411, "That has no length", advice)
        if request.content_type != "multipart/form-data" or request.resolver_match is None:
            return None
        view, limit = request.resolver_match.url_name, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if view == "enter":
            limit = PICTURE_BYTES
        elif view in _STAFF_UPLOADS and request.user.is_staff:
            limit = UPLOAD_BYTES
        if length.isdecimal() and int(length) > limit:
            advice = _("The limit is %(megabytes)s MB at a time.") % {
                "megabytes": limit // MEGABYTE
            }
            return error_page(request, 413, _("That upload is too large"), advice)
        return None


class ExplainFailures(MiddlewareMixin):
    """Turns outages, rate limits and refusals into pages that say what to do."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, TooFast):
            refusal = error_page(request, 429, _("Not so fast"), error.translated(_))
            refusal["Retry-After"] = str(error.values["seconds"])
            return refusal
        if isinstance(error, UnreadablePostError):
            return bad_request(request, error)
        response = unavailable(request, error)
        if response is None and isinstance(error, Refusal):
            return error_page(request, 409, _("That could not be done"), error.translated(_))
        return response
