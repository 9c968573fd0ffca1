"""Making a contest, its settings, and opening, closing and deleting it."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ratings import jobs
from ratings.editing import contests
from ratings.models import Contest, State
from ratings.results import reports
from ratings.views import pages
from ratings.views.access import managed, staff_only
from ratings.views.forms import NewContestForm, SettingsForm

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
    own = Contest.objects.managed_by(request.user).select_related("ledger").order_by("-pk")
    page = pages.paged(request, own.count(), _PAGE_SIZE)
    context = {"contests": own[pages.span(page)], "page": page, "form": form}
    return pages.page(request, "manage/index.html", context)


@managed
def settings_page(request: HttpRequest, contest: Contest) -> HttpResponse:
    # The form edits a copy, so that the page around a refused form shows what is saved.
    edited, fixed_k = Contest.objects.get(pk=contest.pk), contest.ledger.fixed_k
    form = SettingsForm(pages.posted(request), instance=edited, initial={"fixed_k": fixed_k})
    if form.is_valid():
        # A contest that the clock has closed stays closed, whatever becomes of its closing time.
        edited.state = contest.current_state
        names = [*form.Meta.fields, "state"]
        contests.update(
            edited, [name for name in names if vars(edited)[name] != vars(contest)[name]]
        )
        if (new_k := form.cleaned_data["fixed_k"]) != fixed_k:
            quick = reports.is_small(contest.ledger)
            jobs.submit(contest, "set_k", "Changing K", quick=quick, fixed_k=new_k)
        messages.success(request, "Settings saved.")
        return redirect("dashboard", edited.slug)
    return pages.page(request, "manage/settings.html", {"contest": contest, "form": form})


@managed
@require_POST
def set_state(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.POST.get("state") not in State.values:
        raise BadRequest
    state = State(request.POST["state"])
    contests.set_state(contest, state)
    messages.success(request, _NOW[state])
    return redirect("share" if state == State.OPEN else "dashboard", contest.slug)


@managed
@require_POST
def delete(request: HttpRequest, contest: Contest) -> HttpResponse:
    if request.POST.get("confirm", "").strip().lower() != "delete":
        messages.error(request, "Nothing was deleted. Type “delete” to confirm.")
        return redirect("settings", contest.slug)
    contests.delete(contest)
    messages.success(request, f"“{contest}” is deleted.")
    return redirect("manage")
