"""Error pages. They touch neither the database nor the session, which may be what failed."""

import logging
import re
import sys

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import REASON_NO_CSRF_COOKIE
from django.utils.translation import gettext as _

from ratings.errors import N_
from ratings.storage.outages import outage
from ratings.views.pages import error_page

logger = logging.getLogger(__name__)

RETRY_ADVICE = N_("That was not confirmed. It is safe to try again.")


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        return error_page(request, 400, _("Too many files at once"), _("Send them as one zip."))
    if isinstance(exception, RequestDataTooBig):
        return error_page(request, 413, _("That is too much text"), _("Upload it as a file."))
    return error_page(request, 400, _("That request made no sense"), _("Go back and try again."))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = str(exception) or _("Your account may not see this page.")
    return error_page(request, 403, _("Not open to you"), advice)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if reason == REASON_NO_CSRF_COOKIE:
        return error_page(
            request, 403, _("A cookie is missing"), _("Allow cookies for this site, and reload.")
        )
    # Django's other reasons begin with what it checked: "CSRF token", "Origin" and so on.
    if not reason.startswith(("Origin", "Referer")):
        return error_page(
            request, 403, _("This page has gone stale"), _("Reload it, and try again.")
        )
    header = request.headers.get("Origin") or request.headers.get("Referer", "")
    if sender := re.match(r"https?://[\w.:\[\]-]{2,}", header):
        ours = settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
        advice = _(
            "It came from %(theirs)s, but this site is at %(ours)s. If you run it and both are "
            "yours, set FACEMASH_URL to the address that visitors use, with its port."
        ) % {"theirs": sender[0], "ours": ours}
        return error_page(request, 403, _("That form came from another address"), advice)
    advice = _("Open this site in a tab of its own. If that fails, something is hiding referrers.")
    return error_page(request, 403, _("Your browser did not say where that form came from"), advice)


def not_found(request: HttpRequest, exception: object) -> HttpResponse:
    return error_page(
        request,
        404,
        _("Nothing here"),
        _("Check the address, or ask whoever sent it for a new link."),
    )


def unavailable(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """The reply to an error, if it is an outage that may pass."""
    if error is None or not (cause := outage(error)):
        return None
    logger.error("%s, at %s: %s", cause.value, request.path, error)
    response = error_page(request, 503, _(cause.value), _(RETRY_ADVICE))
    response["Retry-After"] = "2"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    # An outage comes this far if it struck in middleware, such as while an upload was spooled.
    return unavailable(request, sys.exception()) or error_page(
        request,
        500,
        _("Something broke on our side"),
        _("The error is in the log. Please try again."),
    )
