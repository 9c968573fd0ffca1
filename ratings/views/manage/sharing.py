"""A contest's link, QR code and embed, and its invitations."""

from html import escape

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ratings import limits
from ratings.editing import invitations
from ratings.errors import InvalidInput, check_length
from ratings.exports.invitations import invitations_file
from ratings.formats.text import one_line
from ratings.models import Contest
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.downloads import attachment
from ratings.wording import counted, listed

_PAGE_SIZE = 100
_MOST_NAMES = 10_000
_EMBED = '<iframe src="{}embed/" title="{}" width="100%" height="620"></iframe>'


@managed
def share(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.method == "POST":
        try:
            _invite(request, contest)
        except InvalidInput as error:
            messages.error(request, f"Nobody was invited. {error}")
        else:
            return redirect("share", contest.slug)
    invitees, address = invitations.current(contest), pages.public_address(request, contest.url)
    page = pages.paged(request, invitees.count(), _PAGE_SIZE)
    shown = list(invitees.defer("exposure")[pages.span(page)])
    context = {
        "contest": contest,
        "address": address,
        "is_private_address": pages.is_this_machine(address),
        "invitees": shown,
        "authors": invitations.authors_among(contest, [invitee.name for invitee in shown]),
        "embed_code": _EMBED.format(escape(address), escape(contest.question)),
        "page": page,
    }
    return pages.page(request, "manage/share.html", context)


def _invite(request: HttpRequest, contest: Contest) -> None:
    lines = map(one_line, request.POST.get("names", "").splitlines())
    names = [check_length(name, limits.NAME_LENGTH, "name") for name in lines if name]
    if not 0 < len(names) <= _MOST_NAMES:
        raise InvalidInput(f"Paste between 1 and {_MOST_NAMES:,} names, one a line.")
    repeated = invitations.invite(contest, names)
    messages.success(request, f"Made {counted(len(names) - len(repeated), 'invitation')}.")
    if repeated:
        advice = "If two people share a name, add an initial."
        messages.warning(request, f"Invited already: {listed(repeated)}. {advice}")


@managed
@require_POST
def change_invitation(request: HttpRequest, contest: Contest, number: int) -> HttpResponse:
    # A page from before a clearing names the invitee's cleared row, which has the same key.
    invitee = get_object_or_404(contest.voters, pk=number, invited=True, key__isnull=False)
    if request.POST.get("action") == "renew":
        invitations.renew(invitee)
        messages.success(request, f"{invitee} has a new link. The old one no longer works.")
    else:
        invitations.revoke(invitee)
        messages.success(
            request, f"The link of {invitee} no longer works. Their votes still count."
        )
    return pages.back(request, reverse("share", args=[contest.slug]))


@managed
@require_safe
def download_invitations(request: HttpRequest, contest: Contest) -> HttpResponseBase:
    invitees = invitations.current(contest).filter(revoked=False)
    pieces = invitations_file(invitees, pages.public_address(request, contest.url))
    return attachment(request, pieces, f"{contest.slug}-invitations", "csv")
