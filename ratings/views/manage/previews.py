"""The preview of a list or a vote log: the owner's choices, and then the import itself."""

import msgspec
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from ratings import limits, tasks
from ratings.formats import item_lists, vote_columns
from ratings.formats.reading import FILE_QUESTIONS, Choices, Reading
from ratings.imports.uploads import PASTED, Preview, Upload
from ratings.models import Contest, Job
from ratings.results import cache
from ratings.views import pages
from ratings.views.access import managed
from ratings.wording import listed

_QUICK_BYTES = limits.MEGABYTE
_NO_ROLE = "-"


def _is_quick(contest: Contest, uploads: list[Upload]) -> bool:
    return cache.is_small(contest.counters) and sum(each.size for each in uploads) <= _QUICK_BYTES


def start(contest: Contest, holds: str, uploads: list[Upload]) -> HttpResponse:
    """`holds` is "items" or "votes", as the page that took the uploads expects."""
    job = tasks.submit(
        contest,
        Job.Kind.PREVIEW,
        f"Reading {listed([upload.name for upload in uploads])}",
        quick=_is_quick(contest, uploads),
        holds=holds,
        held=msgspec.to_builtins(uploads),
    )
    return redirect("preview", contest.slug, job.pk)


def uploads_of(job: Job) -> list[Upload]:
    return msgspec.convert(job.arguments["held"], list[Upload])


@managed
def preview(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    job = contest.jobs.filter(kind=Job.Kind.PREVIEW, pk=number).first()
    if job is None:
        advice = "A preview is kept for a day. Add the file again."
        return pages.error_page(request, 404, "That preview has expired", advice)
    shown = msgspec.convert(job.details[0], Preview) if job.details else None
    if request.method == "POST" and shown:
        return _answer(request, contest, job, shown)
    holds, uploads = job.arguments["holds"], uploads_of(job)
    is_pasted = any(upload.name == PASTED for upload in uploads)
    start_page = reverse("add_items" if holds == "items" else "votes", args=[contest.slug])
    context = {
        "contest": contest,
        "job": job,
        "tab": shown.holds if shown else holds,
        "shown": shown,
        "roles": item_lists.NAMES if shown and shown.holds == "items" else vote_columns.NAMES,
        "no_role": _NO_ROLE,
        "file_questions": FILE_QUESTIONS,
        "pasted": PASTED,
        "cancel": f"{start_page}?preview={job.pk}" if is_pasted else start_page,
    }
    response = pages.page(request, "manage/preview.html", context)
    if pages.is_htmx(request) and job.is_finished:
        response["HX-Refresh"] = "true"
    return response


def _answer(request: HttpRequest, contest: Contest, job: Job, shown: Preview) -> HttpResponse:
    """Choices that have not been previewed are previewed, whichever button was pressed."""
    uploads = uploads_of(job)
    for at, (upload, reading) in enumerate(zip(uploads, shown.readings, strict=True)):
        upload.choices = _choices(request.POST, at, reading)
    if uploads != uploads_of(job) or "add" not in request.POST or not shown.fingerprint:
        return start(contest, job.arguments["holds"], uploads)
    tasks.submit(
        contest,
        Job.Kind.IMPORT,
        f"Adding {listed([upload.name.replace(PASTED, PASTED.lower()) for upload in uploads])}",
        quick=_is_quick(contest, uploads),
        holds=shown.holds,
        held=job.arguments["held"],
        fingerprint=shown.fingerprint,
    )
    return redirect("items" if shown.holds == "items" else "votes", contest.slug)


def _choices(posted: QueryDict, at: int, reading: Reading) -> Choices:
    """The earlier choices for one upload, with whatever has been changed on the page."""
    answers, roles = dict(reading.choices.answers), dict(reading.choices.roles)
    for number, column in enumerate(reading.columns):
        role = posted.get(f"{at}-column-{number}", "")
        if role in (*item_lists.NAMES, *vote_columns.NAMES, _NO_ROLE):
            role = role.removeprefix(_NO_ROLE)
            if role != column.role:
                roles = {name: old for name, old in roles.items() if not role or old != role}
                roles[column.name] = role
    for question in reading.questions:
        answer = posted.get(f"{at}-{question.name}", "")
        if answer != question.answer and answer in dict(question.answers):
            if question.name in (*FILE_QUESTIONS, "holds"):
                # The columns will be others, and a row's number may be another row's.
                roles = {}
                answers.pop("header", None)
            answers[question.name] = answer
    return Choices(answers, roles)
