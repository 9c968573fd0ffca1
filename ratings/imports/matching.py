"""Finds the items that a list or a vote log means, among those that a contest has."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

from ratings.editing.items import title_digest
from ratings.errors import quoted
from ratings.formats.folding import plain
from ratings.formats.reading import Reading
from ratings.models import Contest, Status
from ratings.models.database import rows_of
from ratings.wording import counted


@dataclass(slots=True, eq=False)
class KnownItem:
    """An item of the contest or, without a `pk`, one that is about to be."""

    pk: int | None = None
    number: int = 0
    status: str = Status.ACTIVE
    title: str = ""
    source_id: str | None = None
    first_title: str | None = None
    # Only lists need the rest.
    description: str = ""
    link: str = ""
    author: str = ""
    digest: str | None = None
    corrected: str | None = None
    path: str | None = None
    text: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    group: str = ""
    system: str = ""
    """Both by title."""


def known_items(contest: Contest, *, whole: bool) -> list[KnownItem]:
    """An entry that awaits approval is not yet part of the contest."""
    items = contest.items.exclude(status__in=[Status.PENDING, Status.STAGED]).order_by("number")
    names = ["pk", "number", "status", "title", "source_id", "first_title"]
    if not whole:
        return [KnownItem(*row) for row in rows_of(items.values_list(*names))]
    names += ["description", "link", "author", "digest", "corrected", "file__path", "text"]
    groups, systems = (
        dict(rows_of(rows.values_list("number", "title")))
        for rows in (contest.groups, contest.systems)
    )
    known, found = [], rows_of(items.values_list(*names, "columns", "group", "competitor"))
    for *values, columns, group, competitor in found:
        known.append(item := KnownItem(*values))
        item.columns = dict(json.loads(columns)) if columns else {}
        item.group, item.system = groups.get(group, ""), systems.get(competitor, "")
    return known


def known_competitors(contest: Contest) -> list[KnownItem]:
    """What a log's titles may mean."""
    if not contest.counters.last_system:
        return known_items(contest, whole=False)
    systems = contest.systems.exclude(status=Status.STAGED).order_by("number")
    return [KnownItem(*row) for row in systems.values_list("pk", "number", "status", "title")]


Chooser = Callable[[int, deque[KnownItem]], KnownItem | None]


def _first(row: int, items: deque[KnownItem]) -> KnownItem:
    return items[0]


def _own_id(item: KnownItem) -> str:
    return item.source_id or str(item.number)


def _number(item: KnownItem) -> str:
    return str(item.number)


def title_keys(
    titles: Sequence[str],
) -> Iterable[tuple[Callable[[int], str], Callable[[KnownItem], object]]]:
    """For `Matcher.pair`: an item's title, and then the one that it had before it was renamed."""
    yield lambda row: plain(titles[row]), lambda item: plain(item.title)
    yield lambda row: title_digest(titles[row]), lambda item: item.first_title


class Matcher:
    """Pairs rows with items, one to one, by one kind of key after another."""

    def __init__(self, titles: Sequence[str], ids: Sequence[str], items: list[KnownItem]) -> None:
        self.found: dict[int, KnownItem] = {}
        self._titles, self._ids, self._items = titles, ids, items

    def candidates(
        self,
        row_key: Callable[[int], Hashable],
        item_key: Callable[[KnownItem], Hashable],
        choose: Chooser = _first,
    ) -> dict[int, KnownItem]:
        """Among the rows and items that are still single. An empty key matches nothing."""
        pairs: dict[int, KnownItem] = {}
        if len(self.found) in (len(self._titles), len(self._items)):
            return pairs
        taken, by_key = set(self.found.values()), defaultdict[Hashable, deque[KnownItem]](deque)
        for item in self._items:
            if item not in taken and (key := item_key(item)):
                by_key[key].append(item)
        for row in range(len(self._titles)) if by_key else ():
            alike = None if row in self.found else by_key.get(row_key(row))
            if alike and (chosen := choose(row, alike)):
                pairs[row] = chosen
                alike.remove(chosen)
        return pairs

    def pair(
        self,
        row_key: Callable[[int], Hashable],
        item_key: Callable[[KnownItem], Hashable],
        choose: Chooser = _first,
    ) -> None:
        self.found |= self.candidates(row_key, item_key, choose)

    def pair_by_id_and_title(self) -> None:
        """This goes first, so that an item is not taken by another of the same title."""

        def pair_by(id_of: Callable[[KnownItem], str]) -> None:
            self.pair(
                lambda row: (self._ids[row], plain(self._titles[row])),
                lambda item: (id_of(item), plain(item.title)),
            )

        if any(self._ids):
            pair_by(_own_id)
            pair_by(_number)

    def single(self, numbers: dict[int, int]) -> dict[int, KnownItem]:
        """From item numbers by row, those pairs whose item is not taken."""
        return self.candidates(numbers.get, lambda item: item.number) if numbers else {}

    def renamed(self) -> tuple[dict[int, KnownItem], bool]:
        """The single rows whose id is an item's, and whether most known ids kept their titles.

        Every export counts from 1, so an id by itself says little.
        """

        def agreeing(id_of: Callable[[KnownItem], str]) -> list[int]:
            return [
                item.number for row, item in self.found.items() if self._ids[row] == id_of(item)
            ]

        if not any(self._ids):
            return {}, False
        id_of = max((_own_id, _number), key=lambda each: len(agreeing(each)))
        # Where two imports gave out one id, theirs is the item that came with the others.
        middle = median(agreed) if (agreed := agreeing(id_of)) else 0
        pairs = self.candidates(
            self._ids.__getitem__,
            id_of,
            lambda _, alike: min(alike, key=lambda item: abs(item.number - middle)),
        )
        return pairs, len(agreed) >= len(pairs)

    def ask_if_renamed(self, pairs: dict[int, KnownItem], reading: Reading, default: str) -> bool:
        row, item = next(iter(pairs.items()))
        text = (
            f"The file has {counted(len(pairs), 'item')} that may be here under another title: "
            f"{quoted(self._titles[row])} has the {'id' if self._ids[row] else 'votes'} of "
            f"{quoted(item.title)}."
        )
        answers = {"yes": "It is the same item, renamed", "no": "It is a new item"}
        is_same = reading.ask("renamed", text, answers, default) == "yes"
        if is_same:
            self.found |= pairs
        return is_same
