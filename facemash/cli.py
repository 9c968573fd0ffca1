"""The `facemash` command, which `manage.py` also runs."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

_LONG_COMMANDS = ("import_items", "import_votes", "export", "verify", "backup")


def lower_priority() -> None:
    """Leave the cores to the web workers whenever they want them.

    This cannot keep voters waiting for a lock that we hold: while they wait, the cores are free.
    """
    if sys.platform != "win32":
        os.nice(15)


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in _LONG_COMMANDS:
        lower_priority()
    os.environ["DJANGO_SETTINGS_MODULE"] = "facemash.settings"
    # Our matrices are small, and spinning BLAS threads would take cores from the voters.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A title that the terminal cannot show must not fail a command that has done its work.
        sys.stdout.reconfigure(errors="replace")
    try:
        # Django would hide a bad setting behind "Unknown command".
        import facemash.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"Facemash cannot start: {error}")
    execute_from_command_line()
