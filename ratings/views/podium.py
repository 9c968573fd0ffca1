"""What a closed contest shows: its podium, and a gallery with credits."""

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token

from ratings.models import Contest
from ratings.results import competitors, leaderboard
from ratings.results.standings import STANDINGS
from ratings.views import access, link_preview, pages
from ratings.views.replies import BallotTarget
from ratings.voting.context import voter_tag

_GALLERY_SIZE = 48
_PLACES = 3
_MOST_ON_PODIUM = 6


def closed_page(request: HttpRequest, contest: Contest) -> HttpResponse:
    invitation = access.as_key(request.COOKIES.get(access.INVITATION_COOKIE))
    context = {
        "contest": contest,
        # The browser may still hold clicks, and has to ask what became of them.
        "target": BallotTarget(contest.url, "csrfmiddlewaretoken", get_token(request)),
        "invitee": voter_tag(invitation) if invitation else "",
        **link_preview.preview(request, contest),
    }
    if not access.sees_results(request, contest):
        return pages.page(request, "closed.html", context | {"counting": False})
    snapshot = STANDINGS.get(contest)
    # Winners are announced from every vote, or not yet.
    if snapshot is None or not snapshot.is_current(contest.counters):
        return pages.page(request, "closed.html", context | {"counting": True})
    standings, order = snapshot.value, contest.order
    page = pages.paged(request, competitors.count_listed(contest), _GALLERY_SIZE)
    top = leaderboard.page(contest, standings, order, 0, _MOST_ON_PODIUM + 1)
    # A shared place is on the podium whole or not at all.
    beyond = top[_MOST_ON_PODIUM].rank if len(top) > _MOST_ON_PODIUM else None
    context |= {
        "standings": standings,
        "podium": [row for row in top if row.rank and row.rank <= _PLACES and row.rank != beyond],
        "rows": leaderboard.page(contest, standings, order, pages.span(page).start, _GALLERY_SIZE),
        "page": page,
    }
    return pages.page(request, "podium.html", context)
