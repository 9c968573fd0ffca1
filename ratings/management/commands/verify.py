from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from ratings.management.base import FacemashCommand, existing_contest
from ratings.models import Contest
from ratings.results import competitors
from ratings.voting.context import RatingRow
from ratings.voting.replay import Check, verify
from ratings.wording import counted


class Command(FacemashCommand):
    help = "Replay the vote log, and exit with 1 if any stored rating or tally differs from it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", nargs="?", help="by default, every contest")

    def handle(self, *, slug: str | None, **options: Any) -> None:
        contests = [existing_contest(slug)] if slug else list(Contest.objects.order_by("slug"))
        failed = 0
        for contest in contests:
            check = verify(contest)
            if check.passed:
                votes = counted(check.replayed_votes, "vote")
                self.stdout.write(f"{contest.slug}: the ratings match a replay of {votes}.")
            else:
                failed += 1
                self._explain(contest, check)
        if failed:
            raise CommandError(
                f"Stored values differ from the log in {counted(failed, 'contest')}."
            )
        if not contests:
            self.stdout.write("There are no contests to verify.")

    def _explain(self, contest: Contest, check: Check) -> None:
        if check.stored_votes != check.replayed_votes:
            self.stdout.write(
                f"{contest.slug}: {check.stored_votes:,} votes are recorded as counted, "
                f"but the log has {check.replayed_votes:,}."
            )
        titles = competitors.titles(contest)
        for each in check.differences:
            self.stdout.write(
                f"{contest.slug}: “{titles.get(each.number)}” (id {each.number}) is stored as "
                f"{_described(each.stored)}, but replays to {_described(each.replayed)}."
            )


def _described(rating: RatingRow) -> str:
    return f"{rating.elo:.6f} ({rating.wins} won, {rating.losses} lost, {rating.ties} tied)"
