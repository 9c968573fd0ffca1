"""The voting page, and the two things that a voter can send."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from django.core import signing
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.views.decorators.http import require_POST, require_safe

from ratings.editing import invitations
from ratings.models import Choice, Contest, Voter
from ratings.views import access, booth, finale, pages, sharing
from ratings.views.addresses import address_hash
from ratings.views.booth import Booth
from ratings.views.pages import error_page, is_htmx, safe_to_repeat
from ratings.voting import cast
from ratings.voting.cast import Gate, NoSeat, Receipt

_CHOICES = {label: value for value, label in Choice.choices}
_CSRF_FIELD = "csrfmiddlewaretoken"
_SAID_SALT = "said"


@require_safe
def contest_page(request: HttpRequest, slug: str) -> HttpResponse:
    if "invite" in request.GET:
        return _accept_invitation(request, slug)
    try:
        contest = access.visible_contest(request, slug)
    except Http404:
        return _follow_invitation(request, slug)
    if "leave" in request.GET:
        return _without_invitation(HttpResponseRedirect(contest.url), contest)
    if contest.is_closed and not is_htmx(request):
        return finale.closed_page(request, contest)
    key = access.voter_key(request) or Voter.new_key()
    place = Booth(contest.url, _CSRF_FIELD, get_token(request))
    kept = request.COOKIES.get(access.VISITOR_COOKIE, "")
    try:
        receipt = cast.arrive(contest, key, kept, counts=request.method == "GET")
    except NoSeat:
        return _without_invitation(_dead_invitation(request), contest)
    response = show(request, receipt, place, "vote.html")
    if key != access.voter_key(request):
        access.remember(response, access.VOTER_COOKIE, key, "/c/")
    if receipt.seat.visitor_token != kept:
        access.remember(response, access.VISITOR_COOKIE, receipt.seat.visitor_token, contest.url)
    return response


@safe_to_repeat
@require_POST
def send(request: HttpRequest, slug: str, undo: bool = False) -> HttpResponse:
    # The token has just passed the CSRF check, so the next ballot can carry it again.
    token = request.POST.get(_CSRF_FIELD) or get_token(request)
    place = Booth(f"/c/{slug}/", _CSRF_FIELD, token)
    gate = partial(access.admit, request)
    try:
        return answer(request, slug, access.voter_key(request), place, gate, undo=undo)
    except NoSeat:
        access.visible_contest(request, slug)
        return booth.no_seat(request)


def show(request: HttpRequest, receipt: Receipt, place: Booth, template: str) -> HttpResponse:
    if is_htmx(request):
        return booth.reply(place, receipt)
    said = ""
    with suppress(signing.BadSignature):
        said = signing.loads(request.GET.get("said", ""), salt=_SAID_SALT, max_age=60)
    context = booth.context(place, receipt, said) | sharing.preview(request, receipt.seat.contest)
    response = pages.page(request, template, context)
    # Back must ask again, or it would show a ballot that has been answered.
    response["Cache-Control"] = "no-store"
    return response


def answer(
    request: HttpRequest, slug: str, key: str, place: Booth, gate: Gate, *, undo: bool
) -> HttpResponse:
    token = request.POST.get("ballot", "")
    if undo:
        receipt = cast.undo(slug, key, token, gate)
    elif (choice := _CHOICES.get(request.POST.get("choice", ""))) is not None:
        receipt = cast.cast(slug, key, token, choice, gate, partial(address_hash, request))
    else:
        raise BadRequest("The choice must be left, right, tie or skip.")
    if is_htmx(request):
        return booth.reply(place, receipt)
    if receipt.result is cast.Result.CLOSED:
        return error_page(request, 409, "Too late", booth.said(receipt))
    # The message travels in the address, because an embed has no cookies.
    query = {"said": signing.dumps(booth.said(receipt), salt=_SAID_SALT)}
    if place.embedded:
        query[place.field] = place.value
    return HttpResponseRedirect(f"{place.url}?{urlencode(query)}", status=303)


def _accept_invitation(request: HttpRequest, slug: str) -> HttpResponse:
    """Move the token into a cookie, so that no page is ever at an address that holds it."""
    key = access.as_key(request.GET["invite"])
    guest = invitations.find(key)
    if guest is None:
        access.admit(request, access.find_contest(slug), invited=True)
        return _dead_invitation(request)
    # The token alone says which contest, so a link outlasts a change of address.
    contest = guest.contest
    if contest.is_draft and not contest.is_managed_by(request.user):
        raise PermissionDenied("This contest has not opened yet. Your link will work once it has.")
    response = HttpResponseRedirect(contest.url)
    # A cookie from an old address is older than any that is here, which may be someone else's.
    if not ("moved" in request.GET and access.INVITATION_COOKIE in request.COOKIES):
        access.remember(response, access.INVITATION_COOKIE, key, contest.url)
    response["Cache-Control"] = "no-store"
    return response


def _follow_invitation(request: HttpRequest, slug: str) -> HttpResponse:
    """A guest at an address that their contest has left takes their cookie to the new one."""
    guest = invitations.find(access.as_key(request.COOKIES.get(access.INVITATION_COOKIE)))
    if guest is None or guest.contest.slug == slug or is_htmx(request):
        raise Http404
    response = HttpResponseRedirect(f"{guest.link(guest.contest.url)}&moved")
    response.delete_cookie(access.INVITATION_COOKIE, path=request.path)
    return response


def _without_invitation(response: HttpResponse, contest: Contest) -> HttpResponse:
    response.delete_cookie(access.INVITATION_COOKIE, path=contest.url)
    return response


def _dead_invitation(request: HttpRequest) -> HttpResponse:
    return error_page(
        request, 403, "That invitation no longer works", "Ask the organiser for a new link."
    )
