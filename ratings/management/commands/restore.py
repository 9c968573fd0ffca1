from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ratings.backup.restoring import restore
from ratings.management.base import FacemashCommand
from ratings.management.paths import one_path


class Command(FacemashCommand):
    help = "Make a site from a backup, in an empty data folder and database."

    # The tables are made as they were at the time of the backup, and migrated afterwards.
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=one_path)

    def handle(self, *, file: Path, **options: Any) -> None:
        with self.progress() as progress:
            manifest = restore(file, progress)
        self.stdout.write(f"Restored {manifest.summary()}, as they were at {manifest.made}.")
