import io
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from ratings.exports.items import items_file
from ratings.exports.leaderboard import leaderboard_file
from ratings.exports.voters import voters_file
from ratings.exports.votes import left_behind, votes_file
from ratings.management.base import FacemashCommand, existing_contest
from ratings.maths.bradley_terry import NoFit, Obstacle
from ratings.models import Contest
from ratings.models.database import consistent_read
from ratings.results import audit, competitors, standings
from ratings.wording import listed

_OBSTACLES = {
    Obstacle.DISCONNECTED: "No chain of votes links {} to the other items.",
    Obstacle.UNBEATEN: "{} won every vote against the other items, so no rating is high enough.",
    Obstacle.WINLESS: "{} lost every vote against the other items, so no rating is low enough.",
    Obstacle.NO_CONVERGENCE: "The votes link the items too thinly for the plain fit to settle.",
}


class Command(FacemashCommand):
    help = (
        "Write a leaderboard, freshly computed, or the votes, items or voters to standard output."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("what", choices=["leaderboard", "votes", "items", "voters"])
        parser.add_argument("--format", choices=["csv", "json"], default="csv")
        parser.add_argument("--prior", choices=["none"], help="the plain Bradley–Terry fit")
        parser.add_argument("--all", action="store_true", help="also skips and void votes")

    def handle(self, *, slug: str, what: str, **options: Any) -> None:
        contest = existing_contest(slug)
        if isinstance(sys.stdout, io.TextIOWrapper):
            # The same bytes on every system, whatever its locale.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        with self.progress() as progress:
            if what == "items":
                pieces = items_file(contest, options["format"])
            elif what == "voters":
                pieces = voters_file(contest, audit.compute(contest), options["format"])
            elif what == "votes":
                for note in left_behind(contest):
                    self.stderr.write(note, style_func=str)
                pieces = votes_file(
                    contest, options["format"], everything=options["all"], progress=progress
                )
            else:
                try:
                    with consistent_read():
                        fresh = standings.compute(contest, prior=options["prior"] != "none")
                except NoFit as error:
                    raise CommandError(_explained(contest, error)) from error
                pieces = leaderboard_file(contest, fresh, options["format"], for_owner=True)
            for piece in pieces:
                self.stdout.write(piece, ending="")


def _explained(contest: Contest, error: NoFit) -> str:
    titles = competitors.titles(contest)
    return _OBSTACLES[error.obstacle].format(
        listed([f"“{titles[number]}”" for number in error.items])
    )
