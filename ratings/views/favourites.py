"""A voter's own favourites, for themselves or for whoever has the link that they share."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ratings.results.favourites import Favourites, favourites_of
from ratings.results.standings import STANDINGS
from ratings.views import access, link_preview, pages, replies
from ratings.voting.counting import CLEARED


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
    own = favourites_of(contest, voter, standings) if voter else Favourites()
    address = replies.sharing_path(contest, voter.pk) if voter else request.path
    first = own.rows[0].competitor.file if own.rows else None
    context = {"contest": contest, "own": own, "is_shared": bool(token)}
    context |= link_preview.preview_of(request, contest, address, first)
    return pages.page(request, "favourites.html", context)
