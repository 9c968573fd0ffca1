"""How a contest is going, and the jobs under way on it."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ratings import charts
from ratings.models import Contest, ItemReport, Job, Status
from ratings.models.database import id_list
from ratings.results import cache
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.leaderboard import with_standings
from ratings.views.pages import is_htmx

_LEADERS = 8


@managed
@require_safe
def dashboard(request: HttpRequest, contest: Contest) -> HttpResponse:
    from ratings.results import leaderboard

    standings, context = with_standings(request, contest)
    snapshot = cache.get(contest, "audit", polling=is_htmx(request))
    timeline = snapshot and snapshot.value.timeline
    context |= {
        "audit_snapshot": snapshot,
        "leaders": leaderboard.page(contest, standings, contest.order, 0, _LEADERS),
        "pending": contest.items.filter(status=Status.PENDING).count(),
        "reports": ItemReport.objects.filter(contest=contest).count(),
        "timeline": timeline
        and charts.bar_chart(
            f"Votes cast in each {timeline.step}.",
            "Time (UTC)",
            charts.Axis("Votes", whole=True),
            timeline.bars,
        ),
    }
    return pages.page(request, "manage/dashboard.html", context)


@managed
@require_safe
def job_list(request: HttpRequest, contest: Contest) -> HttpResponse:
    """Polled while jobs run. With `?reload`, the page starts afresh when they have finished."""
    response = pages.page(request, "manage/jobs.html", {"contest": contest})
    if "reload" in request.GET and all(job.is_finished for job in contest.owners_jobs()):
        response["HX-Refresh"] = "true"
    return response


@managed
@require_POST
def dismiss_jobs(request: HttpRequest, contest: Contest) -> HttpResponse:
    with transaction.atomic():
        finished = contest.jobs.filter(stage__in=[Job.Stage.DONE, Job.Stage.FAILED])
        finished.filter(pk__in=id_list(pages.posted_ids(request, "jobs"))).delete()
    return pages.back(request, reverse("dashboard", args=[contest.slug]))
