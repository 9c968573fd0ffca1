"""The vote log as a file."""

from collections.abc import Iterator
from datetime import UTC, datetime

from django.db.models import Q

from ratings.formats.writing import Chunks, text_for, written
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.models import Choice, Contest, Rating, Status
from ratings.models.database import consistent_read, rows_of
from ratings.results import competitors
from ratings.voting import vote_log
from ratings.voting.counting import STAGED, VALID, VOID_REASON
from ratings.wording import counted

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
                names[pk], void[pk] = text(vote_log.voter_name(pk, name, imported)), reason
        groups = {
            n: text(title) for n, title in rows_of(contest.groups.values_list("number", "title"))
        }
    winners = dict(Choice.choices)
    columns = ["id", "left", "right", "choice", "voter", "time", "undone", "group", "both_bad"]
    columns += ["left_item", "right_item"] if contest.counters.last_system else []
    has_both_bad = contest.offers_both_bad or contest.votes.filter(both_bad=True).exists()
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
                + ((groups.get(group),) if groups else ())
                + ((bool(both_bad),) if has_both_bad else ())
                + tuple(items)
                for _, left, right, choice, voter, time, undone, group, both_bad, *items in rows
                if voter in names
            ]
            done += len(rows)
            progress(Activity.WRITING_VOTES, done, None if everything else contest.counters.votes)

    last_columns = {"void": everything, "group": groups, "both_bad": has_both_bad}
    more = [name for name, is_there in last_columns.items() if is_there] + columns[9:]
    return written([*VOTE_COLUMNS, *more], chunks(), file_format)


def left_behind(contest: Contest) -> list[str]:
    """What a contest that is made from the exported votes alone would not share with this one."""
    notes = []
    if fixed_k := contest.counters.fixed_k:
        notes.append(
            f"The fixed K of {fixed_k:g} does not travel with the votes. For the same ratings, "
            f"set it where you import them, as with --k {fixed_k:g}."
        )
    if retired := competitors.rows(contest).filter(status=Status.RETIRED).count():
        notes.append(
            f"The votes do not say that {counted(retired, 'item is', 'items are')} retired, so "
            "they would be ranked again. Importing the exported items first keeps them retired."
        )
    if contest.is_sorted:
        notes.append("The voters' own lists do not travel with the votes.")
    if contest.counters.ranks_by_group:
        notes.append("For each group's own leaderboard, import the exported items first.")
    gone = competitors.rows(contest).filter(status=Status.DELETED).values("number")
    if Rating.objects.filter(contest=contest, competitor__in=gone).exists():
        notes.append(
            "The votes also name deleted items, which would be ranked under their numbers."
        )
    return notes


def _iso(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, UTC).isoformat()
