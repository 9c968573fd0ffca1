"""Every way to rank a contest, side by side."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from ratings.charts import Axis, Chart, Dots, Series, Style, scatter
from ratings.lab.controls import Choice, Number, Panel
from ratings.maths.averages import Liquidity
from ratings.models import Contest, Order
from ratings.results.competitors import describe
from ratings.results.methods import Method, Rankings
from ratings.results.standings import STANDINGS, Standings
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.pages import is_htmx

LABELS = {
    "votes": "Vote count",
    "rate": "Raw win rate",
    "laplace": "Laplace",
    "stars": "Stars",
    "liquidity": "Liquidity mean",
    "elo": "Elo",
    "bt": "Bradley–Terry",
}

_PAGE_SIZE = 50
_MOST_DOTS = 300
_MOST_VOTES = 1_000_000_000


@managed
@require_safe
def methods(request: HttpRequest, contest: Contest) -> HttpResponse:
    snapshot = STANDINGS.get(contest, polling=is_htmx(request))
    context: dict[str, Any] = {"contest": contest, "snapshot": snapshot, "panel": None}
    if snapshot and len(snapshot.value.ranking[Order.ELO]) > 1:
        panel = Panel(request, _controls(snapshot.value))
        if panel.pressed:
            return redirect(panel.address())
        context |= {"panel": panel, **_comparison(request, contest, snapshot.value, **panel.values)}
    return pages.page(request, "manage/methods.html", context)


def _controls(standings: Standings) -> dict[str, Number | Choice]:
    usual = standings.liquidity
    reach = max(20, 4 * usual.ceiling)
    return {
        "by": Choice("Look at", "liquidity", LABELS),
        "floor": Number("Floor", usual.floor, 0, _MOST_VOTES, slider=(0, reach)),
        "ceiling": Number("Ceiling", usual.ceiling, 1, _MOST_VOTES, slider=(1, reach)),
        "adjustment": Number("Adjustment", usual.adjustment, 0, 1, step=0.01, whole=False),
    }


def _comparison(
    request: HttpRequest, contest: Contest, standings: Standings, *, by: str, **liquidity: float
) -> dict[str, Any]:
    rankings = Rankings(standings, Liquidity(**liquidity))
    page = pages.paged(request, len(rankings.items), _PAGE_SIZE)
    rows = rankings.rows(Method(by), pages.span(page))
    summaries = {method: rankings.summary(method) for method in Method}
    pairs = rankings.rank_pairs(Method(by), _MOST_DOTS)
    quoted = [row for each in summaries.values() for row in (each.first, each.furthest) if row]
    return {
        "labels": LABELS,
        "page": page,
        "rows": rows,
        "summaries": summaries,
        "median_votes": rankings.median_votes,
        "names": describe(contest, {row.item for row in rows + quoted}),
        "picture": _picture(LABELS[by], pairs, len(rankings.items)),
    }


def _picture(label: str, pairs: list[tuple[int, int]], items: int) -> Chart:
    ticks = sorted({1, (items + 1) // 2, items})
    drawn = "Each dot is an item." if len(pairs) == items else f"{len(pairs)} items, evenly picked."
    return scatter(
        f"{drawn} On the line, the two methods agree. Above it, Bradley–Terry ranks it lower.",
        Axis("Rank by Bradley–Terry", 1, items, ticks=ticks, flipped=True),
        Axis(f"{label}: rank", 1, items, ticks=ticks, flipped=True),
        [Dots("", pairs)],
        series=[Series("", [(1, 1), (items, items)], Style.QUIET)],
    )
