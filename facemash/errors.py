"""Error pages. They touch neither the database nor the session, which may be what failed."""

import logging
import sys

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from facemash.storage import outage
from facemash.templating import is_htmx

logger = logging.getLogger(__name__)

RETRY_ADVICE = "That was not confirmed. It is safe to try again."


def error_page(request: HttpRequest, status: int, heading: str, advice: str) -> HttpResponse:
    if is_htmx(request):
        return HttpResponse(
            f"{heading}. {advice}", status=status, content_type="text/plain; charset=utf-8"
        )
    context = {"status": status, "heading": heading, "advice": advice}
    return HttpResponse(render_to_string("error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        return error_page(request, 400, "Too many files at once", "Send them as one zip.")
    if isinstance(exception, RequestDataTooBig):
        return error_page(request, 413, "That is too much text", "Upload it as a file.")
    return error_page(request, 400, "That request made no sense", "Go back and try again.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = str(exception) or "Your account may not see this page."
    return error_page(request, 403, "Not open to you", advice)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(
        request, 403, "This page has gone stale", "Allow cookies for this site, and reload."
    )


def not_found(request: HttpRequest, exception: object) -> HttpResponse:
    return error_page(
        request, 404, "Nothing here", "Check the address, or ask whoever sent it for a new link."
    )


def unavailable(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """The reply to an error, if it is an outage that may pass."""
    if error is None or not (heading := outage(error)):
        return None
    logger.error("%s, at %s: %s", heading, request.path, error)
    response = error_page(request, 503, heading, RETRY_ADVICE)
    response["Retry-After"] = "2"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    # An outage comes this far if it struck in middleware, such as while an upload was spooled.
    return unavailable(request, sys.exception()) or error_page(
        request, 500, "Something broke on our side", "The error is in the log. Please try again."
    )
