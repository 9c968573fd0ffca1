"""Adds the pictures and lists that a user gives to a contest, and nothing twice."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ratings.editing import items
from ratings.errors import InvalidInput
from ratings.formats.item_lists import Row, read_items
from ratings.formats.reading import Choices, Reading
from ratings.formats.sources import gather
from ratings.imports.item_matching import ListPlan
from ratings.imports.matching import KnownItem, known_items
from ratings.imports.outcomes import ItemImport
from ratings.imports.picture_import import add_pictures
from ratings.jobs.progress import Progress, no_progress
from ratings.models import Contest, Status
from ratings.voting.staging import StagedChange, staged_change

_NEW_ITEMS_FIELDS = (*items.TEXT_FIELDS, "digest", "source_id", "columns")


def import_items(
    contest: Contest,
    inputs: Iterable[Path | tuple[str, BinaryIO]],
    progress: Progress = no_progress,
    *,
    choices: Choices | None = None,
    dry_run: bool = False,
) -> ItemImport:
    """Pictures go first, so that a list can name them. Each file is added whole or not at all."""
    with gather(inputs) as (sources, problems):
        outcome, lists = ItemImport(dry_run, problems=problems), []
        add_pictures(contest, [s for s in sources if s.kind == "picture"], outcome, progress)
        for source in (s for s in sources if s.kind == "list"):
            reading = Reading(source.name, choices or Choices())
            try:
                stray = source.found_among_pictures
                lists.append(
                    (reading, read_items(source.open(), reading, found_among_pictures=stray))
                )
            except InvalidInput as error:
                outcome.refused.append((reading, error))
    add_lists(contest, lists, outcome, progress)
    return outcome


def add_lists(
    contest: Contest,
    lists: Sequence[tuple[Reading, list[Row]]],
    outcome: ItemImport,
    progress: Progress,
    check: Callable[[], None] = lambda: None,
) -> None:
    """`check` is called once `outcome` is filled in, and may refuse before anything is written."""
    if lists and outcome.dry_run:
        _plan(known_items(contest, whole=True) + outcome.added, lists, outcome)
    elif lists:
        with staged_change(contest, progress) as change:
            plan = _plan(known_items(contest, whole=True), lists, outcome)
            check()
            _apply(change, plan)


def _plan(
    known: list[KnownItem], lists: Sequence[tuple[Reading, list[Row]]], outcome: ItemImport
) -> ListPlan:
    plan = ListPlan(known)
    for reading, rows in lists:
        try:
            plan.add(rows, reading)
            outcome.readings.append(reading)
        except InvalidInput as error:
            outcome.refused.append((reading, error))
    outcome.added += plan.new
    outcome.updated = len(plan.updated.difference(plan.new))
    outcome.changes = plan.changes
    outcome.duplicates += plan.duplicates
    outcome.problems += plan.problems
    return plan


def _apply(change: StagedChange, plan: ListPlan) -> None:
    numbers = items.stage(change, [_values(item, _NEW_ITEMS_FIELDS) for item in plan.new])
    for item, number in zip(plan.new, numbers, strict=True):
        item.number = number
    edits = items.edit_statements(
        {
            item.pk: _values(item, sorted(names - {"status"}))
            for item, names in plan.edited.items()
            if item.pk
        }
    )
    retired = [item.number for item in (*plan.new, *plan.edited) if item.status == Status.RETIRED]
    with change.adding() as counters:
        items.publish_staged(counters)
        items.save_edits(counters, edits)
        items.retire(counters, retired)


def _values(item: KnownItem, names: Iterable[str]) -> dict[str, Any]:
    values = {name: getattr(item, name) for name in names}
    if "columns" in values:
        pairs = list(item.columns.items())
        values["columns"] = json.dumps(pairs, ensure_ascii=False) if pairs else None
    if "author" in values:
        values["author_key"] = items.author_key(item.author)
    return values
