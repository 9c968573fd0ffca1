"""What `import_items` and `import_votes` share: their options, and how they ask a question."""

import shlex
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from ratings.editing import contests
from ratings.errors import InvalidInput, Refusal, all_quoted
from ratings.formats.reading import FILE_QUESTIONS, Choices, Reading, Unclear
from ratings.formats.tables import Names
from ratings.management.base import CLOSED_WARNING, FacemashCommand
from ratings.models import Contest, ContestCounters, State

Questions = dict[str, tuple[Sequence[str] | None, str]]
"""By name: the answers, if they are few, and what the option says."""

_MOST_COLUMNS_NAMED = 100
_SHARED: Questions = {
    "encoding": (None, "such as utf-8, windows-1252 or mac-roman"),
    "sheet": (None, "the sheet of a workbook"),
    "header": (None, "the number of the row that names the columns, or 0 for none"),
    "renamed": (("yes", "no"), "whether a title with an item's id or votes is that item"),
}


class ImportCommand(FacemashCommand):
    roles: Names
    questions: Questions

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--open", action="store_true", help="open a draft for voting")
        parser.add_argument("--dry-run", action="store_true", help="only say what would be done")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="ROLE=NAME",
            help=f"say which column is which. The roles are {', '.join(self.roles)}",
        )
        parser.add_argument(
            "--ignore", action="append", default=[], metavar="NAME", help="give a column no role"
        )
        for name, (answers, meaning) in (_SHARED | self.questions).items():
            parser.add_argument(f"--{name}", choices=answers, help=meaning)

    def choices(self, options: dict[str, Any]) -> Choices:
        answers = {name: options[name.replace("-", "_")] for name in _SHARED | self.questions}
        choices = Choices({name: str(a) for name, a in answers.items() if a not in (None, "")})
        pairs = [("", name) for name in options["ignore"]]
        for role, _, name in (text.partition("=") for text in options["column"]):
            if role.strip().lower() not in self.roles or not name:
                roles = ", ".join(self.roles)
                raise CommandError(f"--column takes ROLE=NAME, where ROLE is one of {roles}.")
            pairs.append((role.strip().lower(), name))
        for role, name in pairs:
            if choices.roles.setdefault(name, role) != role:
                raise CommandError(f"The column “{name}” can have only one role.")
        return choices

    def explained(self, error: InvalidInput, reading: Reading, line: Sequence[object]) -> str:
        """A refusal, with the lines to type if it is a question. `line` ends with the files."""
        if not isinstance(error, Unclear):
            return str(error)
        given = [word for name, a in reading.choices.answers.items() for word in (f"--{name}", a)]
        for name, role in reading.choices.roles.items():
            given += ["--column", f"{role}={name}"] if role else ["--ignore", name]
        lines = [str(error)]
        if any("--column" in options for options, _ in error.ways):
            names = [column.name for column in reading.columns]
            lines.append(f"Its columns are {all_quoted(names, _MOST_COLUMNS_NAMED)}.")
        lines.append("Type one of these:")
        for options, meaning in error.ways:
            typed = self.typed([*line, *given, *options])
            lines.append(f"  {typed}  # {meaning}" if meaning else f"  {typed}")
        return "\n".join(lines)

    def typed(self, words: Sequence[object]) -> str:
        is_checkout = Path(sys.argv[0]).name == "manage.py"
        whole = [
            *([sys.executable, sys.argv[0]] if is_checkout else ["facemash"]),
            *map(str, words),
        ]
        return subprocess.list2cmdline(whole) if sys.platform == "win32" else shlex.join(whole)

    def tell_assumptions(self, reading: Reading) -> None:
        """Of the questions that were answered by default, those that could change the result."""
        for question in reading.questions:
            if question.name not in (*FILE_QUESTIONS, *reading.choices.answers):
                labels = dict(question.answers)
                assumed = labels.pop(question.answer)
                others = " or ".join(f"--{question.name} {value}" for value in labels)
                self.stdout.write(f"{question.text} Assumed: {assumed}. Otherwise add {others}.")


def flags(options: dict[str, Any]) -> list[str]:
    """Those that a line to type must repeat."""
    return [f"--{name.replace('_', '-')}" for name in ("open", "dry_run") if options[name]]


@contextmanager
def contest_to_fill(slug: str, options: dict[str, Any]) -> Iterator[Contest]:
    """The contest, made if need be. A new one that is still empty at the end is not kept."""
    contest = Contest.objects.select_related("counters").filter(slug=slug).first()
    is_new = contest is None
    if contest is None:
        contest = Contest(slug=slug, title=slug.replace("-", " ").replace("_", " ").capitalize())
        try:
            contest.clean_fields(exclude=["title"])
        except ValidationError as error:
            raise CommandError(
                f"“{slug}” cannot be an address. Use up to 100 letters, digits and hyphens."
            ) from error
        if options["dry_run"]:
            # No contest has this id, so it has no rows.
            contest.pk, contest.counters = 0, ContestCounters(contest_id=0)
        else:
            contests.create(contest)
    try:
        yield contest
    except (Refusal, CommandError):
        if is_new and Contest.objects.filter(pk=contest.pk, items=None).exists():
            contests.erase(contest)
        raise
    if options["open"] and contest.is_draft and not options["dry_run"]:
        contests.set_state(contest, State.OPEN)


def where_to_find(contest: Contest, options: dict[str, Any]) -> str:
    warning = f"{CLOSED_WARNING} " if contest.is_closed else ""
    if options["dry_run"]:
        return f"{warning}This was a dry run: nothing was changed."
    if contest.is_draft:
        return f"The contest is a draft. Open it at /manage/{contest.slug}/ or with --open."
    return f"{warning}The contest is at {contest.url}"
