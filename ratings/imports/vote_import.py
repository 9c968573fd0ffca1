"""Adds a vote log to a contest, all or nothing, while people go on voting."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO

import numpy as np
from django.db.models import Max
from django.utils import timezone

from ratings.editing import grouping, items
from ratings.formats.reading import Reading
from ratings.formats.text import last_part
from ratings.formats.vote_logs import VoteLog, read_votes
from ratings.imports.vote_matching import LogPlan, plan_log, with_groups_settled
from ratings.jobs import queue
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.jobs.throttle import Throttle
from ratings.maths.log import Ints
from ratings.models import Contest, ContestCounters, Job, Order, Status, VoteImport
from ratings.voting.counting import void_voters
from ratings.voting.importing import append_log
from ratings.voting.replay import recompute
from ratings.voting.staging import StagedChange, staged_change
from ratings.wording import counted


@dataclass(frozen=True)
class Imported:
    """What an import did or, in a dry run, would do."""

    dry_run: bool
    rows: Ints
    """The positions in the log of the votes that were added."""
    titles: list[str]
    """Of the items that were added."""
    known: int
    """How many of the log's votes the contest had already."""

    def summary(self) -> str:
        added, skipped = ("Would add", "Would skip") if self.dry_run else ("Added", "Skipped")
        text = f"{added} {counted(len(self.rows), 'vote')} and {counted(len(self.titles), 'item')}."
        return (
            f"{text} {skipped} {counted(self.known, 'vote')} added before." if self.known else text
        )


def read_log(file: BinaryIO, reading: Reading, progress: Progress) -> VoteLog:
    throttle = Throttle()

    def after_rows(rows: int) -> None:
        progress(Activity.READING_ROWS, rows, None)
        throttle.rest()

    return read_votes(file, reading, after_rows)


def import_votes(
    contest: Contest,
    log: VoteLog,
    reading: Reading,
    fixed_k: float | None = None,
    progress: Progress = no_progress,
    *,
    dry_run: bool = False,
    check: Callable[[Imported], None] = lambda imported: None,
) -> Imported:
    """Without `fixed_k`, the contest keeps its K. `check` may refuse before anything is written."""
    # Only items' groups are found in any capitals: a log's own ids may differ in nothing else.
    if contest.counters.has_groups:
        log = with_groups_settled(contest, log)

    def planned(tell: Progress) -> tuple[LogPlan, Imported]:
        plan = plan_log(contest, log, reading, tell)
        if fixed_k and fixed_k != contest.counters.fixed_k and contest.counters.votes:
            old = f"{contest.counters.fixed_k:g}" if contest.counters.fixed_k else "settling"
            reading.notes.append(f"K changes from {old} to {fixed_k:g}, for the earlier votes too.")
        titles = [log.titles[code] for code in plan.new_items]
        return plan, Imported(dry_run, plan.rows, titles, len(log) - len(plan.rows))

    if dry_run:
        return planned(progress)[1]
    with staged_change(contest, progress) as change:
        plan, imported = planned(change.keep_alive)
        check(imported)
        fixed_k = fixed_k or contest.counters.fixed_k
        if len(plan.rows):
            _apply(change, log, plan, last_part(reading.name), fixed_k)
        elif fixed_k != contest.counters.fixed_k:
            recompute(change, fixed_k=fixed_k, void=void_voters(), publish=lambda _: None)
    queue.request(contest, Job.Kind.STANDINGS)
    return imported


def _apply(
    change: StagedChange, log: VoteLog, plan: LogPlan, name: str, fixed_k: float | None
) -> None:
    contest = change.contest
    has_items = contest.items.exclude(status=Status.DELETED).exists()
    is_made_from_log = not (has_items or contest.is_sorted)
    order = Order.BRADLEY_TERRY if is_made_from_log else contest.order
    settings = {"fixed_k": (contest.counters.fixed_k, fixed_k), "order": (contest.order, order)}
    record = VoteImport(
        contest=contest,
        number=(contest.imports.aggregate(last=Max("number"))["last"] or 0) + 1,
        name=name,
        created=timezone.now(),
        votes=len(plan.rows),
        settings={name: values for name, values in settings.items() if values[0] != values[1]},
    )
    titles = [log.titles[code] for code in plan.new_items]
    if contest.counters.last_system:
        systems = grouping.in_steps(change, grouping.system_numbers, titles)
        plan.numbers[plan.new_items] = [systems[title] for title in titles]
    else:
        ids = (log.ids[code] or None for code in plan.new_items)
        new = [{"title": title, "source_id": own} for title, own in zip(titles, ids, strict=True)]
        plan.numbers[plan.new_items] = items.stage(change, new)
    named = [log.groups[code] for code in np.unique(log.group[plan.rows]).tolist()]

    def publish(counters: ContestCounters) -> None:
        items.publish_staged(counters)
        record.save()
        if "order" in record.settings:
            contest.order = order
            contest.save(update_fields=["order"])

    append_log(
        change,
        log,
        rows=plan.rows,
        numbers=plan.numbers,
        group_numbers=partial(grouping.in_steps, change, grouping.group_numbers, named),
        import_number=record.number,
        fixed_k=fixed_k,
        publish=publish,
    )
