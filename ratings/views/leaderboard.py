"""The leaderboard, an item's page, and the projector's board."""

import time
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from ratings import charts
from ratings.exports.leaderboard import leaderboard_file
from ratings.maths.elo import START
from ratings.models import Contest, Item, Order, Status
from ratings.results import groups, history, leaderboard, search
from ratings.results.standings import STANDINGS, Standings
from ratings.views import access, link_preview, pages, prompts
from ratings.views.downloads import WAIT_SECONDS, attachment
from ratings.views.pages import error_page, is_htmx

_PAGE_SIZE = 50
_PROJECTED = 10
_SECONDS_A_GROUP = 12


def with_standings(
    request: HttpRequest, contest: Contest
) -> tuple[Standings | None, dict[str, Any]]:
    """The latest standings, and the context that every page of results needs."""
    snapshot = STANDINGS.get(contest, polling=is_htmx(request))
    standings = snapshot.value if snapshot else None
    return standings, {"contest": contest, "snapshot": snapshot, "standings": standings}


def chosen_group(request: HttpRequest, contest: Contest, otherwise: int = 0) -> int | None:
    """Where groups are ranked apart: the one asked for, or that at a position, counted round."""
    if not (numbers := list(groups.ranked_apart(contest))):
        return None
    asked = request.GET.get("group")
    return next((n for n in numbers if str(n) == asked), numbers[otherwise % len(numbers)])


@require_safe
def leaderboard_page(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.contest_with_results(request, slug)
    standings, context = with_standings(request, contest)
    order = request.GET.get("order", "")
    order = order if order in (Order.ELO, Order.BRADLEY_TERRY) else contest.order
    group = chosen_group(request, contest)
    size = leaderboard.size_of(contest, group)
    if query := pages.search_text(request):
        numbers = search.find(contest, query, of_systems=bool(contest.counters.last_system))
        if group is not None:
            own = groups.items_of(contest, group).filter(number__in=numbers)
            numbers = list(own.values_list("number", flat=True))
        found = leaderboard.placed(standings, order, numbers)
        page = pages.paged(request, len(found), _PAGE_SIZE)
        rows = leaderboard.rows_for(contest, standings, found[pages.span(page)], order)
    else:
        page = pages.paged(request, size, _PAGE_SIZE)
        start = pages.span(page).start
        rows = leaderboard.page(contest, standings, order, start, _PAGE_SIZE, group)
    context |= {"rows": rows, "page": page, "order": order, "query": query}
    context |= {"group": group, "groups": groups.ranked_apart(contest), "size": size}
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
    group = chosen_group(request, contest, int(time.time() / _SECONDS_A_GROUP))
    context |= {"group": group, "groups": groups.ranked_apart(contest)}
    context["rows"] = leaderboard.page(contest, standings, contest.order, 0, _PROJECTED, group)
    context["address"] = pages.public_address(request, contest.url)
    return pages.page(request, "projector.html", context)


@require_safe
def item_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    contest = access.contest_with_results(request, slug)
    if contest.counters.last_system:
        system = get_object_or_404(contest.systems, number=number, status=Status.ACTIVE)
        item = Item(number=number, title=system.title)
    else:
        found = contest.items.select_related("file")
        item = get_object_or_404(found, number=number, status=Status.ACTIVE)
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
    group = (item.group or groups.UNGROUPED) if contest.counters.ranks_by_group else None
    context |= {"group": group, "groups": groups.ranked_apart(contest)}
    context["size"] = leaderboard.size_of(contest, group)
    is_by_prompt = standings and standings.is_by_prompt
    context["prompts"] = prompts.best_and_worst(contest, number) if is_by_prompt else None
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
