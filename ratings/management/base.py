"""What our commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import Error

from ratings.errors import Refusal
from ratings.jobs.progress import Activity, Progress
from ratings.models import Contest, schema
from ratings.storage.outages import outage
from ratings.wording import listed

CLOSED_WARNING = "The contest is closed, so any change is one to its published results."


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
