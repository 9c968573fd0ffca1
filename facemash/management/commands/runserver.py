from typing import Any

from django.contrib.staticfiles.management.commands import runserver

from ratings import tasks
from ratings.editing import installation
from ratings.models import schema


class Command(runserver.Command):
    help = "Serve for development, with debugging and reloading. It sets itself up as serve does."

    def inner_run(self, *args: Any, **options: Any) -> None:
        schema.migrate()
        if login := installation.make_first_admin():
            self.stdout.write(f"First login: {login}")
        tasks.start_worker()
        super().inner_run(*args, **options)
