from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.errors import InvalidInput
from ratings.imports.vote_import import import_votes, read_log
from ratings.management.base import FacemashCommand, contest_to_fill, where_to_find
from ratings.management.paths import one_path
from ratings.maths.elo import LARGEST_K, SMALLEST_K


class Command(FacemashCommand):
    help = "Add a vote log, and the items that it names. It is added whole or not at all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the contest, which is made if it does not exist")
        parser.add_argument("file", type=one_path, help="CSV, TSV, Excel, JSON or JSON Lines")
        parser.add_argument("--k", type=float, help="fix the contest's K, as in textbook Elo")
        parser.add_argument("--open", action="store_true", help="open a draft for voting")

    def handle(self, *, slug: str, file: Path, k: float | None, **options: Any) -> None:
        if k is not None and not SMALLEST_K <= k <= LARGEST_K:
            raise CommandError(f"--k must be between {SMALLEST_K:g} and {LARGEST_K:g}.")
        try:
            with self.progress() as progress:
                with file.open("rb") as stream:
                    log = read_log(file.name, stream, progress)
                with contest_to_fill(slug, opened=options["open"]) as contest:
                    imported = import_votes(contest, log, k, progress)
        except InvalidInput as error:
            raise CommandError(f"{file}: {error} Nothing was imported.") from error
        for note in log.notes:
            self.stdout.write(note)
        self.stdout.write(f"{imported.summary()} {where_to_find(contest)}")
