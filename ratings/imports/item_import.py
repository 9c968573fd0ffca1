"""Adds the pictures and lists that a user gives to a contest, and nothing twice."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from ratings.editing import items
from ratings.errors import InvalidInput
from ratings.formats.item_lists import Row, read_items
from ratings.formats.sources import Problem, Source, gather
from ratings.formats.text import title_from
from ratings.imports.item_matching import digest_of, match_rows, nearest_folders
from ratings.jobs.progress import Activity, Progress, no_progress
from ratings.media import pictures
from ratings.models import Contest, File, Item, Status
from ratings.storage import files
from ratings.voting.staging import staged_change
from ratings.wording import counted


@dataclass
class ItemImport:
    added: int = 0
    updated: int = 0
    repaired: int = 0
    """Pictures that the contest had, but whose files were missing."""
    duplicates: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def used_anything(self) -> bool:
        return bool(self.added or self.updated or self.repaired or self.duplicates)

    def summary(self) -> str:
        parts = []
        if self.added or not (self.updated or self.repaired):
            parts.append(f"Added {counted(self.added, 'item')}.")
        if self.updated:
            parts.append(f"Updated {counted(self.updated, 'item')}.")
        if self.repaired:
            parts.append(f"Put back the missing files of {counted(self.repaired, 'picture')}.")
        if self.duplicates:
            parts.append(f"Skipped {counted(len(self.duplicates), 'duplicate')}.")
        if self.problems:
            parts.append(f"Could not use {len(self.problems):,}.")
        return " ".join(parts)

    def details(self) -> list[str]:
        by_name = [f"{each.name}: {each.reason}" for each in self.problems + self.duplicates]
        return self.notes + by_name


def import_items(
    contest: Contest,
    inputs: Iterable[Path | tuple[str, BinaryIO]],
    progress: Progress = no_progress,
) -> ItemImport:
    """Pictures go first, so that a list can name them. Each file is added whole or not at all."""
    with gather(inputs) as (sources, problems):
        outcome = ItemImport(problems=problems)
        _add_pictures(contest, [s for s in sources if s.kind == "picture"], outcome, progress)
        for source in (s for s in sources if s.kind == "list"):
            try:
                listed = read_items(
                    source.name, source.open(), found_among_pictures=source.found_among_pictures
                )
                add_rows(contest, listed.rows, outcome, progress)
                outcome.notes += [f"{source.name}: {note}" for note in listed.notes]
            except InvalidInput as error:
                outcome.problems.append(Problem(source.name, str(error)))
    return outcome


def add_rows(contest: Contest, rows: list[Row], outcome: ItemImport, progress: Progress) -> None:
    with staged_change(contest, progress) as change:
        match = match_rows(contest, rows)
        items.stage(change, [_text_item(row) for row in match.new])
        edits = items.edit_statements(match.changed)
        with change.adding() as counters:
            items.publish_staged(counters)
            items.save_edits(counters, edits)
    outcome.added += len(match.new)
    outcome.updated += len(match.changed)
    outcome.duplicates += match.duplicates
    outcome.problems += match.problems


def _text_item(row: Row) -> dict[str, str | None]:
    text = {name: getattr(row, name) for name in items.TEXT_FIELDS}
    return text | {"author_key": items.author_key(row.author), "digest": digest_of(row)}


def store_picture(file: File, picture: pictures.Picture, path: str) -> File:
    """Store a picture as a reserved file, whose fields this fills in. Safe in threads."""
    file.extension, file.width, file.height = picture.extension, picture.width, picture.height
    file.path = nearest_folders(path)
    files.store_picture(file, picture.renditions)
    return file


def _add_pictures(
    contest: Contest, sources: list[Source], outcome: ItemImport, progress: Progress
) -> None:
    """Threads resize, since Pillow lets go of the GIL. Only this one uses the database."""
    cores = os.cpu_count() or 1
    under_way: deque[tuple[Source, str, Future[File]]] = deque()

    def resized(file: File, source: Source, data: bytes) -> File:
        return store_picture(file, pictures.prepare(data), source.name)

    def start(source: Source) -> None:
        data = source.open().read()
        digest = hashlib.sha256(data).hexdigest()
        twin = contest.items.filter(digest=digest).first()
        if twin is None:
            under_way.append((source, digest, pool.submit(resized, reserve(), source, data)))
        elif twin.file and not files.is_stored(twin.file):
            _repair(twin.file, pictures.prepare(data))
            outcome.repaired += 1
        else:
            outcome.duplicates.append(_duplicate(source, twin))

    def finish(source: Source, digest: str, resizing: Future[File]) -> None:
        item = Item(title=title_from(source.name), file=resizing.result(), digest=digest)
        if items.add(contest, item):
            outcome.added += 1
        else:
            outcome.duplicates.append(_duplicate(source, contest.items.get(digest=digest)))

    def attempt(step: Callable[..., None], source: Source, *more: object) -> None:
        try:
            step(source, *more)
        except InvalidInput as error:
            outcome.problems.append(Problem(source.name, str(error)))

    # The pool ends first, so that no thread stores a picture after the unused ones are erased.
    with files.reserving(contest) as reserve, ThreadPoolExecutor(cores) as pool:
        for started, source in enumerate(sources):
            progress(Activity.ADDING_PICTURES, started - len(under_way), len(sources))
            attempt(start, source)
            if len(under_way) > 2 * cores:
                attempt(finish, *under_way.popleft())
        while under_way:
            attempt(finish, *under_way.popleft())
    if sources:
        progress(Activity.ADDING_PICTURES, len(sources), len(sources))


def _duplicate(source: Source, twin: Item) -> Problem:
    state = "" if twin.status == Status.ACTIVE else f" ({twin.get_status_display().lower()})"
    return Problem(source.name, f"The same picture as “{twin}”{state}.")


def _repair(file: File, picture: pictures.Picture) -> None:
    files.store_picture(file, picture.renditions)
    if not Item.objects.filter(file=file, contest__deleted=False).exists():
        # It was deleted meanwhile.
        files.erase_stored(file)
