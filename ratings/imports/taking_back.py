"""Takes back one import of votes: its votes, and whatever is there only because of them."""

from typing import Any

from django.db.models import Q

from ratings.editing import items
from ratings.editing.grouping import ONLY_FROM_A_LOG
from ratings.errors import Refusal
from ratings.jobs import queue
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.models import Contest, ContestCounters, Job, Status
from ratings.models.database import id_list, rows_of
from ratings.results import competitors
from ratings.voting import vote_log
from ratings.voting.importing import remove_log
from ratings.voting.staging import staged_change
from ratings.wording import counted


def take_back(contest: Contest, import_id: int, progress: Progress = no_progress) -> str:
    """Returns what to tell the owner."""
    with staged_change(contest, progress) as change:
        record = contest.imports.filter(pk=import_id).first()
        if record is None:
            raise Refusal("That import has been taken back already.")
        own_voters = set(vote_log.voter_ids(contest, Q(import_number=record.number)))
        living = competitors.rows(contest).filter(status__in=[Status.ACTIVE, Status.RETIRED])
        has_items = Q(number__in=contest.items.exclude(status=Status.DELETED).values("competitor"))
        bare = living.filter(~has_items if contest.counters.last_system else ONLY_FROM_A_LOG)
        unused = {number for (number,) in rows_of(bare.values_list("number"))}

        def keep_items_voted_on(after: int, tell: Progress) -> int:
            last, columns = vote_log.last_vote_id(contest), ["id", "voter", "left", "right"]
            for rows in vote_log.in_chunks(contest, after, last, columns, Q()) if unused else ():
                unused.difference_update(*(row[2:] for row in rows if row[1] not in own_voters))
                tell(Activity.READING_VOTES, 0, None)
            return last

        reached = keep_items_voted_on(0, change.keep_alive)
        # A setting goes back only if nothing has been built on it since.
        contest.refresh_from_db(fields=["order"])
        settings: dict[str, Any] = {"fixed_k": contest.counters.fixed_k, "order": contest.order}
        if not contest.imports.filter(number__gt=record.number).exists():
            settings |= {n: old for n, (old, new) in record.settings.items() if settings[n] == new}

        def publish(counters: ContestCounters) -> None:
            keep_items_voted_on(reached, no_progress)
            if counters.last_system:
                bare.filter(number__in=id_list(unused)).update(status=Status.DELETED)
                counters.note_changed_items()
            else:
                items.delete_bare(counters, unused)
            contest.imports.filter(pk=import_id).delete()
            Contest.objects.filter(pk=contest.pk, order=contest.order).update(
                order=settings["order"]
            )

        remove_log(change, record.number, fixed_k=settings["fixed_k"], publish=publish)
    queue.request(contest, Job.Kind.STANDINGS)
    return f"Took back {counted(record.votes, 'vote')} and {counted(len(unused), 'item')}."
