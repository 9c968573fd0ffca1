"""How competitors do against each other, and on each prompt."""

from typing import Any

from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from ratings.models import Contest, Status
from ratings.results import competitors, leaderboard
from ratings.results.prompts import PROMPTS, Score, best_first
from ratings.results.standings import STANDINGS
from ratings.views import access, pages

_COLUMNS = 10
_ROWS = 50
_ANSWERS = 20
_EXTREMES = 5


def _names(contest: Contest, numbers: list[int]) -> dict[int, str]:
    """The start of each prompt, or else its group's title."""
    rows = contest.groups.filter(number__in=numbers).values_list(
        "number", Left("prompt", 200), "title"
    )
    return {number: prompt or title for number, prompt, title in rows}


def _leaders(contest: Contest, start: int, count: int) -> list[leaderboard.Row]:
    snapshot = STANDINGS.get(contest)
    rows = leaderboard.page(
        contest, snapshot.value if snapshot else None, contest.order, start, count
    )
    return [row for row in rows if row.rank]


def _table(request: HttpRequest, slug: str) -> tuple[Contest, dict[str, Any]]:
    """What both tables have: a column for each of ten competitors, best first."""
    contest = access.contest_with_results(request, slug)
    across = pages.paged(request, competitors.count_listed(contest), _COLUMNS, "columns")
    columns = _leaders(contest, pages.span(across).start, _COLUMNS)
    snapshot = PROMPTS.get(contest, polling=pages.is_htmx(request))
    return contest, {"contest": contest, "across": across, "columns": columns, "snapshot": snapshot}


@require_safe
def head_to_head(request: HttpRequest, slug: str) -> HttpResponse:
    contest, context = _table(request, slug)
    page, rows = pages.paged(request, competitors.count_listed(contest), _ROWS), []
    if snapshot := context["snapshot"]:
        against = [snapshot.value.by_opponent.at(column.id) for column in context["columns"]]
        rows = [
            (f"{contest.url}items/{row.id}/", row.title, [own.get(row.id) for own in against])
            for row in _leaders(contest, pages.span(page).start, _ROWS)
        ]
    return pages.page(request, "meetings.html", context | {"page": page, "rows": rows})


@require_safe
def prompt_list(request: HttpRequest, slug: str) -> HttpResponse:
    contest, context = _table(request, slug)
    snapshot = context["snapshot"]
    numbers = snapshot.value.prompts.tolist() if snapshot else []
    page, rows = pages.paged(request, len(numbers), _ROWS), []
    for number, name in sorted(_names(contest, numbers[pages.span(page)]).items()):
        scores = snapshot.value.by_prompt.at(number)
        cells = [scores.get(column.id) for column in context["columns"]]
        rows.append((f"{contest.url}prompts/{number}/", name, cells))
    return pages.page(request, "meetings.html", context | {"page": page, "rows": rows})


@require_safe
def prompt_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    contest = access.contest_with_results(request, slug)
    group = get_object_or_404(contest.groups.select_related("file"), number=number)
    snapshot = PROMPTS.get(contest)
    ranked = best_first(snapshot.value.by_prompt.at(number)) if snapshot else []
    page = pages.paged(request, len(ranked), _ANSWERS)
    ranked = ranked[pages.span(page)]
    named = competitors.describe(contest, [competitor for competitor, _ in ranked])
    # While people vote, they must not learn whose answer is whose.
    shows_answers = contest.is_closed or contest.is_managed_by(request.user)
    answers = contest.items.filter(group=number, status=Status.ACTIVE, competitor__in=named)
    context = {
        "contest": contest,
        "group": group,
        "page": page,
        "rows": [(named[each], score) for each, score in ranked if named[each].is_listed],
        "shows_answers": shows_answers,
        "answers": list(answers.select_related("file")) if shows_answers else [],
    }
    return pages.page(request, "prompt.html", context)


def best_and_worst(contest: Contest, competitor: int) -> list[list[tuple[int, str, Score]]]:
    """The prompts on which a competitor wins most, and those on which it loses most."""
    snapshot = PROMPTS.get(contest)
    ranked = best_first(snapshot.value.by_prompt.of(competitor)) if snapshot else []
    count = min(_EXTREMES, len(ranked) // 2)
    ends = ranked[:count], ranked[::-1][:count]
    names = _names(contest, [number for end in ends for number, _ in end])
    return [[(number, names.get(number, ""), score) for number, score in end] for end in ends]
