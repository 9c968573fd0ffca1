from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.imports.item_import import import_items
from ratings.management.base import FacemashCommand, contest_to_fill, where_to_find
from ratings.management.paths import matching_paths


class Command(FacemashCommand):
    help = "Add items from pictures, folders, zips or lists. Nothing is added twice."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the contest, which is made if it does not exist")
        parser.add_argument("matches", nargs="+", type=matching_paths, metavar="path")
        parser.add_argument("--open", action="store_true", help="open a draft for voting")

    def handle(self, *, slug: str, matches: list[list[Path]], **options: Any) -> None:
        paths = [path for each in matches for path in each]
        with contest_to_fill(slug, opened=options["open"]) as contest:
            with self.progress() as progress:
                outcome = import_items(contest, paths, progress)
            for problem in outcome.problems:
                self.stderr.write(f"Could not use {problem.name}: {problem.reason}")
            for note in outcome.notes:
                self.stdout.write(note)
            if not outcome.used_anything:
                raise CommandError("Nothing could be added.")
        self.stdout.write(f"{outcome.summary()} {where_to_find(contest)}")
        # A stray file in a folder is normal. A path that was asked for by name is not.
        if {problem.name for problem in outcome.problems} & set(map(str, paths)):
            raise CommandError("Not every path could be used.")
