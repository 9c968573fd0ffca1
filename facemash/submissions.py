"""A form that is sent twice, as by a double click, is acted on once, and both get its outcome.

Each browser's latest form is remembered by a digest. A page's CSRF token is masked afresh every
time it is drawn, so the same answers given on a newly loaded page are a new form.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress

from django.contrib import messages
from django.db import Error, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH

from ratings.formats.text import digest_of_file
from ratings.models import Submission
from ratings.request_slots import release_slot
from ratings.views.addresses import keyed_hash

_REPEAT_SECONDS = 10
"""This long after its outcome, the same form counts as sent again on purpose."""
_SLOW_SECONDS = 120
"""The same, for a copy that must upload its files again, or whose first has no outcome yet."""

_NAVIGATION_STATUSES = (302, 303)


class ActOnce:
    """It comes after the CSRF check, and inside the middleware for sessions and messages."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if submission := getattr(request, "submission", None):
            # The action is done, and must not be reported as failed because this was.
            with suppress(Error):
                _remember(submission, request, response)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        if (
            request.method != "POST"
            or hasattr(view, "safe_to_repeat")
            or not _is_from_page(request)
        ):
            return None
        browser, digest = keyed_hash(request.META["CSRF_COOKIE"]), _digest(request)
        submission = Submission(browser=browser, digest=digest)
        while earlier := _begin(submission, has_files=bool(request.FILES)):
            if earlier.location:
                return _same_outcome(request, earlier)
            with release_slot():
                time.sleep(0.1)
        request.submission = submission  # type: ignore[attr-defined]
        return None


def _is_from_page(request: HttpRequest) -> bool:
    """A script that sends its cookie's unmasked token may well mean the same thing twice."""
    is_masked = len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    return is_masked and "CSRF_COOKIE" in request.META and request.accepts("text/html")


def _digest(request: HttpRequest) -> str:
    files = [
        (field, upload.name, digest_of_file(upload))
        for field, chosen in request.FILES.lists()
        for upload in chosen
    ]
    return keyed_hash(json.dumps([request.get_full_path(), list(request.POST.lists()), files]))


def _begin(submission: Submission, *, has_files: bool) -> Submission | None:
    """Note that a form is being acted on. If it is a repeat, return the first instead."""
    submission.time = time.time()
    with transaction.atomic():
        latest, _ = Submission.objects.select_for_update().get_or_create(
            browser=submission.browser, defaults={"time": 0}
        )
        seconds = _SLOW_SECONDS if has_files or not latest.location else _REPEAT_SECONDS
        if latest.digest == submission.digest and submission.time < latest.time + seconds:
            return latest
        submission.save()
    return None


def _remember(submission: Submission, request: HttpRequest, response: HttpResponseBase) -> None:
    """Forms that change something end in a redirect. A refused one may simply be sent again."""
    row = Submission.objects.filter(browser=submission.browser, digest=submission.digest)
    with transaction.atomic():
        # A sign-in is repeated too: the browser may have dropped the reply with its cookie.
        if response.status_code in _NAVIGATION_STATUSES and not request.session.modified:
            row.update(time=time.time(), location=response["Location"], messages=_unread(request))
        else:
            row.delete()


def _same_outcome(request: HttpRequest, first: Submission) -> HttpResponse:
    unread = _unread(request)
    for level, text in first.messages:
        if [level, text] not in unread:
            messages.add_message(request, level, text)
    return HttpResponseRedirect(first.location)


def _unread(request: HttpRequest) -> list[list[object]]:
    waiting = messages.get_messages(request)
    found: list[list[object]] = [[message.level, str(message)] for message in waiting]
    waiting.used = False  # type: ignore[union-attr]
    return found
