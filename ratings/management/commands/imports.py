from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from ratings.imports.taking_back import take_back
from ratings.management.base import CLOSED_WARNING, FacemashCommand, existing_contest
from ratings.wording import MISSING, counted


class Command(FacemashCommand):
    help = "List a contest's imports of votes, or take one back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--remove", type=int, metavar="N", help="take back import number N")

    def handle(self, *, slug: str, remove: int | None, **options: Any) -> None:
        contest = existing_contest(slug)
        imports = {each.number: each for each in contest.imports.order_by("number")}
        if remove is None:
            for number, each in imports.items():
                when = f"{each.created:%Y-%m-%d %H:%M} UTC" if each.created else MISSING
                self.stdout.write(f"{number}\t{when}\t{counted(each.votes, 'vote')}\t{each}")
            if not imports:
                self.stderr.write("No votes have been imported into this contest.")
        elif remove not in imports:
            numbers = ", ".join(map(str, imports)) or "none"
            raise CommandError(f"There is no import {remove}. The imports are: {numbers}.")
        else:
            with self.progress() as progress:
                done = take_back(contest, imports[remove].pk, progress)
            self.stdout.write(f"{done} {CLOSED_WARNING}" if contest.is_closed else done)
