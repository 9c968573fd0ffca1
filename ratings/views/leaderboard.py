"""The leaderboard, an item's page, and the projector's board."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ratings import charts
from ratings.exports.leaderboard import leaderboard_file
from ratings.maths.elo import START
from ratings.models import Contest, Order, Status
from ratings.results import competitors, history, leaderboard, search
from ratings.results.standings import STANDINGS, Standings
from ratings.views import access, link_preview, pages
from ratings.views.downloads import WAIT_SECONDS, attachment
from ratings.views.pages import error_page, is_htmx

_PAGE_SIZE = 50
_PROJECTED = 10


def with_standings(
    request: HttpRequest, contest: Contest
) -> tuple[Standings | None, dict[str, Any]]:
    """The latest standings, and the context that every page of results needs."""
    snapshot = STANDINGS.get(contest, polling=is_htmx(request))
    standings = snapshot.value if snapshot else None
    return standings, {"contest": contest, "snapshot": snapshot, "standings": standings}


@require_safe
def leaderboard_page(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.contest_with_results(request, slug)
    standings, context = with_standings(request, contest)
    order = request.GET.get("order", "")
    order = order if order in (Order.ELO, Order.BRADLEY_TERRY) else contest.order
    if query := pages.search_text(request):
        found = leaderboard.placed(standings, order, search.find(contest, query))
        page = pages.paged(request, len(found), _PAGE_SIZE)
        rows = leaderboard.rows_for(contest, standings, found[pages.span(page)], order)
    else:
        page = pages.paged(request, competitors.count_listed(contest), _PAGE_SIZE)
        rows = leaderboard.page(contest, standings, order, pages.span(page).start, _PAGE_SIZE)
    context |= {"rows": rows, "page": page, "order": order, "query": query}
    context["shows_statistics"] = "statistics" in request.GET
    context["shows_grades"] = contest.is_managed_by(request.user) if contest.grades else False
    context["most_matches"] = search.MOST_MATCHES
    return pages.page(request, "leaderboard.html", context)


@require_safe
def projector(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.contest_with_results(request, slug)
    standings, context = with_standings(request, contest)
    # An owner who puts the QR code on a screen must not show the room what is meant to be hidden.
    context["revealed"] = contest.shows_results or "reveal" in request.GET
    context["rows"] = leaderboard.page(contest, standings, contest.order, 0, _PROJECTED)
    context["address"] = pages.public_address(request, contest.url)
    return pages.page(request, "projector.html", context)


@require_safe
def item_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    contest = access.contest_with_results(request, slug)
    item = get_object_or_404(
        contest.items.select_related("file"), number=number, status=Status.ACTIVE
    )
    standings, context = with_standings(request, contest)
    places = leaderboard.placed(standings, contest.order, [number])
    rows = leaderboard.rows_for(contest, standings, places, contest.order)
    if not rows:
        raise Http404
    past = history.rating_history(contest, number)
    chart = charts.line_chart(
        _("Its Elo rating after each of its votes."),
        charts.Axis(_("Its votes"), whole=True),
        charts.Axis(_("Elo rating"), text=lambda rating: f"{rating:.0f}"),
        [charts.Series("", past.path)],
        markers=[charts.Marker(_("Start"), y=START)],
    )
    context |= {"item": item, "row": rows[0], "past": past, "history_chart": chart}
    context |= link_preview.preview_of(request, contest, request.path, item.file)
    return pages.page(request, "item.html", context)


@require_safe
def download(request: HttpRequest, slug: str, file_format: str) -> HttpResponseBase:
    contest = access.contest_with_results(request, slug)
    snapshot = STANDINGS.wait_for(contest, WAIT_SECONDS)
    if snapshot is None:
        return error_page(
            request, 503, _("The results are being worked out"), _("Try again shortly.")
        )
    for_owner = contest.is_managed_by(request.user)
    pieces = leaderboard_file(contest, snapshot.value, file_format, for_owner=for_owner)
    response = attachment(request, pieces, f"{slug}-leaderboard", file_format)
    response["Facemash-Votes"] = snapshot.votes
    return response
