"""A visitor's entry."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from ratings import rates
from ratings.editing.forms import EntryForm
from ratings.errors import Refusal
from ratings.imports import entries
from ratings.models import Contest
from ratings.views import access, pages
from ratings.views.addresses import address_hash


@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.visible_contest(request, slug)
    posted = request.method == "POST"
    if not (contest.takes_entries or posted):
        raise PermissionDenied(_("This contest is not taking entries."))
    form = EntryForm(request.POST.copy(), request.FILES) if posted else EntryForm()
    if invitee := access.invitee(request, contest):
        # Their own name, so that they are never asked to judge their own entry.
        form.initial["author"], form.fields["author"].disabled = invitee.name, True
    if not contest.takes_entries:
        # With what was typed, which would otherwise be lost.
        form.is_valid()
        form.add_error(None, _("The contest stopped taking entries before yours arrived."))
    elif posted and _send_entry(request, contest, form):
        messages.success(request, _("Thank you. Your entry will appear once it is approved."))
        return redirect("enter", slug)
    if not form.data.get("kept"):
        del form.fields["without_picture"]
    status = 200 if contest.takes_entries else 409
    return pages.page(request, "enter.html", {"contest": contest, "form": form}, status)


def _send_entry(request: HttpRequest, contest: Contest, form: EntryForm) -> bool:
    """If it is refused, the form says why, and keeps the picture for the next try."""
    is_valid = form.is_valid()
    upload, kept = form.cleaned_data.get("picture_file"), request.POST.get("kept", "")
    if "picture_file" in request.FILES:
        kept = entries.UNUSABLE
    elif form.cleaned_data["without_picture"]:
        kept = ""
    try:
        if upload or is_valid:
            rates.ENTRIES.charge(contest.pk, address_hash(request))
        if upload:
            kept = entries.keep_picture(contest, upload)
        if is_valid:
            entries.submit(contest, form.instance, kept)
    except Refusal as error:
        form.add_error(None, error.translated(_))
    form.data["kept"] = kept  # type: ignore[index]
    if name := entries.name_of(contest, kept):
        form["picture_file"].label = _("Your picture “%(name)s” is kept") % {"name": name}
        form["picture_file"].help_text = _("Choose a file only to replace it.")
    return not form.errors
