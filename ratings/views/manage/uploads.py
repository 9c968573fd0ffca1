"""Adding items and votes from the browser, through the code that the commands use."""

import io
import json
from dataclasses import astuple
from typing import Any, BinaryIO, cast

from django.contrib import messages
from django.core import signing
from django.core.exceptions import BadRequest
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from ratings import limits, tasks
from ratings.editing.forms import PICTURE_TYPES
from ratings.errors import InvalidInput
from ratings.exports.votes import votes_file
from ratings.formats import sources
from ratings.formats.item_lists import ItemList, read_items, read_pasted
from ratings.formats.text import extension_of, one_line
from ratings.imports.item_import import import_items
from ratings.imports.item_matching import match_rows
from ratings.jobs import queue
from ratings.models import Contest, Job
from ratings.results import cache
from ratings.storage import files
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.downloads import attachment

_PREVIEW_ROWS = 100
_QUICK_ROWS = 2000
_QUICK_LOG_BYTES = limits.MEGABYTE


def _named(upload: "UploadedFile[Any]") -> tuple[str, BinaryIO]:
    return one_line(upload.name or ""), cast(BinaryIO, upload.file)


@managed
def add_items(request: HttpRequest, contest: Contest) -> HttpResponse:
    context: dict[str, Any] = {
        "contest": contest,
        "list_extensions": sources.LIST_EXTENSIONS,
        "picture_types": PICTURE_TYPES,
        "most_bytes": limits.UPLOAD_BYTES,
    }
    if request.method != "POST":
        return pages.page(request, "manage/add_items.html", context)
    if "pictures" in request.FILES:
        return _add_pictures(request, contest)
    try:
        return _preview(request, contest, _read_list(request))
    except InvalidInput as error:
        return pages.page(request, "manage/add_items.html", context | {"refusal": error}, 400)


def _add_pictures(request: HttpRequest, contest: Contest) -> HttpResponse:
    """`upload.js` sends one file a request. Without JavaScript they all come at once."""
    loose, queued = [], False
    for name, file in map(_named, request.FILES.getlist("pictures")):
        if extension_of(name) == "zip":
            path, queued = files.hold_upload(contest, file), True
            tasks.submit(
                contest, Job.Kind.ADD_FILES, f"Adding {name}", quick=False, name=name, path=path
            )
        else:
            # Django drops a file's folder from its name, so it comes in a field of its own.
            loose.append((one_line(request.POST.get("folder", ""))[-200:] + name, file))
    outcome = import_items(contest, loose)
    if request.headers.get("Accept") == "application/json":
        problem = " ".join(each.reason for each in outcome.problems)
        duplicate = " ".join(each.reason for each in outcome.duplicates)
        if outcome.repaired:
            duplicate = "It is in the contest already. Its missing files have been put back."
        return JsonResponse(
            {"added": outcome.added, "queued": queued, "problem": problem, "duplicate": duplicate}
        )
    if loose:
        job = Job(contest=contest, kind=Job.Kind.ADD_FILES, label="Adding pictures")
        queue.record(job, queue.Outcome(outcome.summary(), outcome.details()))
    return redirect("add_items", contest.slug)


def _read_list(request: HttpRequest) -> ItemList:
    if uploads := request.FILES.getlist("list"):
        return read_items(*_named(uploads[0]))
    if not request.POST.get("pasted", "").strip():
        raise InvalidInput("Paste a list or choose a file first.")
    return read_pasted(request.POST["pasted"])


def _preview(request: HttpRequest, contest: Contest, listed: ItemList) -> HttpResponse:
    rows = json.dumps([astuple(row) for row in listed.rows]).encode()
    held = {"path": files.hold_upload(contest, io.BytesIO(rows)), "rows": len(listed.rows)}
    context = {
        "contest": contest,
        "listed": listed,
        "shown": _PREVIEW_ROWS,
        "match": match_rows(contest, listed.rows),
        "held": signing.dumps(held, salt=f"list {contest.pk}"),
    }
    return pages.page(request, "manage/preview.html", context)


@managed
@require_POST
def confirm_list(request: HttpRequest, contest: Contest) -> HttpResponse:
    try:
        held = signing.loads(request.POST.get("held", ""), salt=f"list {contest.pk}")
    except signing.BadSignature as error:
        raise BadRequest from error
    quick = held["rows"] + contest.counters.last_item <= _QUICK_ROWS
    tasks.submit(contest, Job.Kind.ADD_ROWS, "Adding the list", quick=quick, path=held["path"])
    return redirect("items", contest.slug)


@managed
def votes_page(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.method != "POST":
        return pages.page(request, "manage/votes.html", {"contest": contest})
    for upload in request.FILES.getlist("log"):
        name, file = _named(upload)
        quick = cache.is_small(contest.counters) and (upload.size or 0) <= _QUICK_LOG_BYTES
        path = files.hold_upload(contest, file)
        tasks.submit(
            contest, Job.Kind.ADD_VOTES, f"Adding {name}", quick=quick, name=name, path=path
        )
    if "log" not in request.FILES:
        messages.error(request, "Choose a file first.")
    return redirect("votes", contest.slug)


@managed
@require_safe
def download_votes(request: HttpRequest, contest: Contest, file_format: str) -> HttpResponseBase:
    pieces = votes_file(contest, file_format, everything="all" in request.GET)
    return attachment(request, pieces, f"{contest.slug}-votes", file_format)
