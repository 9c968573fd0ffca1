"""Voting inside another site's iframe. No cookie counts here: only a signed voter token."""

from functools import wraps
from typing import Any

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from ratings.models import Contest, Voter
from ratings.views import access, languages, pages, replies, vote
from ratings.views.pages import safe_to_repeat
from ratings.views.replies import BallotTarget
from ratings.voting import cast
from ratings.voting.cast import UnknownVoter


def _signer(slug: str) -> signing.Signer:
    return signing.Signer(salt=f"embed {slug}")


def _contents(token: str, slug: str) -> tuple[str, str]:
    """What the voting page keeps in two cookies: the voter's key, and any `visitor_token`."""
    try:
        key, _, kept = _signer(slug).unsign(token).partition(".")
    except signing.BadSignature:
        return "", ""
    return key, kept


def key_in(token: str, slug: str) -> str:
    return _contents(token, slug)[0]


def _admit(contest: Contest, invited: bool = False) -> None:
    if not contest.is_embeddable:
        raise Http404
    languages.speak_that_of(contest)


def _framed(view: access.View) -> access.View:
    """Even an embed that is no more may be framed, or its readers would see a broken page."""

    @wraps(view)
    @xframe_options_exempt
    def explained(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except Http404:
            heading, advice = _("Voting here has ended"), _("The organiser has switched it off.")
            return pages.error_page(request, 404, heading, advice, framed=True)

    return explained


@require_safe
@_framed
def page(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.find_contest(slug)
    _admit(contest)
    token = request.GET.get("voter", "")
    key, kept = _contents(token, slug)
    if key:
        receipt = cast.arrive(contest, key, kept, counts=request.method == "GET")
        if receipt.voter.visitor_token not in ("", kept):
            longer = _signer(slug).sign(f"{key}.{receipt.voter.visitor_token}")
            return redirect(reverse("embed", args=[slug], query={"voter": longer}))
        target = BallotTarget(f"{contest.url}embed/", "voter", token, embedded=True)
        response = vote.show(request, receipt, target, "embed.html")
    else:
        # Nothing is stored yet: the browser may have a token from an earlier visit.
        context = {"contest": contest, "token": _signer(slug).sign(Voter.new_key())}
        response = pages.page(request, "embed_start.html", context)
    return response


@safe_to_repeat
@require_POST
@csrf_exempt  # A forged request has nothing to borrow, since no cookie is read.
@_framed
def send(request: HttpRequest, slug: str, undo: bool = False) -> HttpResponse:
    token = request.POST.get("voter", "")
    target = BallotTarget(f"/c/{slug}/embed/", "voter", token, embedded=True)
    try:
        return vote.answer(request, slug, key_in(token, slug), target, _admit, undo=undo)
    except UnknownVoter:
        _admit(access.find_contest(slug))
        return replies.unknown_voter(request)
