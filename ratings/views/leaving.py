"""Makes a browser forget an invitation, after "Not you?" has been confirmed."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_http_methods

from ratings.models import Access
from ratings.views import access, pages


@pages.safe_to_repeat
@require_http_methods(["GET", "HEAD", "POST"])
def leave(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.find_contest(slug)
    # The page says nothing of the contest, so it needs no invitation.
    access.admit(request, contest, invited=True)
    invitee = access.invitee(request, contest)
    if request.method != "POST" and (invitee or contest.access == Access.INVITED):
        name = invitee.name if invitee else ""
        return pages.page(request, "leave.html", {"name": name, "back": contest.url})
    response = HttpResponseRedirect(
        request.path if contest.access == Access.INVITED else contest.url
    )
    if request.method == "POST":
        response.delete_cookie(access.INVITATION_COOKIE, path=contest.url)
    return response
