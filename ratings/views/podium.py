"""What a closed contest shows: its podium, and a gallery with credits."""

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token

from ratings.models import Contest
from ratings.results import groups, leaderboard
from ratings.results.standings import STANDINGS
from ratings.views import access, link_preview, pages
from ratings.views.leaderboard import chosen_group
from ratings.views.replies import BallotTarget
from ratings.voting.context import voter_tag

_GALLERY_SIZE = 48
_PLACES = 3
_MOST_ON_PODIUM = 6
_MOST_PODIUMS = 12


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
    group, titles = chosen_group(request, contest), groups.ranked_apart(contest)
    page = pages.paged(request, leaderboard.size_of(contest, group), _GALLERY_SIZE)
    start = pages.span(page).start

    def podium_of(group: int | None) -> list[leaderboard.Row]:
        top = leaderboard.page(contest, standings, order, 0, _MOST_ON_PODIUM + 1, group)
        # A shared place is on the podium whole or not at all.
        beyond = top[_MOST_ON_PODIUM].rank if len(top) > _MOST_ON_PODIUM else None
        return [row for row in top if row.rank and row.rank <= _PLACES and row.rank != beyond]

    shows_all = 1 < len(titles) <= _MOST_PODIUMS and "group" not in request.GET
    rows = []
    if not shows_all:
        rows = leaderboard.page(contest, standings, order, start, _GALLERY_SIZE, group)
    context |= {
        "standings": standings,
        "podiums": {each: podium_of(each) for each in (list(titles) if shows_all else [group])},
        "rows": rows,
        "page": page,
        "group": None if shows_all else group,
        "groups": titles,
    }
    return pages.page(request, "podium.html", context)
