"""Adds the pictures and lists that a user gives to a contest, and nothing twice."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from ratings.editing import items
from ratings.files import pictures, shelf
from ratings.files.errors import BadFile
from ratings.files.item_lists import Row, read_items
from ratings.files.item_matching import digest_of, file_key, match_rows
from ratings.files.sources import Problem, Source, gather
from ratings.models import Contest, Item, Status
from ratings.voting.claims import Progress, claimed, quietly
from ratings.wording import counted


@dataclass
class ItemImport:
    added: int = 0
    updated: int = 0
    duplicates: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def used_anything(self) -> bool:
        return bool(self.added or self.updated or self.duplicates)

    def summary(self) -> str:
        parts = []
        if self.added or not self.updated:
            parts.append(f"Added {counted(self.added, 'item')}.")
        if self.updated:
            parts.append(f"Updated {counted(self.updated, 'item')}.")
        if self.duplicates:
            parts.append(f"Skipped {counted(len(self.duplicates), 'duplicate')}.")
        if self.problems:
            parts.append(f"Could not use {len(self.problems):,}.")
        return " ".join(parts)

    def details(self) -> list[str]:
        by_name = [f"{each.name}: {each.reason}" for each in self.problems + self.duplicates]
        return self.notes + by_name


def import_items(
    contest: Contest, inputs: Iterable[Path | tuple[str, BinaryIO]], progress: Progress = quietly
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
            except BadFile as error:
                outcome.problems.append(Problem(source.name, str(error)))
    return outcome


def add_rows(contest: Contest, rows: list[Row], outcome: ItemImport, progress: Progress) -> None:
    with claimed(contest, progress) as claim:
        items.discard_staged(claim)
        match = match_rows(contest, rows)
        items.stage(
            claim,
            [*items.TEXT_FIELDS, "author_key", "digest"],
            [
                (r.title, r.description, r.link, r.author, items.author_key(r.author), digest_of(r))
                for r in match.new
            ],
        )
        with claim.step() as ledger:
            items.publish_staged(ledger)
            items.save_text(ledger, match.changed)
    outcome.added += len(match.new)
    outcome.updated += len(match.changed)
    outcome.duplicates += match.duplicates
    outcome.problems += match.problems


def picture_item(contest: Contest, path: str, data: bytes, digest: str) -> Item:
    """Resize and store a picture. Returns its item, not yet added. Safe in any thread."""
    picture = pictures.prepare(data)
    return Item(
        title=pictures.title_from(path),
        picture=shelf.store_picture(contest, picture),
        width=picture.width,
        height=picture.height,
        file_key=file_key(path),
        digest=digest,
    )


def add_or_erase(contest: Contest, item: Item) -> bool:
    """Add an item whose picture is stored already. If it is not added, the picture goes."""
    try:
        added = items.add(contest, item)
    except BadFile:
        _erase_picture(contest, item)
        raise
    if not added:
        _erase_picture(contest, item)
    return added


def _erase_picture(contest: Contest, item: Item) -> None:
    if item.picture:
        shelf.erase_picture(contest, item.picture)


def _add_pictures(
    contest: Contest, sources: list[Source], outcome: ItemImport, progress: Progress
) -> None:
    """Threads resize, since Pillow lets go of the GIL. Only this one uses the database."""
    cores = os.cpu_count() or 1
    under_way: deque[tuple[Source, str, Future[Item]]] = deque()

    def is_duplicate(source: Source, digest: str) -> bool:
        twin = contest.items.filter(digest=digest).first()
        if twin is not None:
            state = (
                "" if twin.status == Status.ACTIVE else f" ({twin.get_status_display().lower()})"
            )
            outcome.duplicates.append(Problem(source.name, f"The same picture as “{twin}”{state}."))
        return twin is not None

    def finish_oldest() -> None:
        source, digest, future = under_way.popleft()
        try:
            if add_or_erase(contest, future.result()):
                outcome.added += 1
            else:
                is_duplicate(source, digest)
        except BadFile as error:
            outcome.problems.append(Problem(source.name, str(error)))

    with ThreadPoolExecutor(cores) as pool:
        for started, source in enumerate(sources):
            progress("Adding pictures", started - len(under_way), len(sources))
            try:
                data = source.open().read()
            except BadFile as error:
                outcome.problems.append(Problem(source.name, str(error)))
                continue
            digest = hashlib.sha256(data).hexdigest()
            if not is_duplicate(source, digest):
                resizing = pool.submit(picture_item, contest, source.name, data, digest)
                under_way.append((source, digest, resizing))
            if len(under_way) > 2 * cores:
                finish_oldest()
        while under_way:
            finish_oldest()
    if sources:
        progress("Adding pictures", len(sources), len(sources))
