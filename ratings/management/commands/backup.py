from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from ratings.backup.restoring import holds_a_site
from ratings.backup.saving import back_up
from ratings.editing import installation
from ratings.management.base import FacemashCommand
from ratings.management.paths import one_path
from ratings.wording import listed


class Command(FacemashCommand):
    help = "Save the database, pictures and secret key in one file. People may vote meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=one_path, help="an earlier backup of this name is replaced"
        )
        parser.add_argument(
            "--allow-missing", action="store_true", help="save even if pictures are lost"
        )

    def handle(self, *, file: Path, allow_missing: bool, **options: Any) -> None:
        # A scheduled backup that lacks the server's settings must not seem to succeed.
        if not holds_a_site():
            raise CommandError(
                f"There is no site to back up. The data folder is {settings.DATA_DIR}: "
                "are FACEMASH_DATA_DIR and DATABASE_URL set as they are for the server?"
            )
        installation.check_secret_key()
        with self.progress() as progress:
            manifest = back_up(file, progress, allow_missing=allow_missing)
        if manifest.missing_files:
            self.stderr.write(f"Missing from storage: {listed(manifest.missing_files)}.")
        self.stdout.write(f"Saved {manifest.summary()} in {file}. It holds secrets: keep it safe.")
