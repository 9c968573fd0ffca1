"""Which function each kind of job runs, and what the owner is then told."""

import time
from collections.abc import Callable
from typing import Any

import msgspec
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from ratings.editing import contests
from ratings.formats import scratch
from ratings.formats.reading import Choices
from ratings.imports import uploads
from ratings.imports.item_import import import_items
from ratings.imports.taking_back import take_back
from ratings.imports.uploads import Upload
from ratings.jobs import queue, worker
from ratings.jobs.progress import Progress
from ratings.jobs.queue import Outcome
from ratings.models import Contest, Job, RateLimitBucket, Submission
from ratings.results.audit import AUDIT
from ratings.results.formulas import FORMULAS
from ratings.results.prompts import PROMPTS
from ratings.results.standings import STANDINGS
from ratings.storage import files
from ratings.voting import clearing, corrections, staging
from ratings.wording import counted

_A_DAY = 24 * 3600
_SUBMISSION_SECONDS = 600
_RECOMPUTED = Outcome("The ratings are up to date.")


def start_worker() -> None:
    worker.start(run, tidy)


def submit(contest: Contest, kind: Job.Kind, label: str, *, quick: bool, **arguments: Any) -> Job:
    """Queue an owner's job. A quick one runs at once, unless it must wait its turn."""
    job = Job(contest=contest, kind=kind, label=label, arguments=arguments)
    queue.submit(job, run if quick else None)
    return job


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
    scratch.drop_old_folders()
    # An erasure that gave up, during a long outage, is not forgotten.
    for contest in Contest.with_deleted.filter(deleted=True):
        queue.request(contest, Job.Kind.ERASE)


def _add_files(
    contest: Contest, progress: Progress, name: str, path: str, **answers: str
) -> Outcome:
    with uploads.opened(path) as file:
        added = import_items(contest, [(name, file)], progress, choices=Choices(answers))
    # Only now, since after an outage the file is needed again.
    default_storage.delete(path)
    return Outcome(added.summary(), added.details())


def _preview(contest: Contest, progress: Progress, holds: str, held: object) -> Outcome:
    shown = uploads.preview(contest, holds, msgspec.convert(held, list[Upload]), progress)
    return Outcome(details=[msgspec.to_builtins(shown)])


def _import(
    contest: Contest, progress: Progress, holds: str, held: object, fingerprint: str
) -> Outcome:
    waiting = msgspec.convert(held, list[Upload])
    return Outcome(uploads.apply(contest, holds, waiting, fingerprint, progress))


def _take_back(contest: Contest, progress: Progress, import_id: int) -> Outcome:
    return _with_count(contest, take_back(contest, import_id, progress))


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
    Job.Kind.PROMPTS: PROMPTS.refresh,
    Job.Kind.ERASE: contests.erase,
}
_OWNERS_TASKS: dict[str, Callable[..., Outcome]] = {
    Job.Kind.ADD_FILES: _add_files,
    Job.Kind.PREVIEW: _preview,
    Job.Kind.IMPORT: _import,
    Job.Kind.TAKE_BACK: _take_back,
    Job.Kind.SET_K: _set_k,
    Job.Kind.SET_EXCLUDED: _set_excluded,
    Job.Kind.CLEAR_VOTES: _clear_votes,
    Job.Kind.RESTORE_CLEARED: _restore_cleared,
}
