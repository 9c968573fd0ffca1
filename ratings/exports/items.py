"""A contest's items as a file, with every column that they came with."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast

from ratings.formats.headers import made_distinct
from ratings.formats.item_lists import ITEM_COLUMNS, RETIRED_COLUMN, SOURCE_ID_COLUMN
from ratings.formats.writing import text_for, written
from ratings.models import Contest, Group, Item, Status, System
from ratings.models.database import batches, id_list, rows_of

_CHUNK, _CHUNK_OF_TEXTS = 2000, 100


def _own(model: type[Group | System], key: str, field: str) -> Subquery:
    rows = model.objects.filter(contest=OuterRef("contest"), number=OuterRef(key))
    return Subquery(rows.values(field))


_FIELDS: dict[str, str | Subquery] = {
    "file": "file__path",
    SOURCE_ID_COLUMN: "source_id",
    "group": _own(Group, "group", "title"),
    "prompt": _own(Group, "group", "prompt"),
    "system": _own(System, "competitor", "title"),
}


class Details:
    """What only the owner may export of some items: the `wanted` columns, then their own."""

    def __init__(
        self, items: QuerySet[Item], wanted: Sequence[str], taken: Sequence[str], file_format: str
    ) -> None:
        self._items, self._wanted = items, list(wanted)
        self._text: Callable[[str], str] = text_for(file_format)
        if (
            items.filter(source_id__isnull=False)
            .exclude(source_id=Cast("number", TextField()))
            .exists()
        ):
            self._wanted.append(SOURCE_ID_COLUMN)
        self._own: dict[str, None] = {}
        with_columns = items.filter(columns__isnull=False).order_by("number")
        for pairs in with_columns.values_list("columns", flat=True).iterator(_CHUNK):
            self._own |= dict.fromkeys(name for name, _ in pairs or ())
        self.names = [*self._wanted, *made_distinct(self._own, [*taken, *self._wanted])]

    def of(self, numbers: list[int]) -> dict[int, tuple[str | None, ...]]:
        fields = (_FIELDS.get(name, name) for name in self._wanted)
        chosen = self._items.filter(number__in=id_list(numbers))
        # An item may be deleted while the file is being written.
        cells: dict[int, tuple[str | None, ...]] = dict.fromkeys(numbers, (None,) * len(self.names))
        for number, pairs, *values in rows_of(chosen.values_list("number", "columns", *fields)):
            values += map(dict(json.loads(pairs) if pairs else ()).get, self._own)
            cells[number] = tuple(self._text(value) if value else None for value in values)
        return cells


def items_file(contest: Contest, file_format: str) -> Iterator[str]:
    """It imports back. Entries that await approval are left out."""
    items = contest.items.filter(status__in=[Status.ACTIVE, Status.RETIRED])
    statuses = dict(rows_of(items.order_by("number").values_list("number", "status")))
    last = [RETIRED_COLUMN] if Status.RETIRED in statuses.values() else []
    counters = contest.counters
    used = {
        "group": counters.has_groups,
        "prompt": counters.has_groups and contest.groups.exclude(prompt="").exists(),
        "system": counters.last_system,
        "text": items.filter(text__isnull=False).exists(),
    }
    wanted = [*ITEM_COLUMNS[1:], *(name for name, is_used in used.items() if is_used)]
    details = Details(items, wanted, ["id", RETIRED_COLUMN], file_format)

    def chunks() -> Iterator[list[tuple[Any, ...]]]:
        for numbers in batches(statuses, _CHUNK_OF_TEXTS if used["text"] else _CHUNK):
            yield [
                (number, *cells, *(statuses[number] == Status.RETIRED for _ in last))
                for number, cells in details.of(numbers).items()
            ]

    return written(["id", *details.names, *last], chunks(), file_format)
