"""Adding items from the browser, through the code that the commands use."""

from typing import Any, BinaryIO, cast

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from ratings import limits, tasks
from ratings.editing.forms import PICTURE_TYPES
from ratings.errors import InvalidInput
from ratings.formats import sources
from ratings.formats.reading import Choices
from ratings.formats.text import extension_of, one_line, size_of
from ratings.imports import uploads
from ratings.imports.item_import import import_items
from ratings.imports.outcomes import ItemImport
from ratings.jobs import queue
from ratings.models import Contest, Job
from ratings.storage import files
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.manage import previews

_ANSWERS = {"folders": ("group", "system"), "read-as": ("text",)}
_QUICK_BYTES = 5 * limits.MEGABYTE


def _takes_long(name: str, size: int) -> bool:
    extension = extension_of(name)
    if extension in (*sources.SOUND_EXTENSIONS, "pdf"):
        return size > _QUICK_BYTES
    return extension in (*sources.VIDEO_EXTENSIONS, "zip")


def named(upload: "UploadedFile[Any]") -> tuple[str, BinaryIO]:
    return one_line(upload.name or ""), cast(BinaryIO, upload.file)


@managed
def add_items(request: HttpRequest, contest: Contest) -> HttpResponse:
    if "pictures" in request.FILES:
        return _add_files(request, contest)
    held = [uploads.hold(contest, *named(each)) for each in request.FILES.getlist("list")]
    if (pasted := request.POST.get("pasted", "")).strip():
        held.append(uploads.hold_pasted(contest, pasted))
    if held:
        return previews.start(contest, "items", held)
    if request.method == "POST":
        messages.error(request, "Paste a list or choose a file first.")
        return redirect("add_items", contest.slug)
    context = {
        "contest": contest,
        "list_extensions": sources.LIST_EXTENSIONS,
        "text_extensions": sources.TEXT_EXTENSIONS,
        "media_types": ",.".join(
            [PICTURE_TYPES, *sources.MEDIA_EXTENSIONS, *sources.TEXT_EXTENSIONS]
        ),
        "most_bytes": limits.UPLOAD_BYTES,
        "pasted": _pasted_before(request, contest),
    }
    return pages.page(request, "manage/add_items.html", context)


def _add_files(request: HttpRequest, contest: Contest) -> HttpResponse:
    """`upload.js` sends one file a request. Without JavaScript they all come at once."""
    answers = {
        question: answer
        for question, allowed in _ANSWERS.items()
        if (answer := request.POST.get(question, "")) in allowed
    }
    loose, queued = [], False
    for own_name, file in map(named, request.FILES.getlist("pictures")):
        # Django drops a file's folder from its name, so it comes in a field of its own.
        name = one_line(request.POST.get("folder", ""))[:400] + own_name
        if _takes_long(name, size_of(file)):
            held, queued = {"name": name, "path": files.hold_upload(contest, file)}, True
            tasks.submit(
                contest, Job.Kind.ADD_FILES, f"Adding {name}", quick=False, **held, **answers
            )
        else:
            loose.append((name, file))
    try:
        outcome = import_items(contest, loose, choices=Choices(answers))
    except InvalidInput as error:
        outcome = ItemImport(problems=[sources.Problem(name, str(error))])
    if request.headers.get("Accept") == "application/json":
        refusals = (str(error) for _, error in outcome.refused)
        problem = " ".join([*(each.reason for each in outcome.problems), *refusals])
        duplicate = " ".join(each.reason for each in outcome.duplicates)
        if outcome.repaired:
            duplicate = "It is in the contest already. Its missing files have been put back."
        return JsonResponse(
            {
                "added": len(outcome.added) + len(outcome.prompts) + outcome.updated,
                "queued": queued,
                "problem": problem,
                "duplicate": duplicate,
                "note": " ".join(
                    [*outcome.notes(), *(q.text for r in outcome.readings for q in r.questions)]
                ),
            }
        )
    if loose:
        job = Job(contest=contest, kind=Job.Kind.ADD_FILES, label="Adding files")
        queue.record(job, queue.Outcome(outcome.summary(), outcome.details()))
    return redirect("add_items", contest.slug)


def _pasted_before(request: HttpRequest, contest: Contest) -> str:
    """The text of the preview that was cancelled."""
    number = request.GET.get("preview", "")
    if not (number.isdecimal() and len(number) < 19):
        return ""
    job = contest.jobs.filter(kind=Job.Kind.PREVIEW, pk=number).first()
    return uploads.pasted_text(previews.uploads_of(job)) if job else ""
