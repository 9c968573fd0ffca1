"""Who may see what. Every view of a contest goes through one of these."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from ratings.editing import invitations
from ratings.models import Access, Contest, Results, Voter
from ratings.views import languages
from ratings.views.pages import error_page

View = Callable[..., HttpResponseBase]

VOTER_COOKIE = "voter"
FIRST_KEY_COOKIE = "first_key"
"""A new visitor's key, for one contest. Two tabs that open at once each set the site's cookie."""
INVITATION_COOKIE = "invitation"
VISITOR_COOKIE = "first_ballots"

_KEY = re.compile(r"[\w-]{24}", re.ASCII)
_A_YEAR = 365 * 24 * 3600


def as_key(text: str | None) -> str:
    """`text` if it looks like one of `Voter.new_key()`, else ""."""
    return text if text and _KEY.fullmatch(text) else ""


def voter_key(request: HttpRequest) -> str:
    cookies = request.COOKIES
    return as_key(
        cookies.get(INVITATION_COOKIE) or cookies.get(FIRST_KEY_COOKIE) or cookies.get(VOTER_COOKIE)
    )


def remember(response: HttpResponseBase, cookie: str, key: str, path: str) -> None:
    response.set_cookie(
        cookie,
        key,
        max_age=_A_YEAR,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def invitee(request: HttpRequest, contest: Contest) -> Voter | None:
    return invitations.find(voter_key(request), contest)


def admit(request: HttpRequest, contest: Contest, invited: bool) -> None:
    """Raises unless the visitor may see the contest. Most visitors cost no query."""
    is_shut_out = contest.access == Access.INVITED and not invited
    if (contest.is_draft or is_shut_out) and not contest.is_managed_by(request.user):
        if contest.is_draft:
            raise Http404
        languages.speak_that_of(contest)
        raise PermissionDenied(
            _(
                "This contest is by invitation. Open your personal link, "
                "or ask the organiser for one."
            )
        )
    languages.speak_that_of(contest)
    request.is_admitted = True  # type: ignore[attr-defined]


def find_contest(slug: str) -> Contest:
    return get_object_or_404(Contest.objects.select_related("counters"), slug=slug)


def visible_contest(request: HttpRequest, slug: str) -> Contest:
    contest = find_contest(slug)
    invited = contest.access == Access.INVITED and invitee(request, contest)
    admit(request, contest, bool(invited))
    return contest


def sees_results(request: HttpRequest, contest: Contest) -> bool:
    return contest.shows_results or contest.is_managed_by(request.user)


def contest_with_results(request: HttpRequest, slug: str) -> Contest:
    require_results(request, contest := visible_contest(request, slug))
    return contest


def require_results(request: HttpRequest, contest: Contest) -> None:
    if sees_results(request, contest):
        return
    if contest.results == Results.ON_CLOSING:
        raise PermissionDenied(_("The results stay hidden until the contest closes."))
    raise PermissionDenied(_("Only the organiser sees this contest's results."))


def staff_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        if not request.user.is_staff:
            raise PermissionDenied("Only staff accounts can manage contests.")
        return view(request, **arguments)

    return checked


def managed(view: View) -> View:
    """For views of (request, contest, …), routed by slug. Others' contests do not exist."""

    @wraps(view)
    def found(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
        contests = Contest.objects.managed_by(request.user).select_related("counters")
        if contest := contests.filter(slug=slug).first():
            return view(request, contest, **arguments)
        advice = "None of your contests has this address now. If it has moved, it is under Manage."
        return error_page(request, 404, "Nothing here", advice)

    return staff_only(found)
