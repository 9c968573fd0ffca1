from typing import Any

from django.contrib.staticfiles.management.commands import runserver

from facemash import preparation
from ratings import worker


class Command(runserver.Command):
    help = "Serve for development, with debugging and reloading. It sets itself up as serve does."

    def inner_run(self, *args: Any, **options: Any) -> None:
        preparation.migrate()
        if login := preparation.make_first_admin():
            self.stdout.write(f"First login: {login}")
        worker.start()
        super().inner_run(*args, **options)
