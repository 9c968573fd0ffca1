"""Fair play: each voter's record, exclusion, and clearing test votes."""

from typing import TYPE_CHECKING, Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ratings.jobs import queue
from ratings.models import Contest
from ratings.results import cache
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.pages import is_htmx
from ratings.wording import counted

if TYPE_CHECKING:
    from ratings.results.audit import Audit

_PAGE_SIZE = 50


@managed
@require_safe
def voter_list(request: HttpRequest, contest: Contest) -> HttpResponse:
    from ratings.voting.vote_log import last_vote_id

    snapshot = cache.get(contest, "audit", polling=is_htmx(request))
    context: dict[str, Any] = {"contest": contest, "snapshot": snapshot}
    context["clearings"] = contest.clearings.order_by("-pk")
    context["last_vote"] = last_vote_id(contest)
    if snapshot:
        page = pages.paged(request, len(snapshot.value.listing), _PAGE_SIZE)
        context |= {"page": page, "rows": _rows(contest, snapshot.value, pages.span(page))}
    return pages.page(request, "manage/voters.html", context)


def _rows(contest: Contest, audit: "Audit", span: slice) -> list[dict[str, Any]]:
    indexes, checks = audit.listing[span].tolist(), audit.checks
    voters = contest.voters.defer("exposure").in_bulk(audit.voter_ids[indexes].tolist())
    reasons = {index: checks.reasons[index] for index in indexes if index in checks.reasons}
    named = contest.items.filter(number__in={reason.item or 0 for reason in reasons.values()})
    titles: dict[int | None, str] = dict(named.values_list("number", "title"))
    flags = {
        index: reason.text.replace("{item}", f"“{titles.get(reason.item)}”")
        for index, reason in reasons.items()
    }
    return [
        {
            "voter": voters[audit.voter_ids[index]],
            "votes": int(checks.votes[index]),
            "pace": checks.pace[index],
            "left_share": checks.left_share[index],
            "agreement": checks.agreement[index],
            "flag": flags.get(index),
        }
        for index in indexes
        if audit.voter_ids[index] in voters
    ]


def _correct(
    request: HttpRequest, contest: Contest, task: str, label: str, **arguments: Any
) -> HttpResponse:
    queue.submit(contest, task, label, quick=cache.is_small(contest.counters), **arguments)
    return pages.back(request, reverse("voters", args=[contest.slug]))


@managed
@require_POST
def set_excluded(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    voter = get_object_or_404(contest.voters, pk=number, staged=False)
    excluded = request.POST.get("excluded") == "yes"
    label = f"Excluding {voter}" if excluded else f"Counting {voter} again"
    return _correct(request, contest, "set_excluded", label, voter_ids=[number], excluded=excluded)


@managed
@require_POST
def correct_all(request: HttpRequest, contest: Contest) -> HttpResponse:
    match request.POST.get("action"):
        case "exclude":
            ids = pages.posted_ids(request, "voters")
            label = f"Excluding {counted(len(ids), 'flagged voter')}"
            return _correct(request, contest, "set_excluded", label, voter_ids=ids, excluded=True)
        case "include":
            ids = pages.posted_ids(request, "voters")
            label = f"Counting {counted(len(ids), 'voter')} again"
            return _correct(request, contest, "set_excluded", label, voter_ids=ids, excluded=False)
        case "clear":
            last = pages.posted_ids(request, "last_vote")[0]
            return _correct(request, contest, "clear_votes", "Clearing test votes", last_vote=last)
        case "restore":
            label, chosen = "Bringing back cleared votes", pages.posted_ids(request, "clearing")[0]
            return _correct(request, contest, "restore_cleared", label, clearing_id=chosen)
    raise BadRequest
