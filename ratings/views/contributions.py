"""What visitors can send besides votes: an entry, or a report of an item."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods

from facemash.addresses import address_hash
from ratings import rates
from ratings.files.errors import BadFile
from ratings.models import Complaint, Contest, Item, Status
from ratings.views import access, embed, pages
from ratings.views.forms import EntryForm
from ratings.voting.seats import ballot_items

ComplaintForm = forms.modelform_factory(Complaint, fields=["reason"])


@require_http_methods(["GET", "HEAD", "POST"])
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    contest = access.visible_contest(request, slug)
    if not contest.takes_entries:
        raise PermissionDenied("This contest is not taking entries.")
    posted = request.method == "POST"
    form = EntryForm(request.POST, request.FILES) if posted else EntryForm()
    if guest := access.invitation(contest, access.voter_key(request)):
        # Their own name, so that they are never asked to judge their own entry.
        form.initial["author"], form.fields["author"].disabled = guest.name, True
    if form.is_valid():
        from ratings.files import entries

        rates.ENTRIES.charge(contest.pk, address_hash(request))
        try:
            entries.submit(contest, form.instance, form.cleaned_data["picture_file"])
        except BadFile as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "Thank you. Your entry will appear once it is approved.")
            return redirect("enter", slug)
    return pages.page(request, "enter.html", {"contest": contest, "form": form})


@require_http_methods(["GET", "HEAD", "POST"])
def complain(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    """By item number from its page, or by ballot, which does not give its items' numbers away."""
    if number is None:
        contest = access.visible_contest(request, slug)
        items = _items_on_ballot(request, contest)
    else:
        contest = access.contest_with_results(request, slug)
        items = [get_object_or_404(contest.items, number=number, status=Status.ACTIVE)]
    form = ComplaintForm(pages.posted(request))
    if form.is_valid():
        rates.COMPLAINTS.charge(contest.pk, address_hash(request))
        form.instance.contest = contest
        form.instance.item = items[-1 if request.POST.get("side") == "right" else 0]
        with transaction.atomic():
            form.save()
        messages.success(request, "Thank you. The organiser will look at your report.")
        return redirect(contest)
    return pages.page(request, "complain.html", {"contest": contest, "items": items, "form": form})


def _items_on_ballot(request: HttpRequest, contest: Contest) -> list[Item]:
    key = embed.key_in(request.GET.get("voter", ""), contest.slug) or access.voter_key(request)
    voter = get_object_or_404(contest.voters, key=key)
    numbers = ballot_items(voter, request.GET.get("ballot", ""))
    found = {
        item.number: item for item in contest.items.filter(number__in=numbers, status=Status.ACTIVE)
    }
    if len(found) < 2:
        raise PermissionDenied(
            "That ballot has been answered or withdrawn. Report the item when you next see it."
        )
    return [found[number] for number in numbers]
