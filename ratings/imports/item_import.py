"""Adds the files and lists that a user gives to a contest, and nothing twice."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from pathlib import Path
from typing import Any, BinaryIO

from ratings.editing import grouping, items
from ratings.errors import InvalidInput
from ratings.formats.folders import with_texts_settled
from ratings.formats.item_lists import Row, read_items
from ratings.formats.reading import Choices, Reading
from ratings.formats.sources import gather
from ratings.imports.file_import import add_files
from ratings.imports.item_matching import ListPlan
from ratings.imports.list_places import ListPlaces
from ratings.imports.matching import KnownItem, known_items
from ratings.imports.outcomes import ItemImport
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.media.texts import as_html
from ratings.models import Contest, Status
from ratings.voting.staging import StagedChange, staged_change

_NEW_ITEMS_FIELDS = (*items.TEXT_FIELDS, "digest", "source_id", "columns")
_FIRST_FEW = 100


def import_items(
    contest: Contest,
    inputs: Iterable[Path | tuple[str, BinaryIO]],
    progress: Progress = no_progress,
    *,
    choices: Choices | None = None,
    dry_run: bool = False,
) -> ItemImport:
    """Lists go last, so that they can name other files. Each is added whole or not at all."""
    choices = choices or Choices()
    with gather(inputs) as (found, problems):
        outcome, lists = ItemImport(dry_run, problems=problems), []
        has_texts = contest.items.filter(number__lte=_FIRST_FEW, text__isnull=False).exists()
        sources = with_texts_settled(found, of_texts := Reading("", choices), has_texts=has_texts)
        outcome.readings += [of_texts] if of_texts.notes else []
        add_files(contest, [s for s in sources if s.kind != "list"], choices, outcome, progress)
        for source in (s for s in sources if s.kind == "list"):
            reading = Reading(source.name, choices)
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
        _plan(contest, known_items(contest, whole=True) + outcome.added, lists, outcome)
    elif lists:
        with staged_change(contest, progress) as change:
            plan = _plan(contest, known_items(contest, whole=True), lists, outcome)
            check()
            _apply(change, plan)


def _plan(
    contest: Contest,
    known: list[KnownItem],
    lists: Sequence[tuple[Reading, list[Row]]],
    outcome: ItemImport,
) -> ListPlan:
    plan = ListPlan(known, ListPlaces(contest))
    for reading, rows in lists:
        try:
            plan.add(rows, reading)
            outcome.readings.append(reading)
        except InvalidInput as error:
            outcome.refused.append((reading, error))
    outcome.added += plan.new
    outcome.prompts += plan.places.new_prompts
    outcome.updated += len(plan.updated.difference(plan.new))
    outcome.changes = plan.changes
    outcome.duplicates += plan.duplicates
    outcome.problems += plan.problems
    return plan


def _apply(change: StagedChange, plan: ListPlan) -> None:
    touched, prompts = [*plan.new, *plan.edited], plan.places.new_prompts
    groups = grouping.in_steps(
        change, grouping.group_numbers, [*prompts, *(i.group for i in touched)]
    )
    systems = grouping.in_steps(change, grouping.system_numbers, [item.system for item in touched])

    def values(item: KnownItem, names: Iterable[str]) -> dict[str, Any]:
        if item.text is not None:
            change.keep_alive(Activity.ADDING_ITEMS, 0, None)
        return _values(item, names, groups, systems)

    has_texts = any(item.text is not None for item in plan.new)
    used = compress(("text", "group", "system"), (has_texts, groups, systems))
    fields = (*_NEW_ITEMS_FIELDS, *used)
    numbers = items.stage(change, [values(item, fields) for item in plan.new])
    for item, number in zip(plan.new, numbers, strict=True):
        item.number = number
    edits = items.edit_statements(
        {
            item.pk: values(item, sorted(names - {"status"}))
            for item, names in plan.edited.items()
            if item.pk
        }
    )
    shown = [(groups[title], text, as_html(text)) for title, text in prompts.items()]
    retired = [item.number for item in touched if item.status == Status.RETIRED]
    with change.adding() as counters:
        counters.has_groups |= any(item.group for item in touched)
        items.publish_staged(counters)
        items.save_edits(counters, edits)
        grouping.set_prompt_texts(counters, shown)
        if systems:
            grouping.follow_items(counters, systems.values())
        items.retire(counters, retired)


def _values(
    item: KnownItem, names: Iterable[str], groups: dict[str, int], systems: dict[str, int]
) -> dict[str, Any]:
    values = {name: getattr(item, name) for name in names}
    if "columns" in values:
        pairs = list(item.columns.items())
        values["columns"] = json.dumps(pairs, ensure_ascii=False) if pairs else None
    if "author" in values:
        values["author_key"] = items.author_key(item.author)
    if "text" in values:
        values["html"] = None if item.text is None else as_html(item.text)
    if "group" in values:
        values["group"] = groups.get(item.group)
    if values.pop("system", None) is not None:
        values["competitor"] = systems.get(item.system, 0)
    return values
