"""Which function each kind of job runs, and what the owner is then told."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from ratings.editing import contests
from ratings.errors import InvalidInput, Refusal
from ratings.formats import workbooks
from ratings.formats.item_lists import Row
from ratings.imports import item_import, vote_import
from ratings.jobs import queue, worker
from ratings.jobs.progress import Progress
from ratings.jobs.queue import Outcome
from ratings.models import Contest, Job, RateLimitBucket, Submission
from ratings.results.audit import AUDIT
from ratings.results.formulas import FORMULAS
from ratings.results.standings import STANDINGS
from ratings.storage import files
from ratings.voting import clearing, corrections, staging
from ratings.wording import counted

_A_DAY = 24 * 3600
_SUBMISSION_SECONDS = 600
_RECOMPUTED = Outcome("The ratings are up to date.")


def start_worker() -> None:
    worker.start(run, tidy)


def submit(contest: Contest, kind: Job.Kind, label: str, *, quick: bool, **arguments: Any) -> None:
    """Queue an owner's job. A quick one runs at once, unless it must wait its turn."""
    job = Job(contest=contest, kind=kind, label=label, arguments=arguments)
    queue.submit(job, run if quick else None)


def run(job: Job, progress: Progress) -> Outcome:
    contest = Contest.with_deleted.select_related("counters").filter(pk=job.contest_id).first()
    if contest is None or contest.deleted != (job.kind == Job.Kind.ERASE):
        return Outcome()
    if job.kind in _ROUTINE_TASKS:
        _ROUTINE_TASKS[job.kind](contest)
        return Outcome()
    return _OWNERS_TASKS[job.kind](contest, progress, **job.arguments)


def tidy() -> None:
    """Throw out what has expired."""
    now = time.time()
    with transaction.atomic():
        RateLimitBucket.objects.filter(refilled_at__lt=now).delete()
        Job.objects.filter(finished_at__lt=now - _A_DAY).delete()
        Submission.objects.filter(time__lt=now - _SUBMISSION_SECONDS).delete()
        Session.objects.filter(expire_date__lt=timezone.now()).delete()
    staging.discard_abandoned()
    files.drop_expired()
    workbooks.drop_old_folders()
    # An erasure that gave up, during a long outage, is not forgotten.
    for contest in Contest.with_deleted.filter(deleted=True):
        queue.request(contest, Job.Kind.ERASE)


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
        added = item_import.import_items(contest, [(name, file)], progress)
    return Outcome(added.summary(), added.details())


def _add_rows(contest: Contest, progress: Progress, path: str) -> Outcome:
    added = item_import.ItemImport()
    with _upload(path) as file:
        item_import.add_rows(contest, [Row(*row) for row in json.load(file)], added, progress)
    return Outcome(added.summary(), added.details())


def _add_votes(contest: Contest, progress: Progress, name: str, path: str) -> Outcome:
    with _upload(path) as file:
        log = vote_import.read_log(name, file, progress)
        added = vote_import.import_votes(contest, log, progress=progress)
    return Outcome(added.summary(), log.notes)


def _set_k(contest: Contest, progress: Progress, fixed_k: float | None) -> Outcome:
    corrections.set_k(contest, fixed_k, progress)
    return _RECOMPUTED


def _set_excluded(
    contest: Contest, progress: Progress, voter_ids: list[int], excluded: bool
) -> Outcome:
    corrections.set_excluded(contest, voter_ids, excluded, progress)
    return _RECOMPUTED


def _clear_votes(contest: Contest, progress: Progress, last_vote: int) -> Outcome:
    cleared = clearing.clear(contest, last_vote, progress)
    done = f"Set aside {described(cleared)}." if cleared else "That page showed no votes to clear."
    return _with_count(contest, done)


def _restore_cleared(contest: Contest, progress: Progress, clearing_id: int) -> Outcome:
    returned, replaced = clearing.bring_back(contest, clearing_id, progress)
    done = f"Brought back {described(returned)}."
    if replaced:
        done += (
            " Nobody counts twice, so what the same people cast meanwhile is set aside: "
            f"{described(replaced)}."
        )
    return _with_count(contest, done)


def described(cleared: clearing.Contents) -> str:
    text = f"{counted(cleared.votes, 'vote')} of {counted(cleared.voters, 'voter')}"
    excluded = cleared.excluded_votes
    return f"{text} ({counted(excluded, 'vote')} excluded)" if excluded else text


def _with_count(contest: Contest, done: str) -> Outcome:
    return Outcome(f"{done} The ratings now rest on {counted(contest.counters.votes, 'vote')}.")


_ROUTINE_TASKS: dict[str, Callable[[Contest], None]] = {
    Job.Kind.STANDINGS: STANDINGS.refresh,
    Job.Kind.AUDIT: AUDIT.refresh,
    Job.Kind.FORMULAS: FORMULAS.refresh,
    Job.Kind.ERASE: contests.erase,
}
_OWNERS_TASKS: dict[str, Callable[..., Outcome]] = {
    Job.Kind.ADD_FILES: _add_files,
    Job.Kind.ADD_ROWS: _add_rows,
    Job.Kind.ADD_VOTES: _add_votes,
    Job.Kind.SET_K: _set_k,
    Job.Kind.SET_EXCLUDED: _set_excluded,
    Job.Kind.CLEAR_VOTES: _clear_votes,
    Job.Kind.RESTORE_CLEARED: _restore_cleared,
}
