"""Making a contest, its settings, and opening, closing and deleting it."""

from copy import copy

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ratings import tasks
from ratings.editing import contests
from ratings.editing.forms import NewContestForm, SettingsForm
from ratings.models import Aim, Contest, Job, Order, State
from ratings.results import cache
from ratings.views import pages
from ratings.views.access import managed, staff_only

_PAGE_SIZE = 50
_NOW = {
    State.DRAFT: "The contest is a draft again. Only you can see it.",
    State.OPEN: "The contest is open. Share it to get votes.",
    State.CLOSED: "The contest is closed. No more votes count.",
}


@staff_only
def index(request: HttpRequest) -> HttpResponse:
    form = NewContestForm(pages.posted(request))
    if form.is_valid():
        form.instance.owner_id = request.user.pk
        return redirect("add_items", contests.create(form.instance).slug)
    own = Contest.objects.managed_by(request.user).select_related("counters").order_by("-pk")
    page = pages.paged(request, own.count(), _PAGE_SIZE)
    context = {"contests": own[pages.span(page)], "page": page, "form": form}
    return pages.page(request, "manage/index.html", context)


@managed
def settings_page(request: HttpRequest, contest: Contest) -> HttpResponse:
    # The form edits a copy, so that the page around a refused form shows what is saved.
    form = SettingsForm(pages.posted(request), instance=copy(contest))
    # What a contest does not use stays out of the way.
    if contest.aim != Aim.ORDER and not contest.grades:
        del form.fields["grades"]
    if contest.is_sorted:
        del form.fields["order"]
    else:
        form.fields["order"].choices = Order.choices[:-1]  # type: ignore[attr-defined]
    if form.is_valid():
        changes = form.changes
        if "fixed_k" in changes:
            quick, fixed_k = cache.is_small(contest.counters), changes.pop("fixed_k")
            tasks.submit(contest, Job.Kind.SET_K, "Changing K", quick=quick, fixed_k=fixed_k)
        contests.update(contest, changes)
        messages.success(request, "Settings saved.")
        return redirect("dashboard", contest.slug)
    return pages.page(request, "manage/settings.html", {"contest": contest, "form": form})


@managed
@require_POST
def set_state(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.POST.get("state") not in State.values:
        raise BadRequest
    state = State(request.POST["state"])
    if pages.is_stale(request, now=contest.current_state, wanted=state):
        return redirect("dashboard", contest.slug)
    contests.set_state(contest, state)
    messages.success(request, _NOW[state])
    return redirect("share" if state == State.OPEN else "dashboard", contest.slug)


@managed
@require_POST
def set_quota(request: HttpRequest, contest: Contest) -> HttpResponse:
    """The one that Overview suggests."""
    form = SettingsForm(request.POST, instance=copy(contest))
    form.fields = {"quota": form.fields["quota"]}
    if not form.is_valid():
        raise BadRequest
    contests.update(contest, form.cleaned_data)
    messages.success(request, "The quota is set. You can change it under Settings.")
    return redirect("dashboard", contest.slug)


@managed
@require_POST
def delete(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.POST.get("confirm", "").strip().lower() != "delete":
        messages.error(request, "Nothing was deleted. Type “delete” to confirm.")
        return redirect("settings", contest.slug)
    contests.delete(contest)
    messages.success(request, f"“{contest}” is deleted.")
    return redirect("manage")
