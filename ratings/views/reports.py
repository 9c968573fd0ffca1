"""A visitor's report of an item."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from ratings import rates
from ratings.editing.forms import ReportForm
from ratings.models import Contest, Item, Status
from ratings.models.database import locked
from ratings.views import access, embed, pages
from ratings.views.addresses import address_hash
from ratings.voting import cast


@require_http_methods(["GET", "HEAD", "POST"])
def report_item(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    """By item number from its page, or by ballot, which does not give its items' numbers away."""
    if number is None:
        contest = access.visible_contest(request, slug)
        items = _items_on_ballot(request, contest)
    else:
        contest = access.contest_with_results(request, slug)
        items = [get_object_or_404(contest.items, number=number, status=Status.ACTIVE)]
    form = ReportForm(pages.posted(request))
    if form.is_valid():
        rates.REPORTS.charge(contest.pk, address_hash(request))
        form.instance.contest = contest
        form.instance.item = items[-1 if request.POST.get("side") == "right" else 0]
        with locked(contest):
            form.save()
        messages.success(request, _("Thank you. The organiser will look at your report."))
        return redirect(contest)
    return pages.page(
        request, "report_item.html", {"contest": contest, "items": items, "form": form}
    )


def _items_on_ballot(request: HttpRequest, contest: Contest) -> list[Item]:
    key = embed.key_in(request.GET.get("voter", ""), contest.slug) or access.voter_key(request)
    try:
        ballot = cast.pending_ballot(contest, key, request.GET.get("ballot", ""))
    except cast.UnknownVoter as error:
        raise Http404 from error
    numbers = [ballot.left, ballot.right] if ballot else []
    found = {
        item.number: item for item in contest.items.filter(number__in=numbers, status=Status.ACTIVE)
    }
    if len(found) < 2:
        raise PermissionDenied(
            _("That ballot has been answered or withdrawn. Report the item when you next see it.")
        )
    return [found[number] for number in numbers]
