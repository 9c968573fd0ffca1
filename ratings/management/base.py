"""What our commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import Error

from ratings.editing import contests
from ratings.errors import Refusal
from ratings.jobs.progress import Activity, Progress
from ratings.models import Contest, State, schema
from ratings.storage.outages import outage
from ratings.wording import listed


class FacemashCommand(BaseCommand):
    """Sets up the database if need be, and turns expected failures into one plain line."""

    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    migrates = True

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.migrates:
                schema.migrate()
            return super().execute(*args, **options)
        except Error as error:
            advice = " Try again." if outage(error) else ""
            raise CommandError(f"The database cannot be used: {error}.{advice}") from error
        except BrokenPipeError:
            # The reader, such as `head`, has had enough.
            raise SystemExit(1) from None
        except (Refusal, OSError) as error:
            raise CommandError(error) from error

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar on standard error for each stage of the work."""
        from tqdm import tqdm  # It takes 60 ms, which `serve` need not wait for.

        stream = self.stderr._out
        # In a log, a line now and then is enough.
        interval = 0.1 if self.stderr.isatty() else 5
        bars: list[tqdm[Any]] = []

        def show(activity: Activity, done: int, total: int | None) -> None:
            if not bars or bars[-1].desc != activity.value:
                close()
                bars.append(
                    tqdm(None, activity.value, total, file=stream, mininterval=interval, unit="")
                )
            bars[-1].update(done - bars[-1].n)

        def close(completed: bool = True) -> None:
            if bars:
                bar = bars.pop()
                bar.n = bar.total if completed and bar.total else bar.n
                bar.close()

        try:
            yield show
            close()
        finally:
            close(completed=False)


def existing_contest(slug: str) -> Contest:
    contest = Contest.objects.select_related("counters").filter(slug=slug).first()
    if contest is None:
        known = listed(list(Contest.objects.order_by("slug").values_list("slug", flat=True)), 20)
        raise CommandError(f"There is no contest “{slug}”. The contests are: {known or 'none'}.")
    return contest


@contextmanager
def contest_to_fill(slug: str, *, opened: bool) -> Iterator[Contest]:
    """The contest, made if need be. A new one that is still empty at the end is not kept."""
    contest = Contest.objects.select_related("counters").filter(slug=slug).first()
    is_new = contest is None
    if contest is None:
        contest = Contest(slug=slug, title=slug.replace("-", " ").replace("_", " ").capitalize())
        try:
            contest.clean_fields(exclude=["title"])
        except ValidationError as error:
            raise CommandError(
                f"“{slug}” cannot be an address. Use up to 100 letters, digits and hyphens."
            ) from error
        contests.create(contest)
    try:
        yield contest
    except (Refusal, CommandError):
        if is_new and Contest.objects.filter(pk=contest.pk, items=None).exists():
            contests.erase(contest)
        raise
    if opened and contest.is_draft:
        contests.set_state(contest, State.OPEN)


def where_to_find(contest: Contest) -> str:
    if contest.is_draft:
        return f"The contest is a draft. Open it at /manage/{contest.slug}/ or with --open."
    return f"The contest is at {contest.url}"
