"""The front page."""

import math
from collections import defaultdict

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from ratings.models import Access, Contest, Item, State, Status
from ratings.views import pages

_PAGE_SIZE = 24
_COVER_NUMBERS = 8
_LONGEST_WAIT = 30


def covers(contests: list[Contest]) -> dict[int, list[Item]]:
    """Two of each contest's first items, which say nothing about who leads."""
    items = Item.objects.filter(
        contest__in=contests, status=Status.ACTIVE, number__lte=_COVER_NUMBERS
    )
    found = defaultdict(list)
    for item in items.select_related("file").order_by("number"):
        found[item.contest_id].append(item)
    return {contest.pk: found[contest.pk][:2] for contest in contests}


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    public = Contest.objects.filter(access=Access.PUBLIC).exclude(state=State.DRAFT)
    page = pages.paged(request, public.count(), _PAGE_SIZE)
    contests = list(public.select_related("counters").order_by("-state", "-pk")[pages.span(page)])
    context: dict[str, object] = {"contests": contests, "covers": covers(contests), "page": page}
    # While a clock runs, the list looks again now and then, and just after the next closing.
    ends = [each.closes_at for each in contests if each.closes_at and not each.is_closed]
    waits = (math.ceil((end - timezone.now()).total_seconds()) + 1 for end in ends)
    context["seconds_to_next"] = min(*waits, _LONGEST_WAIT) if ends else None
    return pages.page(request, "home.html", context)
