from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.errors import all_quoted
from ratings.formats.item_lists import NAMES, IsVoteLog
from ratings.imports.item_import import import_items
from ratings.imports.outcomes import ItemImport, described
from ratings.management.importing import ImportCommand, contest_to_fill, flags, where_to_find
from ratings.management.paths import matching_paths
from ratings.results import groups

_MOST_TOLD = 20
"""Of the changes that were made. A dry run tells all."""


class Command(ImportCommand):
    help = "Add items from media, texts, folders, zips or lists. Nothing is added twice."
    roles = NAMES
    questions = {
        "folders": (("group", "system"), "what each first-level folder is"),
        "read-as": (
            ("lines", "table", "text"),
            "one item a line, a table with columns, or each .txt and .md file as one item",
        ),
        "same-title": (
            ("same", "new"),
            "whether a known title with other details is the same item",
        ),
        "groups": (("yes", "no"), "whether groups in which most items are alone are meant"),
        "prompts": (("replace", "new"), "what becomes of another prompt for a known group"),
        "answers": (("add", "replace"), "what a system's other answer to a known prompt is"),
        "corrections": (("keep", "replace"), "what becomes of corrections that were made by hand"),
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the contest, which is made if it does not exist")
        parser.add_argument("matches", nargs="+", type=matching_paths, metavar="path")
        super().add_arguments(parser)

    def handle(self, *, slug: str, matches: list[list[Path]], **options: Any) -> None:
        paths, choices = [path for each in matches for path in each], self.choices(options)
        with contest_to_fill(slug, options) as contest:
            with self.progress() as progress:
                outcome = import_items(
                    contest, paths, progress, choices=choices, dry_run=options["dry_run"]
                )
            for problem in outcome.problems:
                self.stderr.write(f"Could not use {problem}")
            refusals = []
            for reading, error in outcome.refused:
                given = [reading.name] if Path(reading.name).is_file() else paths
                why = self.explained(
                    error, reading, ["import_items", slug, *given, *flags(options)]
                )
                if isinstance(error, IsVoteLog):
                    why += (
                        f"\n  {self.typed(['import_votes', slug, reading.name, *flags(options)])}"
                    )
                    why += "\nIf it is a list after all, name its titles: --column title=COLUMN"
                refusals.append(f"Could not use {reading.name}: {why}")
            self._tell(outcome)
            if not outcome.used_anything:
                raise CommandError("\n".join(["Nothing could be added.", *refusals]))
        for refusal in refusals:
            self.stderr.write(refusal)
        if warning := groups.unpaired_warning(contest):
            self.stderr.write(warning)
        self.stdout.write(f"{outcome.summary()} {where_to_find(contest, options)}")
        # A stray file in a folder is normal. A path that was asked for by name is not.
        unused = {each.name for each in outcome.problems} | {r.name for r, _ in outcome.refused}
        if unused & set(map(str, paths)):
            raise CommandError("Not every path could be used.")

    def _tell(self, outcome: ItemImport) -> None:
        lines = outcome.notes()
        # Filling in an empty field loses nothing, so it needs no mention after the event.
        changes = [each for each in outcome.changes if each.old or outcome.dry_run]
        lines += map(described, changes if outcome.dry_run else changes[:_MOST_TOLD])
        if outcome.dry_run:
            lines += (f"Would skip {duplicate}" for duplicate in outcome.duplicates)
            if titles := [item.title for item in outcome.added]:
                lines.append(f"The new items are {all_quoted(titles, _MOST_TOLD)}.")
        elif len(changes) > _MOST_TOLD:
            lines.append(f"And {len(changes) - _MOST_TOLD:,} more.")
        for line in lines:
            self.stdout.write(line)
        for reading in outcome.readings:
            self.tell_assumptions(reading)
