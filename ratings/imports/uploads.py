"""Lists and logs from the browser, which wait in storage between their preview and their import."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from math import isnan
from typing import BinaryIO, cast

from django.core.files.storage import default_storage
from msgspec import Struct, field

from ratings.editing.items import TEXT_FIELDS
from ratings.errors import InvalidInput, Refusal, all_quoted
from ratings.formats.item_lists import IsVoteLog, read_items
from ratings.formats.reading import Choices, Reading
from ratings.formats.vote_logs import VoteLog
from ratings.imports.item_import import add_lists
from ratings.imports.item_matching import Change
from ratings.imports.outcomes import ItemImport
from ratings.imports.vote_import import Imported, import_votes, read_log
from ratings.jobs.progress import Progress
from ratings.maths.elo import Outcome
from ratings.models import Contest
from ratings.storage import files
from ratings.wording import short

PASTED = "The pasted text"

_SHOWN_FIELDS = (*TEXT_FIELDS, "group", "system", "text")
_SHOWN_ROWS = 100
_SHOWN_VOTES = 10
_SHOWN_COLUMNS = 100
_SHOWN_LENGTH = 200


class Upload(Struct):
    name: str
    path: str
    size: int
    choices: Choices = field(default_factory=Choices)


class Preview(Struct):
    """What the owner is shown. Its lists are cut to what a page can hold."""

    holds: str
    """ "items" or "votes"."""
    readings: list[Reading]
    refusals: dict[str, str] = {}
    """By the position of their upload."""
    summary: str = ""
    fingerprint: str = ""
    """Of all that would be done. Empty if that is nothing."""
    headings: list[str] = []
    rows: list[list[str]] = []
    row_count: int = 0
    changes: list[Change] = []
    change_count: int = 0
    left_out: list[str] = []
    left_out_count: int = 0


def hold(contest: Contest, name: str, file: BinaryIO) -> Upload:
    return Upload(name, files.hold_upload(contest, file), file.seek(0, io.SEEK_END))


def hold_pasted(contest: Contest, text: str) -> Upload:
    upload = hold(contest, PASTED, io.BytesIO(text.encode(errors="replace")))
    upload.choices.answers["encoding"] = "utf-8"
    return upload


def pasted_text(uploads: list[Upload]) -> str:
    with suppress(Refusal):
        for upload in (each for each in uploads if each.name == PASTED):
            with opened(upload.path) as file:
                return file.read().decode()
    return ""


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    if not default_storage.exists(path):
        raise Refusal("That upload has been used already, or has expired.")
    with default_storage.open(path) as stored:
        yield cast(BinaryIO, stored.file)


def preview(contest: Contest, holds: str, uploads: list[Upload], progress: Progress) -> Preview:
    shown = Preview(holds, [Reading(upload.name, upload.choices) for upload in uploads])
    if holds == "items":
        outcome = _add_lists(contest, uploads, shown.readings, progress)
        if len(uploads) == 1 and any(isinstance(error, IsVoteLog) for _, error in outcome.refused):
            holds_question = shown.readings[0].questions[-1]
            shown = preview(contest, "votes", uploads, progress)
            shown.readings[0].questions.insert(0, holds_question)
            return shown
        _show_items(shown, outcome)
    else:
        try:
            with opened(uploads[0].path) as file:
                log = read_log(file, shown.readings[0], progress)
            _show_votes(
                shown,
                log,
                import_votes(contest, log, shown.readings[0], None, progress, dry_run=True),
            )
        except InvalidInput as error:
            shown.refusals["0"] = str(error)
    for reading in shown.readings:
        # Of a very wide table, the columns that have a role or hold something.
        telling = sorted(reading.columns, key=lambda each: (each.role == "", not any(each.samples)))
        names = {column.name for column in telling[:_SHOWN_COLUMNS]}
        reading.columns = [column for column in reading.columns if column.name in names]
    return shown


def apply(
    contest: Contest, holds: str, uploads: list[Upload], fingerprint: str, progress: Progress
) -> str:
    """Do what a preview showed, and nothing else. Returns what to tell the owner."""
    readings = [Reading(upload.name, upload.choices) for upload in uploads]
    if holds == "items":
        summary = _add_lists(contest, uploads, readings, progress, fingerprint).summary()
    else:
        with opened(uploads[0].path) as file:
            log = read_log(file, readings[0], progress)

        def check(imported: Imported) -> None:
            _check(fingerprint, _fingerprint_of_votes(imported))

        summary = import_votes(contest, log, readings[0], None, progress, check=check).summary()
    for upload in uploads:
        default_storage.delete(upload.path)
    return summary


def _add_lists(
    contest: Contest,
    uploads: list[Upload],
    readings: list[Reading],
    progress: Progress,
    fingerprint: str = "",
) -> ItemImport:
    """Without a fingerprint, it is a dry run."""
    outcome, lists = ItemImport(dry_run=not fingerprint), []
    for upload, reading in zip(uploads, readings, strict=True):
        try:
            with opened(upload.path) as file:
                lists.append((reading, read_items(file, reading)))
        except InvalidInput as error:
            outcome.refused.append((reading, error))
    add_lists(
        contest,
        lists,
        outcome,
        progress,
        lambda: _check(fingerprint, _fingerprint_of_items(outcome)),
    )
    return outcome


def _check(shown: str, now: str) -> None:
    if shown != now:
        raise Refusal("The contest has changed since the preview. Nothing was added: try again.")


def _digest(*what: object) -> str:
    return hashlib.sha256(repr(what).encode()).hexdigest()


def _fingerprint_of_items(outcome: ItemImport) -> str:
    if outcome.refused or not (outcome.added or outcome.updated or outcome.prompts):
        return ""
    return _digest([item.digest for item in outcome.added], outcome.changes, outcome.prompts)


def _fingerprint_of_votes(imported: Imported) -> str:
    rows = hashlib.sha256(imported.rows.data).hexdigest()
    return _digest(rows, imported.titles) if len(imported.rows) else ""


def _show_items(shown: Preview, outcome: ItemImport) -> None:
    for at, reading in enumerate(shown.readings):
        shown.refusals |= {str(at): str(error) for of, error in outcome.refused if of is reading}
    shown.summary, shown.fingerprint = outcome.summary(), _fingerprint_of_items(outcome)
    added = outcome.added[:_SHOWN_ROWS]
    shown.headings = [name for name in _SHOWN_FIELDS if any(getattr(i, name) for i in added)]
    shown.rows = [[_cut(getattr(item, name) or "") for name in shown.headings] for item in added]
    # What is overwritten or overruled comes before what is only filled in.
    changes = sorted(outcome.changes, key=lambda change: (change.is_made, not change.old))
    shown.changes = [c._replace(old=_cut(c.old), new=_cut(c.new)) for c in changes[:_SHOWN_ROWS]]
    left_out = outcome.problems + outcome.duplicates
    shown.left_out = [str(problem) for problem in left_out[:_SHOWN_ROWS]]
    shown.row_count, shown.change_count = len(outcome.added), len(changes)
    shown.left_out_count = len(left_out)


def _show_votes(shown: Preview, log: VoteLog, imported: Imported) -> None:
    shown.summary, shown.fingerprint = imported.summary(), _fingerprint_of_votes(imported)
    if imported.titles:
        shown.readings[0].notes.append(f"The new items are {all_quoted(imported.titles, 10)}.")
    table = []
    for row in imported.rows[:_SHOWN_VOTES].tolist():
        left, right, time = log.titles[log.left[row]], log.titles[log.right[row]], log.time[row]
        result = {Outcome.LEFT: "beat", Outcome.TIE: "tied with", Outcome.RIGHT: "lost to"}
        table.append(
            {
                "item": left,
                "result": result[Outcome(log.outcome[row])],
                "other item": right,
                "voter": log.voters[log.voter[row]],
                "time": ""
                if isnan(time)
                else f"{datetime.fromtimestamp(time, UTC):%d %b %Y, %H:%M} UTC",
                "group": log.groups[log.group[row]],
            }
        )
    shown.headings = [name for name in (table or [{}])[0] if any(row[name] for row in table)]
    shown.rows = [[_cut(row[name]) for name in shown.headings] for row in table]
    shown.row_count = len(imported.rows)


def _cut(text: str) -> str:
    return short(text, _SHOWN_LENGTH)
