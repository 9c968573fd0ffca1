"""How a contest is going, and the jobs under way on it."""

from datetime import UTC, datetime
from itertools import count

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ratings import charts
from ratings.maths.planning import Plan, plan_for
from ratings.models import Contest, ItemReport, Status
from ratings.models.database import id_list
from ratings.models.jobs import UNFINISHED, shown_jobs
from ratings.results import competitors, groups, leaderboard
from ratings.results.audit import AUDIT, Timeline
from ratings.results.standings import Standings
from ratings.views import pages
from ratings.views.access import managed
from ratings.views.leaderboard import with_standings
from ratings.views.pages import is_htmx

_LEADERS = 8
_TIME_UNITS = {"year": 365 * 86400, "week": 7 * 86400, "day": 86400, "hour": 3600, "minute": 60}
_TIME_PATTERNS = {365 * 86400: "%Y", 30 * 86400: "%b %Y", 86400: "%d %b", 7200: "%d %b %H:%M"}
"""For bars of at least so many seconds."""


def _plan(contest: Contest, size: int, invited: int) -> Plan:
    aim = contest.aim_in_force(contest.counters.fixed_k)
    count = max(len(groups.listing(contest).sizes), 1)
    if contest.counters.last_system:
        return plan_for(aim, size, invited, rounds=count)
    return plan_for(aim, round(size / count), invited, groups=count)


def _leaders(contest: Contest, standings: Standings | None) -> list[tuple[str, leaderboard.Row]]:
    """The first few, or each group's first with its title."""
    if not (titles := list(groups.ranked_apart(contest).items())[: 2 * _LEADERS]):
        return [
            ("", row) for row in leaderboard.page(contest, standings, contest.order, 0, _LEADERS)
        ]
    return [
        (title, row)
        for group, title in titles
        for row in leaderboard.page(contest, standings, contest.order, 0, 1, group)
    ]


@managed
@require_safe
def dashboard(request: HttpRequest, contest: Contest) -> HttpResponse:
    standings, context = with_standings(request, contest)
    snapshot = AUDIT.get(contest, polling=is_htmx(request))
    timeline = snapshot and snapshot.value.timeline
    invited = snapshot.value.invited if snapshot else 0
    size = competitors.count_listed(contest)
    context |= {
        "audit_snapshot": snapshot,
        "plan": _plan(contest, size, invited),
        "leaders": _leaders(contest, standings),
        "unpaired": groups.unpaired_warning(contest),
        "size": size,
        "pending": contest.items.filter(status=Status.PENDING).count(),
        "reports": ItemReport.objects.filter(contest=contest).count(),
        "timeline": timeline and _timeline_chart(timeline),
    }
    return pages.page(request, "manage/dashboard.html", context)


def _timeline_chart(timeline: Timeline) -> charts.Chart:
    step = timeline.step
    unit, many = next((name, step // each) for name, each in _TIME_UNITS.items() if not step % each)
    span = unit if many == 1 else f"{many} {unit}s"
    pattern = next((text for least, text in _TIME_PATTERNS.items() if step >= least), "%H:%M")
    times = count(timeline.start, step)
    bars = [
        (datetime.fromtimestamp(max(time, 0), UTC).strftime(pattern), votes)
        for time, votes in zip(times, timeline.votes, strict=False)
    ]
    y = charts.Axis("Votes", whole=True)
    return charts.bar_chart(f"Votes cast in each {span}.", "Time (UTC)", y, bars)


@managed
@require_safe
def job_list(request: HttpRequest, contest: Contest) -> HttpResponse:
    """Polled while jobs run. With `?reload`, the page starts afresh when they have finished."""
    response = pages.page(request, "manage/jobs.html", {"contest": contest})
    if "reload" in request.GET and all(job.is_finished for job in shown_jobs(contest)):
        response["HX-Refresh"] = "true"
    return response


@managed
@require_POST
def dismiss_jobs(request: HttpRequest, contest: Contest) -> HttpResponse:
    with transaction.atomic():
        finished = contest.jobs.exclude(UNFINISHED)
        finished.filter(pk__in=id_list(pages.posted_ids(request, "jobs"))).delete()
    return pages.back(request, reverse("dashboard", args=[contest.slug]))
