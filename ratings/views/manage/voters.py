"""Fair play: each voter's record, exclusion, and clearing test votes."""

from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ratings import tasks
from ratings.exports.voters import voters_file
from ratings.models import Contest, Job
from ratings.results import cache
from ratings.results.audit import AUDIT, Audit
from ratings.results.competitors import describe
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.downloads import WAIT_SECONDS, attachment
from ratings.views.pages import is_htmx
from ratings.voting.clearing import contents_of
from ratings.voting.vote_log import last_vote_id
from ratings.wording import counted

_PAGE_SIZE = 50


@managed
@require_safe
def voter_list(request: HttpRequest, contest: Contest) -> HttpResponse:
    snapshot = AUDIT.get(contest, polling=is_htmx(request))
    context: dict[str, Any] = {"contest": contest, "snapshot": snapshot}
    context["clearings"] = {
        each: tasks.described(contents_of(each)) for each in contest.clearings.order_by("-pk")
    }
    context["last_vote"] = last_vote_id(contest)
    if snapshot:
        page = pages.paged(request, len(snapshot.value.listing), _PAGE_SIZE)
        context |= {"page": page, "rows": _rows(contest, snapshot.value, pages.span(page))}
    return pages.page(request, "manage/voters.html", context)


def _rows(contest: Contest, audit: Audit, span: slice) -> list[dict[str, Any]]:
    indexes, checks = audit.listing[span].tolist(), audit.checks
    voters = contest.voters.defer("exposure").in_bulk(audit.voter_ids[indexes].tolist())
    reasons = {index: checks.reasons[index] for index in indexes if index in checks.reasons}
    named = describe(contest, {reason.item for reason in reasons.values() if reason.item})
    return [
        {
            "voter": voters[audit.voter_ids[index]],
            "votes": int(checks.votes[index]),
            "pace": checks.pace[index],
            "left_share": checks.left_share[index],
            "agreement": checks.agreement[index],
            "infit": checks.infit[index],
            "reason": (reason := reasons.get(index)),
            "target": reason and reason.item and named[reason.item],
        }
        for index in indexes
        if audit.voter_ids[index] in voters
    ]


@managed
@require_safe
def download_voters(request: HttpRequest, contest: Contest, file_format: str) -> HttpResponseBase:
    snapshot = AUDIT.wait_for(contest, WAIT_SECONDS)
    if snapshot is None:
        return pages.error_page(request, 503, "The voters are being checked", "Try again shortly.")
    pieces = voters_file(contest, snapshot.value, file_format)
    return attachment(request, pieces, f"{contest.slug}-voters", file_format)


def _correct(
    request: HttpRequest, contest: Contest, kind: Job.Kind, label: str, **arguments: Any
) -> HttpResponse:
    tasks.submit(contest, kind, label, quick=cache.is_small(contest.counters), **arguments)
    return pages.back(request, reverse("voters", args=[contest.slug]))


@managed
@require_POST
def set_excluded(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    voter = get_object_or_404(contest.voters, pk=number, staged=False)
    excluded = request.POST.get("excluded") == "yes"
    label = f"Excluding {voter}" if excluded else f"Counting {voter} again"
    return _correct(
        request, contest, Job.Kind.SET_EXCLUDED, label, voter_ids=[number], excluded=excluded
    )


@managed
@require_POST
def correct_all(request: HttpRequest, contest: Contest) -> HttpResponse:
    match request.POST.get("action"):
        case "exclude":
            ids = pages.posted_ids(request, "voters")
            label = f"Excluding {counted(len(ids), 'flagged voter')}"
            return _correct(
                request, contest, Job.Kind.SET_EXCLUDED, label, voter_ids=ids, excluded=True
            )
        case "include":
            ids = pages.posted_ids(request, "voters")
            label = f"Counting {counted(len(ids), 'voter')} again"
            return _correct(
                request, contest, Job.Kind.SET_EXCLUDED, label, voter_ids=ids, excluded=False
            )
        case "clear":
            last = pages.posted_ids(request, "last_vote")[0]
            return _correct(
                request, contest, Job.Kind.CLEAR_VOTES, "Clearing test votes", last_vote=last
            )
        case "restore":
            label, chosen = "Bringing back cleared votes", pages.posted_ids(request, "clearing")[0]
            return _correct(request, contest, Job.Kind.RESTORE_CLEARED, label, clearing_id=chosen)
    raise BadRequest
