"""A voter's own favourites, for themselves or for whoever has the link that they share."""

from contextlib import suppress

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from ratings.results.favourites import Favourites, favourites_of
from ratings.results.standings import STANDINGS
from ratings.views import access, link_preview, pages, replies
from ratings.voting import cast
from ratings.voting.counting import CLEARED

_PAGE_SIZE = 100


@require_POST
def place_again(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.visible_contest(request, slug)
    item = pages.posted_ids(request, "item")[0]
    with suppress(cast.UnknownVoter):
        cast.place_again(slug, access.voter_key(request), item)
    return redirect(contest)


@require_safe
def favourites(request: HttpRequest, slug: str, token: str = "") -> HttpResponse:
    contest = access.visible_contest(request, slug)
    voters = contest.voters.exclude(CLEARED).defer("exposure")
    if token:
        voter = voters.filter(pk=replies.sharer_of(contest, token)).first()
        if voter is None:
            raise Http404
    else:
        voter = voters.filter(key=access.voter_key(request), revoked=False).first()
    # Not for the owner either: this page is made to be shared, and should look as it will then.
    snapshot = STANDINGS.get(contest) if voter and contest.shows_results else None
    standings = snapshot.value if snapshot else None
    part = pages.span(pages.paged(request, contest.counters.active_items, _PAGE_SIZE))
    own = favourites_of(contest, voter, standings, part) if voter else Favourites()
    address = replies.sharing_path(contest, voter.pk) if voter else request.path
    first = own.rows[0].competitor.file if own.rows else None
    context = {"contest": contest, "own": own, "is_shared": bool(token), "token": token}
    length = own.sorting.count_placed + len(own.sorting.left_out) if own.sorting else 0
    context["page"] = pages.paged(request, length, _PAGE_SIZE)
    context |= link_preview.preview_of(request, contest, address, first)
    return pages.page(request, "favourites.html", context)
