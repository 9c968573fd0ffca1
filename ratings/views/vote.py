"""The voting page, and the two things that a voter can send."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from django.core import signing
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.views.decorators.http import require_POST, require_safe

from facemash.addresses import address_hash
from facemash.errors import error_page
from facemash.templating import is_htmx
from ratings.models import Choice, Contest, Voter
from ratings.views import access, booth, finale, pages, sharing
from ratings.views.booth import Booth
from ratings.voting import cast
from ratings.voting.cast import Gate, NoSeat

_CHOICES = {label: value for value, label in Choice.choices}
_CSRF_FIELD = "csrfmiddlewaretoken"
_SAID_SALT = "said"


@require_safe
def contest_page(request: HttpRequest, slug: str) -> HttpResponse:
    if "invite" in request.GET:
        return _accept_invitation(request, access.find_contest(slug))
    contest = access.visible_contest(request, slug)
    if "leave" in request.GET:
        return _without_invitation(HttpResponseRedirect(contest.url), contest)
    if contest.is_closed and not is_htmx(request):
        return finale.closed_page(request, contest)
    key = access.voter_key(request) or Voter.new_key()
    place = Booth(contest.url, _CSRF_FIELD, get_token(request))
    try:
        response = show(request, contest, key, place, "vote.html")
    except NoSeat:
        return _without_invitation(_dead_invitation(request), contest)
    if key != access.voter_key(request):
        access.remember(response, access.VOTER_COOKIE, key, "/c/")
    return response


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


def show(
    request: HttpRequest, contest: Contest, key: str, place: Booth, template: str
) -> HttpResponse:
    receipt = cast.arrive(contest, key, address_hash(request))
    if is_htmx(request):
        return booth.reply(place, receipt)
    said = ""
    with suppress(signing.BadSignature):
        said = signing.loads(request.GET.get("said", ""), salt=_SAID_SALT, max_age=60)
    context = booth.context(place, receipt, said) | sharing.preview(request, contest)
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
        receipt = cast.cast(slug, key, token, choice, gate)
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


def _accept_invitation(request: HttpRequest, contest: Contest) -> HttpResponse:
    """Move the token into a cookie, so that no page is ever at an address that holds it."""
    key = access.as_key(request.GET["invite"])
    if not access.invitation(contest, key):
        access.admit(request, contest, invited=True)
        return _dead_invitation(request)
    if contest.is_draft and not contest.is_managed_by(request.user):
        raise PermissionDenied("This contest has not opened yet. Your link will work once it has.")
    response = HttpResponseRedirect(contest.url)
    access.remember(response, access.INVITATION_COOKIE, key, contest.url)
    response["Cache-Control"] = "no-store"
    return response


def _without_invitation(response: HttpResponse, contest: Contest) -> HttpResponse:
    response.delete_cookie(access.INVITATION_COOKIE, path=contest.url)
    return response


def _dead_invitation(request: HttpRequest) -> HttpResponse:
    return error_page(
        request, 403, "That invitation no longer works", "Ask the organiser for a new link."
    )
