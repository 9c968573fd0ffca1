"""Votes in and out: downloads, a log to preview, and imports to take back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from ratings import tasks
from ratings.exports.votes import left_behind, votes_file
from ratings.imports import uploads
from ratings.models import Contest, Job
from ratings.results import cache
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.downloads import attachment
from ratings.views.manage import previews
from ratings.views.manage.uploads import named


@managed
def votes_page(request: HttpRequest, contest: Contest) -> HttpResponse:
    if logs := request.FILES.getlist("log"):
        return previews.start(contest, "votes", [uploads.hold(contest, *named(logs[0]))])
    if request.method == "POST":
        messages.error(request, "Choose a file first.")
        return redirect("votes", contest.slug)
    context = {
        "contest": contest,
        "imports": contest.imports.order_by("-number"),
        "left_behind": left_behind(contest),
    }
    return pages.page(request, "manage/votes.html", context)


@managed
@require_POST
def take_back(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    label = f"Taking back {contest.imports.filter(pk=number).first() or 'an import'}"
    quick = cache.is_small(contest.counters)
    tasks.submit(contest, Job.Kind.TAKE_BACK, label, quick=quick, import_id=number)
    return redirect("votes", contest.slug)


@managed
@require_safe
def download_votes(request: HttpRequest, contest: Contest, file_format: str) -> HttpResponseBase:
    pieces = votes_file(contest, file_format, everything="all" in request.GET)
    return attachment(request, pieces, f"{contest.slug}-votes", file_format)
