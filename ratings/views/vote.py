"""The voting page, and the two things that a voter can send."""

from functools import partial
from urllib.parse import urlencode

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from ratings.editing import invitations
from ratings.models import Choice, Contest, Voter
from ratings.views import access, languages, lazy, link_preview, pages, replies
from ratings.views.addresses import address_hash
from ratings.views.pages import error_page, is_htmx, safe_to_repeat
from ratings.views.replies import BallotTarget
from ratings.voting import cast
from ratings.voting.cast import AccessCheck, Receipt, UnknownVoter

_BOTH_BAD = "both_bad"
_CHOICES = {label: value for value, label in Choice.choices} | {_BOTH_BAD: Choice.TIE.value}
_closed_page = lazy("podium.closed_page")
_CSRF_FIELD = "csrfmiddlewaretoken"


@require_safe
def contest_page(request: HttpRequest, slug: str) -> HttpResponseBase:
    if "invite" in request.GET:
        return _accept_invitation(request, slug)
    try:
        contest = access.visible_contest(request, slug)
    except Http404:
        return _follow_invitation(request, slug)
    if contest.is_closed and not is_htmx(request):
        return _closed_page(request, contest=contest)
    key = access.voter_key(request) or Voter.new_key()
    target = BallotTarget(contest.url, _CSRF_FIELD, get_token(request))
    kept = request.COOKIES.get(access.VISITOR_COOKIE, "")
    try:
        receipt = cast.arrive(contest, key, kept, counts=request.method == "GET")
    except UnknownVoter:
        return _without_invitation(_dead_invitation(request), contest)
    response = show(request, receipt, target, "vote.html")
    if key != access.voter_key(request):
        access.remember(response, access.VOTER_COOKIE, key, "/c/")
        access.remember(response, access.FIRST_KEY_COOKIE, key, contest.url)
    if receipt.voter.visitor_token != kept:
        access.remember(response, access.VISITOR_COOKIE, receipt.voter.visitor_token, contest.url)
    return response


@safe_to_repeat
@require_POST
def send(request: HttpRequest, slug: str, undo: bool = False) -> HttpResponse:
    # The token has just passed the CSRF check, so the next ballot can carry it again.
    token = request.POST.get(_CSRF_FIELD) or get_token(request)
    target = BallotTarget(f"/c/{slug}/", _CSRF_FIELD, token)
    check_access = partial(access.admit, request)
    try:
        return answer(request, slug, access.voter_key(request), target, check_access, undo=undo)
    except UnknownVoter:
        access.visible_contest(request, slug)
        return replies.unknown_voter(request)


def show(
    request: HttpRequest, receipt: Receipt, target: BallotTarget, template: str
) -> HttpResponse:
    if is_htmx(request):
        return replies.reply(target, receipt)
    context = replies.context(target, receipt, request.GET.get("message", ""))
    context |= link_preview.preview(request, receipt.voter.contest)
    response = pages.page(request, template, context)
    # Back must ask again, or it would show a ballot that has been answered.
    response["Cache-Control"] = "no-store"
    return response


def answer(
    request: HttpRequest,
    slug: str,
    key: str,
    target: BallotTarget,
    check_access: AccessCheck,
    *,
    undo: bool,
) -> HttpResponse:
    token = request.POST.get("ballot", "")
    if undo:
        receipt = cast.undo(slug, key, token, check_access)
    elif (choice := _CHOICES.get(request.POST.get("choice", ""))) is not None:
        address, both_bad = partial(address_hash, request), request.POST["choice"] == _BOTH_BAD
        receipt = cast.cast(slug, key, token, choice, check_access, address, both_bad=both_bad)
    else:
        raise BadRequest("The choice must be left, right, tie or skip.")
    if is_htmx(request):
        return replies.reply(target, receipt)
    if receipt.result is cast.Result.CLOSED:
        advice = replies.message(receipt)
        return error_page(request, 409, _("Too late"), advice, framed=target.embedded)
    # The message travels in the address, because an embed has no cookies.
    query = {"message": replies.signed_news(receipt)}
    if target.embedded:
        query[target.field] = target.value
    return HttpResponseRedirect(f"{target.url}?{urlencode(query)}", status=303)


def _accept_invitation(request: HttpRequest, slug: str) -> HttpResponse:
    """Move the token into a cookie, so that no page is ever at an address that holds it."""
    key = access.as_key(request.GET["invite"])
    invitee = invitations.find(key)
    if invitee is None:
        access.admit(request, access.find_contest(slug), invited=True)
        return _dead_invitation(request)
    # The token alone says which contest, so a link outlasts a change of address.
    contest = invitee.contest
    if contest.is_draft and not contest.is_managed_by(request.user):
        languages.speak_that_of(contest)
        raise PermissionDenied(
            _("This contest has not opened yet. Your link will work once it has.")
        )
    response = HttpResponseRedirect(contest.url)
    # A cookie from an old address is older than any that is here, which may be someone else's.
    if not ("moved" in request.GET and access.INVITATION_COOKIE in request.COOKIES):
        access.remember(response, access.INVITATION_COOKIE, key, contest.url)
    response["Cache-Control"] = "no-store"
    return response


def _follow_invitation(request: HttpRequest, slug: str) -> HttpResponse:
    """An invitee at an address that their contest has left takes their cookie to the new one."""
    invitee = invitations.find(access.as_key(request.COOKIES.get(access.INVITATION_COOKIE)))
    if invitee is None or invitee.contest.slug == slug or is_htmx(request):
        raise Http404
    response = HttpResponseRedirect(f"{invitee.link(invitee.contest.url)}&moved")
    response.delete_cookie(access.INVITATION_COOKIE, path=request.path)
    return response


def _without_invitation(response: HttpResponse, contest: Contest) -> HttpResponse:
    response.delete_cookie(access.INVITATION_COOKIE, path=contest.url)
    return response


def _dead_invitation(request: HttpRequest) -> HttpResponse:
    return error_page(
        request, 403, _("That invitation no longer works"), _("Ask the organiser for a new link.")
    )
