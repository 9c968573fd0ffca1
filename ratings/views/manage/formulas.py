"""The film's formula, tried on a contest's own votes."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ratings import wording
from ratings.charts import Axis, Chart, Series, line_chart
from ratings.lab import curves
from ratings.maths.formulas import Fault, Formula
from ratings.models import Contest
from ratings.results.competitors import Competitor, describe
from ratings.results.formulas import FORMULAS, Comparison
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.pages import is_htmx

_PAGE_SIZE = 25
_FAULTS = {
    Fault.IMPOSSIBLE: "Gave a chance below 0 or above 1",
    Fault.UNDEFINED: "Divided by zero",
    Fault.WINNER_LOST: "Cost the winner points",
    Fault.UNBALANCED: "Gave chances that do not add up to 1",
}
_PATH_CAPTIONS = {
    Formula.ELO: "Elo’s leaders. No vote moves a rating by more than K, and a win never lowers it.",
    Formula.FILM: "The same items under the film’s formula, which makes points out of nothing, "
    "and leaps when rivals are about 40 apart.",
    Formula.CARET: "With the caret, close rivals are both expected to win, so points drain away.",
}


@managed
@require_safe
def formulas(request: HttpRequest, contest: Contest) -> HttpResponse:
    snapshot = FORMULAS.get(contest, polling=is_htmx(request))
    context = {
        "contest": contest,
        "snapshot": snapshot,
        "Formula": Formula,
        "Fault": Fault,
        "formula_names": curves.NAMES,
        "fault_names": _FAULTS,
        "expected_scores": curves.expected_scores(),
        "totals": curves.totals(),
    }
    if snapshot and snapshot.value.items:
        context |= _evidence(request, contest, snapshot.value)
    return pages.page(request, "manage/formulas.html", context)


def _evidence(request: HttpRequest, contest: Contest, comparison: Comparison) -> dict[str, Any]:
    under = comparison.under
    page = pages.paged(request, len(under[Formula.ELO].places), _PAGE_SIZE)
    boards = {formula: each.places[pages.span(page)] for formula, each in under.items()}
    shown = {place.item for board in boards.values() for place in board}
    for each in under.values():
        shown |= {each.places[0].item, *each.paths}
        shown |= {n for kept in each.examples.values() for e in kept for n in (e.left, e.right)}
    names = describe(contest, shown)
    return {
        "page": page,
        "boards": boards,
        "names": names,
        "paths": {formula: _paths(formula, comparison, names) for formula in under},
    }


def _paths(formula: Formula, comparison: Comparison, names: dict[int, Competitor]) -> Chart:
    return line_chart(
        _PATH_CAPTIONS[formula],
        Axis("Votes so far", whole=True),
        Axis("Rating"),
        [
            Series(wording.short(names[item].title), path)
            for item, path in comparison.under[formula].paths.items()
        ],
    )
