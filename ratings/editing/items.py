"""Adding, editing, retiring and deleting items. No vote is ever touched."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat

from ratings import limits
from ratings.editing import grouping
from ratings.errors import N_, InvalidInput
from ratings.formats.folding import folded, plain
from ratings.jobs.progress import Activity
from ratings.models import Contest, ContestCounters, File, Item, ItemReport, Status, System
from ratings.models.database import batches, id_list, insert_columns, locked
from ratings.storage import files
from ratings.voting.staging import StagedChange

TEXT_FIELDS = ("title", "description", "link", "author")

EditStatements = dict[tuple[str, ...], list[tuple[Any, ...]]]
"""For each set of columns, rows of their new values followed by the item's id."""

_KEPT_ON_DELETION = ("pk", "contest_id", "number", "competitor", "group")
_DELETED_TITLE = "Deleted item "
_STAGE_BATCH = 1000
_STAGE_BATCH_OF_TEXTS = 50


def _take_numbers(counters: ContestCounters, count: int) -> range:
    total = counters.last_item + count
    if total > limits.ITEMS:
        raise InvalidInput(N_("A contest holds at most %(most)s items."), most=f"{limits.ITEMS:,}")
    if total > limits.SORTED_ITEMS and counters.contest.is_sorted:
        raise InvalidInput(
            N_("At most %(most)s items can be sorted."), most=f"{limits.SORTED_ITEMS:,}"
        )
    counters.last_item += count
    return range(counters.last_item - count + 1, counters.last_item + 1)


def author_key(author: str) -> str | None:
    return folded(author) or None


def _place(counters: ContestCounters, item: Item, group: str, system: str) -> None:
    if group:
        item.group, counters.has_groups = grouping.group_numbers(counters, [group])[group], True
    if system:
        item.competitor = grouping.system_numbers(counters, [system])[system]
        System.objects.filter(contest=counters.pk, number=item.competitor).update(
            status=Status.ACTIVE
        )


def move(item: Item, group: str, system: str = "") -> None:
    """Into a group, or to a system, or both. Its earlier votes stay as they were cast."""
    with locked(item.contest) as counters:
        _place(counters, item, group, system)
        placed = {"group": item.group} | ({"competitor": item.competitor} if system else {})
        Item.objects.filter(pk=item.pk).update(**placed)
        counters.note_changed_items()


def add(contest: Contest, item: Item, group: str = "", system: str = "") -> bool:
    """Add one item, unless the contest has one with its digest. Its file must be reserved."""
    with locked(contest) as counters:
        if item.digest and contest.items.filter(digest=item.digest).exists():
            return False
        if item.file and not files.keep(item.file):
            raise InvalidInput(N_("The picture waited too long, and was dropped. Choose it again."))
        item.contest, item.author_key = contest, author_key(item.author)
        _place(counters, item, group, system)
        item.number = _take_numbers(counters, 1)[0]
        if not system:
            item.competitor = 0 if counters.last_system else item.number
        item.save()
        counters.note_changed_items(more_active=int(item.status == Status.ACTIVE))
    return True


def title_digest(title: str) -> str:
    return hashlib.blake2b(plain(title).encode(), digest_size=16).hexdigest()


def edit(item: Item, text: Mapping[str, str]) -> None:
    """Correct some of `TEXT_FIELDS` by hand, and no others."""
    values: dict[str, str | None] = {name: text[name] for name in TEXT_FIELDS if name in text}
    if not values:
        return
    with locked(item.contest) as counters:
        before = Item.objects.get(pk=item.pk)
        values["corrected"] = " ".join(sorted({*(before.corrected or "").split(), *values}))
        if "title" in text:
            values["first_title"] = before.first_title or title_digest(before.title)
        if "author" in text:
            values["author_key"] = author_key(text["author"])
        save_edits(counters, edit_statements({item.pk: values}))


def edit_statements(edits: Mapping[int, Mapping[str, Any]]) -> EditStatements:
    """From values by item id. It is worked out apart from `save_edits`, which holds up votes."""
    statements: EditStatements = {}
    for pk, values in edits.items():
        if values:
            statements.setdefault(tuple(values), []).append((*values.values(), pk))
    return statements


def save_edits(counters: ContestCounters, statements: EditStatements) -> None:
    with connection.cursor() as cursor:
        for columns, rows in statements.items():
            changes = ", ".join(f'"{column}" = %s' for column in columns)
            where = f"id = %s AND status != '{Status.DELETED.value}'"
            cursor.executemany(f"UPDATE {Item._meta.db_table} SET {changes} WHERE {where}", rows)
    counters.note_changed_items()


