"""The vote log as a file."""

from collections.abc import Iterator
from datetime import UTC, datetime

from django.db.models import Q

from ratings.formats.writing import Chunks, text_for, written
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.models import Choice, Contest
from ratings.models.database import consistent_read, rows_of
from ratings.results import competitors
from ratings.voting import vote_log
from ratings.voting.counting import STAGED, VALID, VOID_REASON

VOTE_COLUMNS = ("left", "right", "winner", "left_id", "right_id", "voter", "time")


def votes_file(
    contest: Contest,
    file_format: str,
    *,
    everything: bool = False,
    progress: Progress = no_progress,
) -> Iterator[str]:
    """The counted votes. With `everything`, also skips and void votes, and a `void` column."""
    text = text_for(file_format)
    with consistent_read():
        last = vote_log.last_vote_id(contest)
        titles = {number: text(title) for number, title in competitors.titles(contest).items()}
        people = contest.voters.exclude(STAGED).annotate(void=VOID_REASON)
        names, void = {}, {}
        for pk, name, imported, reason in rows_of(
            people.values_list("pk", "name", "imported", "void")
        ):
            if everything or not reason:
                names[pk], void[pk] = text(name) if name or imported else f"voter-{pk}", reason
    winners = dict(Choice.choices)
    columns = ["id", "left", "right", "choice", "voter", "time", "undone"]
    wanted = Q() if everything else VALID

    def chunks() -> Chunks:
        done = 0
        for rows in vote_log.in_chunks(contest, 0, last, columns, wanted):
            yield [
                (
                    titles[left],
                    titles[right],
                    winners[choice],
                    left,
                    right,
                    names[voter],
                    _iso(time),
                )
                + (("undone" if undone else void[voter],) if everything else ())
                for _, left, right, choice, voter, time, undone in rows
                if voter in names
            ]
            done += len(rows)
            progress(Activity.WRITING_VOTES, done, None if everything else contest.counters.votes)

    return written((*VOTE_COLUMNS, "void") if everything else VOTE_COLUMNS, chunks(), file_format)


def _iso(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, UTC).isoformat()
