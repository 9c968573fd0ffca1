"""The owner's list of items, and what can be done to one."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ratings.editing import items
from ratings.editing.forms import ItemForm
from ratings.exports.items import items_file
from ratings.models import Contest, Item, Status
from ratings.models.database import id_list
from ratings.results import groups, search
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.downloads import attachment

_PAGE_SIZE = 50
_MOST_GROUPS_OFFERED = 200
_LISTED = (Status.ACTIVE, Status.PENDING, Status.RETIRED)
_DONE = {
    Status.ACTIVE: "is in the contest.",
    Status.RETIRED: "is retired. Nobody else can see it, and its votes are kept.",
    Status.DELETED: "is deleted.",
}


def _item(contest: Contest, number: int) -> Item:
    return get_object_or_404(contest.items, number=number, status__in=_LISTED)


@managed
@require_safe
def item_list(request: HttpRequest, contest: Contest) -> HttpResponse:
    status = next((each for each in _LISTED if each == request.GET.get("status")), Status.ACTIVE)
    counts = {each: contest.items.filter(status=each).count() for each in _LISTED[1:]}
    counts = {Status.ACTIVE: contest.counters.active_items, **counts}
    shown, count = contest.items.filter(status=status).order_by("number"), counts[status]
    if query := pages.search_text(request):
        found = search.find(contest, query, status)
        shown, count = shown.filter(number__in=found), len(found)
    page = pages.paged(request, count, _PAGE_SIZE)
    context = {
        "contest": contest,
        "items": shown.select_related("file").defer("text", "html")[pages.span(page)],
        "page": page,
        "status": status,
        "counts": counts,
        "query": query,
        "groups": groups.ranked_apart(contest),
        "reports": contest.reports.select_related("item__file").order_by("pk")[:_PAGE_SIZE],
    }
    return pages.page(request, "manage/items.html", context)


@managed
def edit_item(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    form = ItemForm(pages.posted(request), instance=_item(contest, number))
    if form.is_valid():
        items.edit(form.instance, form.changes)
        if (group := request.POST.get("group", "")) != request.POST.get("shown_group", group):
            items.move(form.instance, get_object_or_404(contest.groups, title=group).title)
        messages.success(request, f"“{form.instance}” is saved.")
        return redirect(
            reverse("items", args=[contest.slug], query={"status": form.instance.status})
        )
    context = {"contest": contest, "item": form.instance, "form": form}
    context["group"] = contest.groups.filter(number=form.instance.group or 0).first()
    context["groups"] = list(groups.ranked_apart(contest).values())[:_MOST_GROUPS_OFFERED]
    context["system"] = contest.systems.filter(number=form.instance.competitor).first()
    return pages.page(request, "manage/item.html", context)


@managed
@require_POST
def set_status(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    item, wanted = _item(contest, number), request.POST.get("status", "")
    listing = reverse("items", args=[contest.slug])
    if wanted == "keep":
        with transaction.atomic():
            item.reports.filter(pk__in=id_list(pages.posted_ids(request, "reports"))).delete()
    elif wanted not in _DONE:
        raise BadRequest
    elif not pages.is_stale(request, now=Status(item.status), wanted=wanted):
        items.set_status(item, Status(wanted))
        messages.success(request, f"“{item}” {_DONE[Status(wanted)]}")
    return redirect(listing) if wanted == Status.DELETED else pages.back(request, listing)


@managed
@require_POST
def set_system_status(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    system = get_object_or_404(contest.systems, number=number)
    status = Status.ACTIVE if request.POST.get("status") == Status.ACTIVE else Status.RETIRED
    items.set_status_of_system(contest, number, is_active=status == Status.ACTIVE)
    messages.success(request, f"“{system.title}” {_DONE[status]}")
    return pages.back(request, reverse("items", args=[contest.slug]))


@managed
@require_safe
def download_items(request: HttpRequest, contest: Contest, file_format: str) -> HttpResponseBase:
    pieces = items_file(contest, file_format)
    return attachment(request, pieces, f"{contest.slug}-items", file_format)
