"""What each kind of job does. A task returns a sentence for the owner, and any details."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from django.core.files.storage import default_storage

from ratings.editing import contests
from ratings.errors import InvalidInput, Refusal
from ratings.formats.item_lists import Row
from ratings.imports import item_import, vote_import
from ratings.jobs.progress import Progress
from ratings.models import Contest, Job
from ratings.results import cache
from ratings.voting import clearing, corrections

Outcome = tuple[str, list[str]]


def run(job: Job, progress: Progress) -> Outcome:
    contest = Contest.with_deleted.select_related("counters").filter(pk=job.contest_id).first()
    if contest is None:
        pass
    elif contest.deleted:
        if job.task == "erase":
            contests.erase(contest)
    elif job.task in cache.KINDS:
        cache.refresh(contest, job.task)
    elif job.task in _CORRECTIONS:
        return _CORRECTIONS[job.task](contest, progress=progress, **job.arguments), []
    else:
        return _IMPORTS[job.task](contest, progress, **job.arguments)
    return "", []


@contextmanager
def _upload(path: str) -> Iterator[BinaryIO]:
    """The file is dropped once its job has an outcome. After an outage it is needed again."""
    if not default_storage.exists(path):
        raise InvalidInput("That upload has been used already, or has expired.")
    try:
        with default_storage.open(path) as stored:
            yield cast(BinaryIO, stored.file)
    except Refusal:
        default_storage.delete(path)
        raise
    default_storage.delete(path)


def _add_files(contest: Contest, progress: Progress, name: str, path: str) -> Outcome:
    with _upload(path) as file:
        outcome = item_import.import_items(contest, [(name, file)], progress)
    return outcome.summary(), outcome.details()


def _add_rows(contest: Contest, progress: Progress, path: str) -> Outcome:
    outcome = item_import.ItemImport()
    with _upload(path) as file:
        item_import.add_rows(contest, [Row(*row) for row in json.load(file)], outcome, progress)
    return outcome.summary(), outcome.details()


def _add_votes(contest: Contest, progress: Progress, name: str, path: str) -> Outcome:
    with _upload(path) as file:
        log = vote_import.read_log(name, file, progress)
        return vote_import.import_votes(contest, log, progress=progress).summary(), log.notes


_IMPORTS: dict[str, Callable[..., Outcome]] = {
    "add_files": _add_files,
    "add_rows": _add_rows,
    "add_votes": _add_votes,
}
_CORRECTIONS: dict[str, Callable[..., str]] = {
    "set_k": corrections.set_k,
    "set_excluded": corrections.set_excluded,
    "clear_votes": clearing.clear,
    "restore_cleared": clearing.bring_back,
}
