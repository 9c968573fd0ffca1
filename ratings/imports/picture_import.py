"""Adds pictures to a contest, each whole or not at all, and none twice."""

import hashlib
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from ratings.editing import items
from ratings.errors import InvalidInput
from ratings.formats.sources import Problem, Source
from ratings.formats.text import title_from
from ratings.imports.item_matching import nearest_folders
from ratings.imports.matching import KnownItem
from ratings.imports.outcomes import ItemImport
from ratings.jobs.progress import Activity, Progress
from ratings.media import pictures
from ratings.models import Contest, File, Item, Status
from ratings.storage import files


def store_picture(file: File, picture: pictures.Picture, path: str) -> File:
    """Store a picture as a reserved file, whose fields this fills in. Safe in threads."""
    file.extension, file.width, file.height = picture.extension, picture.width, picture.height
    file.path = nearest_folders(path)
    files.store_picture(file, picture.renditions)
    return file


def add_pictures(
    contest: Contest, sources: list[Source], outcome: ItemImport, progress: Progress
) -> None:
    """Threads resize, since Pillow lets go of the GIL. Only this one uses the database."""
    cores = os.cpu_count() or 1
    under_way: deque[tuple[Source, str, Future[File]]] = deque()

    dry_run, dry_items = outcome.dry_run, dict[str, Item]()

    def resized(file: File, source: Source, data: bytes) -> File:
        picture = pictures.prepare(data)
        return file if dry_run else store_picture(file, picture, source.name)

    def start(source: Source) -> None:
        data = source.open().read()
        digest = hashlib.sha256(data).hexdigest()
        twin = contest.items.filter(digest=digest).first()
        if twin is None:
            file = File() if dry_run else reserve()
            under_way.append((source, digest, pool.submit(resized, file, source, data)))
        elif twin.file and not files.is_stored(twin.file):
            if not dry_run:
                _repair(twin.file, pictures.prepare(data))
            outcome.repaired += 1
        else:
            outcome.duplicates.append(_duplicate(source, twin))

    def finish(source: Source, digest: str, resizing: Future[File]) -> None:
        item = Item(title=title_from(source.name), file=resizing.result(), digest=digest)
        if dry_items.setdefault(digest, item) is item if dry_run else items.add(contest, item):
            outcome.added.append(KnownItem(title=item.title, digest=digest, path=source.name))
        else:
            twin = dry_items.get(digest) or contest.items.get(digest=digest)
            outcome.duplicates.append(_duplicate(source, twin))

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
