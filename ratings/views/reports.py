"""A visitor's report of an item."""

from contextlib import suppress

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from ratings import rates
from ratings.editing.forms import ReportForm
from ratings.models import Contest, Item, Status
from ratings.models.database import locked
from ratings.views import access, embed, pages
from ratings.views.addresses import address_hash
from ratings.voting import ballots, cast
from ratings.voting.ballots import Ballot

_NO_VOTER = "report"
"""In place of a voter's key, so that a report's token is no ballot."""


@require_http_methods(["GET", "HEAD", "POST"])
def report_item(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    """By item number from its page, or by ballot, which does not give its items' numbers away.

    The form carries its items, encrypted, so it holds whatever happens before it is sent.
    """
    contest = access.visible_contest(request, slug)
    if "sent" in request.GET:
        return pages.page(request, "reported.html", {"contest": contest})
    if request.method == "POST":
        shown = ballots.first_ballots_in(request.POST.get("shown", ""), contest.pk, _NO_VOTER)
        if not shown:
            raise BadRequest
    elif number is None:
        shown = _on_ballot(request, contest)
    else:
        access.require_results(request, contest)
        # With systems, the number on a page is not an item's.
        own = contest.items.none() if contest.counters.last_system else contest.items
        get_object_or_404(own, number=number, status=Status.ACTIVE)
        shown = [Ballot(1, number, number, random=False)]
    numbers = {"left": shown[0].left, "right": shown[0].right} if shown else {}
    active = contest.items.filter(number__in=numbers.values(), status=Status.ACTIVE)
    found = {item.number: item for item in active.select_related("file")}
    items = {side: found[n] for side, n in numbers.items() if n in found}
    if number is not None:
        items.pop("right", None)
    if not items and request.method != "POST":
        messages.info(request, _("That pair is gone. Report the item when you next see it."))
        return _onward(request, contest, None)

    form = ReportForm(pages.posted(request))
    item = items.get(request.POST.get("side", "left"))
    if request.method == "POST" and item is None:
        messages.success(request, _("Thank you. That item has been taken down already."))
        return _onward(request, contest, None)
    if item and form.is_valid():
        rates.REPORTS.charge(contest.pk, address_hash(request))
        form.instance.contest, form.instance.item = contest, item
        with locked(contest):
            form.save()
        messages.success(request, _("Thank you. The organiser will look at your report."))
        return _onward(request, contest, item if number else None)
    context = {
        "contest": contest,
        "items": items,
        "is_blind": number is None and (contest.counters.last_system or not contest.captions),
        "shown": ballots.first_token(contest.pk, _NO_VOTER, 1, shown),
        "back": contest.url if number is None else f"{contest.url}items/{number}/",
        "form": form,
    }
    return pages.page(request, "report_item.html", context)


def _on_ballot(request: HttpRequest, contest: Contest) -> list[Ballot]:
    key = embed.key_in(request.GET.get("voter", ""), contest.slug) or access.voter_key(request)
    with suppress(cast.UnknownVoter):
        if ballot := cast.issued_ballot(contest, key, request.GET.get("ballot", "")):
            return [ballot]
    return []


def _onward(request: HttpRequest, contest: Contest, item: Item | None) -> HttpResponse:
    """To where the visitor came from. An embed opened this in a tab of its own."""
    if "voter" in request.GET:
        return redirect(f"{contest.url}report/?sent")
    if item and access.sees_results(request, contest):
        return redirect("item", contest.slug, item.number)
    return redirect(contest)