def set_status(item: Item, status: Status) -> None:
    """Approve, retire, restore or delete. Retiring or deleting settles any reports of it."""
    own_file = File.objects.filter(name=item.file_id or "")
    with locked(item.contest) as counters:
        row = Item.objects.filter(pk=item.pk)
        stored = row.get()
        before = stored.status
        if before == Status.DELETED:
            return
        counters.note_changed_items((status == Status.ACTIVE) - (before == Status.ACTIVE))
        if status == Status.DELETED:
            # The row stays, with nothing but its numbers and a digest, because votes name it.
            kept = {name: getattr(stored, name) for name in _KEPT_ON_DELETION}
            title = f"{_DELETED_TITLE}{item.number}"
            first_title = stored.first_title or title_digest(stored.title)
            Item(title=title, first_title=first_title, **kept).save()
            admin_history(row).update(object_repr=title)
            files.give_up(own_file)
        row.update(status=status)
        if counters.last_system:
            grouping.follow_items(counters, [stored.competitor])
        if status == Status.DELETED and (counters.has_groups or counters.last_system):
            grouping.forget_if_empty(counters)
        if status != Status.ACTIVE:
            ItemReport.objects.filter(item=item).delete()
    files.try_to_erase(own_file)


def retire(counters: ContestCounters, numbers: Iterable[int]) -> None:
    chosen = Item.objects.filter(contest=counters.pk, number__in=id_list(numbers))
    counters.note_changed_items(-chosen.filter(status=Status.ACTIVE).update(status=Status.RETIRED))
    if counters.last_system:
        grouping.follow_items(counters, set(chosen.values_list("competitor", flat=True)))


def set_status_of_system(contest: Contest, number: int, *, is_active: bool) -> None:
    """Retire or restore it, with all its items."""
    old, new = (Status.RETIRED, Status.ACTIVE)[:: 1 if is_active else -1]
    with locked(contest) as counters:
        changed = contest.items.filter(competitor=number, status=old).update(status=new)
        contest.systems.filter(number=number, status=old).update(status=new)
        counters.note_changed_items(changed if is_active else -changed)


def delete_bare(counters: ContestCounters, numbers: Iterable[int]) -> None:
    """Delete items that are nothing but a title. Ballots may name them, so their rows stay."""
    chosen = Item.objects.filter(contest=counters.pk, number__in=id_list(numbers))
    counters.note_changed_items(-chosen.filter(status=Status.ACTIVE).count())
    ItemReport.objects.filter(item__in=chosen).delete()
    title = Concat(Value(_DELETED_TITLE), Cast("number", TextField()), output_field=TextField())
    chosen.update(status=Status.DELETED, title=title, source_id=None)


def admin_history(rows: QuerySet[Any]) -> QuerySet[LogEntry]:
    """What the admin remembers of these rows, which includes their titles."""
    ids = rows.values(as_text=Cast("pk", TextField()))
    kind = ContentType.objects.get_for_model(rows.model)
    return LogEntry.objects.filter(content_type=kind, object_id__in=ids)


def stage(change: StagedChange, rows: Sequence[Mapping[str, Any]]) -> list[int]:
    """Write many items unseen, until `publish_staged`. Returns their numbers."""
    numbers: list[int] = []
    has_texts = bool(rows) and "text" in rows[0]
    for batch in batches(rows, _STAGE_BATCH_OF_TEXTS if has_texts else _STAGE_BATCH):
        change.progress(Activity.ADDING_ITEMS, len(numbers), len(rows))
        columns = {name: [row[name] for row in batch] for name in batch[0]}
        with change.adding() as counters:
            taken = _take_numbers(counters, len(batch))
            # Where there are systems, rows say which is theirs.
            competitors = [0] * len(taken) if counters.last_system else taken
            insert_columns(
                Item,
                {"number": taken, "competitor": competitors, **columns},
                contest=counters.pk,
                status=Status.STAGED.value,
            )
        numbers += taken
    return numbers


def publish_staged(counters: ContestCounters) -> None:
    staged = Item.objects.filter(contest=counters.pk, status=Status.STAGED)
    counters.note_changed_items(more_active=staged.update(status=Status.ACTIVE))
    System.objects.filter(contest=counters.pk, status=Status.STAGED).update(status=Status.ACTIVE)
