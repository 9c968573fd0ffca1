from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.errors import InvalidInput, all_quoted
from ratings.formats.reading import Reading
from ratings.formats.vote_columns import NAMES
from ratings.imports.vote_import import import_votes, read_log
from ratings.management.importing import ImportCommand, contest_to_fill, flags, where_to_find
from ratings.management.paths import one_path
from ratings.maths.elo import LARGEST_K, SMALLEST_K


class Command(ImportCommand):
    help = "Add a vote log, and the items that it names. It is added whole or not at all."
    roles = NAMES
    questions = {
        "repeats": (("skip", "add", "all"), "add none, the doubtful, or all of the repeated votes"),
        "winner-is": (("title", "word"), "what a winner such as Tie is, if an item has that title"),
        "winners": (("rows", "columns"), "which are the winners in a table of wins"),
        "dates": (("day-first", "month-first", "none"), "how to read a date such as 01/02/2024"),
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the contest, which is made if it does not exist")
        parser.add_argument("file", type=one_path, help="CSV, TSV, Excel, JSON or JSON Lines")
        parser.add_argument("--k", type=float, help="fix the contest's K, as in textbook Elo")
        super().add_arguments(parser)

    def handle(self, *, slug: str, file: Path, k: float | None, **options: Any) -> None:
        if k is not None and not SMALLEST_K <= k <= LARGEST_K:
            raise CommandError(f"--k must be between {SMALLEST_K:g} and {LARGEST_K:g}.")
        reading, dry_run = Reading(file.name, self.choices(options)), options["dry_run"]
        try:
            with self.progress() as progress:
                with file.open("rb") as stream:
                    log = read_log(stream, reading, progress)
                with contest_to_fill(slug, options) as contest:
                    imported = import_votes(contest, log, reading, k, progress, dry_run=dry_run)
        except InvalidInput as error:
            line = ["import_votes", slug, file, *(["--k", f"{k:g}"] if k else []), *flags(options)]
            why = self.explained(error, reading, line)
            raise CommandError(f"Nothing was imported. {file}: {why}") from error
        if dry_run:
            roles = ", ".join(f"{each.role}={each.name}" for each in reading.columns if each.role)
            reading.notes[:0] = [f"Read the columns as {roles}."] if roles else []
            if imported.titles:
                reading.notes.append(f"The new items are {all_quoted(imported.titles, 20)}.")
        for note in reading.notes:
            self.stdout.write(note)
        self.tell_assumptions(reading)
        self.stdout.write(f"{imported.summary()} {where_to_find(contest, options)}")
