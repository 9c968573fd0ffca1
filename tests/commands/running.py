"""Commands, run in the test's own process."""

import io
import json

from django.core.management import call_command


def run(*arguments, stderr=None):
    out = io.StringIO(newline="")
    call_command(*map(str, arguments), stdout=out, stderr=stderr or io.StringIO())
    return out.getvalue()


def exported(slug, what, *options):
    return json.loads(run("export", slug, what, "--format", "json", *options))


def board(slug, *options):
    return exported(slug, "leaderboard", *options)
