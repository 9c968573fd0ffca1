"""What every request and reply passes through."""

import ipaddress
from collections.abc import Callable
from functools import lru_cache

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError
from django.http.request import split_domain_port, validate_host
from django.middleware.gzip import GZipMiddleware

from facemash.errors import bad_request, unavailable
from ratings.errors import Refusal
from ratings.limits import MEGABYTE, PICTURE_BYTES, UPLOAD_BYTES
from ratings.rates import TooFast
from ratings.views.pages import error_page

POLICY_HEADER = "Content-Security-Policy"
FRAMEABLE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
POLICY = f"{FRAMEABLE_POLICY}; frame-ancestors 'none'"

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


class Guard:
    """Refuses wrong hosts and oversized bodies, sets the CSP, and explains outages and limits."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.gzip = GZipMiddleware(get_response)

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path == "/healthz":
            # A load balancer asks each server by its own address, and the answer is no secret.
            request.META["HTTP_HOST"] = "localhost"
        if "HTTP_TRANSFER_ENCODING" in request.META and not request.META.get("CONTENT_LENGTH"):
            # Django would take such a body to be empty.
            advice = "Send it with a Content-Length header."
            response: HttpResponseBase = error_page(request, 411, "That has no length", advice)
        elif _is_our_host(request.META.get("HTTP_HOST", "localhost")):
            response = self.get_response(request)
        else:
            response = error_page(
                request,
                400,
                "This site does not know that address",
                "If you run it, set FACEMASH_URL to the address that visitors use.",
            )
        frameable = getattr(response, "xframe_options_exempt", False)
        response[POLICY_HEADER] = FRAMEABLE_POLICY if frameable else POLICY
        # Replies to votes fit in one packet, so compressing them would only cost time.
        if request.method == "GET" and response.get("Content-Type", "").startswith(_COMPRESSIBLE):
            return self.gzip.process_response(request, response)
        return response

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        """Django's own size limit leaves out files, which the CSRF check would spool to disk."""
        if request.content_type != "multipart/form-data" or request.resolver_match is None:
            return None
        view, limit = request.resolver_match.url_name, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if view == "enter":
            limit = PICTURE_BYTES
        elif view in _STAFF_UPLOADS and request.user.is_staff:
            limit = UPLOAD_BYTES
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and int(length) > limit:
            advice = f"The limit is {limit // MEGABYTE:,} MB at a time."
            return error_page(request, 413, "That upload is too large", advice)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, TooFast):
            refusal = error_page(request, 429, "Not so fast", str(error))
            refusal["Retry-After"] = error.seconds
            return refusal
        if isinstance(error, UnreadablePostError):
            return bad_request(request, error)
        response = unavailable(request, error)
        if response is None and isinstance(error, Refusal):
            return error_page(request, 409, "That could not be done", str(error))
        return response
