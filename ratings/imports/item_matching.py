"""What lists would do to a contest: which rows are new items, and what the others change."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile
from operator import eq
from typing import NamedTuple

from ratings import limits
from ratings.editing.items import TEXT_FIELDS, title_digest
from ratings.errors import InvalidInput, all_quoted, quoted
from ratings.formats.folding import plain, unaccented
from ratings.formats.item_lists import Row, title_of_text
from ratings.formats.reading import Reading
from ratings.formats.sources import MEDIA_EXTENSIONS, Problem
from ratings.imports.list_places import ListPlaces
from ratings.imports.matching import KnownItem, Matcher, title_keys
from ratings.models import Status
from ratings.wording import counted, short

_FIELDS = (*TEXT_FIELDS, "text", "group", "system")
_MOST_COMPARED = 20
"""Of the items with a row's title. More would make a list of one title take quadratic time."""


class Change(NamedTuple):
    item: str
    column: str
    old: str
    new: str
    is_made: bool = True
    """False where a correction by hand stands instead."""


def answer_title(system: str, group: str) -> str:
    return short(f"{system}: {group}" if group else system, limits.TITLE_LENGTH)


def digest_of(row: Row) -> str:
    if row.is_known_by_content:
        content = (row.title, row.description) if row.text is None else row.text
        text = repr((plain(row.system or row.author), plain(row.group), content, row.repeat))
    else:
        others = sorted(f"{name}={value}" for name, value in row.columns if value)
        more = filter(None, [row.file, row.id, *others, row.group, row.system, row.text])
        text = "\0".join(map(plain, (row.title, row.description, row.link, row.author, *more)))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def nearest_folders(path: str) -> str:
    """A file's name with up to three of its folders."""
    return "/".join(path.replace("\\", "/").split("/")[-4:])


def _path_parts(path: str | None) -> list[str]:
    return unaccented(nearest_folders(path or "")).split("/")


def _stem(name: str) -> str:
    stem, _, extension = name.rpartition(".")
    return stem if extension in MEDIA_EXTENSIONS else name


class ListPlan:
    """Lists are added to it one after another, and each sees what the earlier ones did."""

    def __init__(self, items: list[KnownItem], places: ListPlaces) -> None:
        self.places = places
        self._items = [item for item in items if item.status != Status.DELETED]
        self._deleted = {item.first_title for item in items if item.status == Status.DELETED}
        self._spellings = {name.casefold(): name for item in items for name in item.columns}
        self.new: list[KnownItem] = []
        self.edited: dict[KnownItem, set[str]] = defaultdict(set)
        """The names of the fields to save."""
        self.updated: set[KnownItem] = set()
        self.changes: list[Change] = []
        self.duplicates: list[Problem] = []
        self.problems: list[Problem] = []

    def add(self, listed: list[Row], reading: Reading) -> None:
        """If this raises a question, nothing of the list has been added."""
        prompts = self.places.settle(listed, reading)
        listed = [row for row in listed if row.is_item]
        answers = Counter[str]()
        for row in (row for row in listed if row.system):
            answers[digest := digest_of(row)] += 1
            row.repeat = answers[digest] - 1
        spelling = self._spellings.setdefault
        for row in (row for row in listed if row.columns):
            row.columns = tuple((spelling(n.casefold(), n), value) for n, value in row.columns)
        distinct: dict[str, Row] = {}
        repeats = [row for row in listed if distinct.setdefault(digest_of(row), row) is not row]
        digests = [digest for digest, row in distinct.items() if not row.file]
        rows = [distinct[digest] for digest in digests]
        found = self._match(rows, digests, reading)

        self.duplicates += [Problem(_name(row), "The same as an earlier row.") for row in repeats]
        pairs = [(rows[at], item) for at, item in sorted(found.items())]
        pairs += self._match_pictures([row for row in distinct.values() if row.file])
        replaces = self._ask_about_corrections(pairs, reading)
        _refuse_namesakes_from_a_log(pairs, rows)
        new_rows = [row for at, row in enumerate(rows) if at not in found]
        for item in self._replaced_answers(new_rows, set(found.values()), reading):
            self.changes.append(Change(item.title, "status", "in the contest", "retired"))
            item.status = Status.RETIRED
            self.edited[item].add("status")
        for row, item in pairs:
            self._describe(item, row, replaces=replaces)
        self.duplicates += self.places.set_prompts(prompts)
        for at, row in enumerate(rows):
            if at not in found:
                self._add_item(row, digests[at])
            elif found[at].digest is None:
                # A log made it. From now on it stays, even if that log is taken back.
                found[at].digest = digests[at]
                self.edited[found[at]].add("digest")
        new = (row.title for at, row in enumerate(rows) if at not in found and self._deleted)
        if again := [title for title in new if title_digest(title) in self._deleted]:
            reading.notes.append(f"Deleted here before, and added afresh: {all_quoted(again)}.")

    def _match(self, rows: list[Row], digests: list[str], reading: Reading) -> dict[int, KnownItem]:
        def closest(at: int, namesakes: deque[KnownItem]) -> KnownItem | None:
            few = [item for item in islice(namesakes, _MOST_COMPARED) if _may_be(item, rows[at])]
            return min(few, key=lambda item: len(_contradictions(item, rows[at])), default=None)

        def agreeing(at: int, namesakes: deque[KnownItem]) -> KnownItem | None:
            item = closest(at, namesakes)
            return None if item and _contradictions(item, rows[at]) else item

        def digest_of_text(at: int) -> str:
            return digest_of(Row(titles[at], *(getattr(rows[at], n) for n in TEXT_FIELDS[1:])))

        titles = [row.title for row in rows]
        # An answer's id may be its prompt's, or its row's, and says nothing by itself.
        ids = ["" if row.is_known_by_content and not row.title else row.id for row in rows]
        matcher = Matcher(titles, ids, self._items)
        matcher.pair(digests.__getitem__, lambda item: item.digest)
        matcher.pair_by_id_and_title()
        for keys in title_keys(titles):
            matcher.pair(*keys, agreeing)
        matcher.pair(digest_of_text, lambda item: not item.columns and item.digest)
        renamed, ids_agree = matcher.renamed()
        if renamed:
            matcher.ask_if_renamed(renamed, reading, "" if ids_agree else "no")

        sure = dict(matcher.found)
        for keys in title_keys(titles):
            matcher.pair(*keys, closest)
        if not (doubtful := sorted(matcher.found.keys() - sure.keys())):
            return sure
        example = _contradictions(matcher.found[doubtful[0]], rows[doubtful[0]])[0]
        text = (
            f"The list has {counted(len(doubtful), 'row')} with an item's title but other details: "
            f"the {example.column} of {quoted(example.item)} is {quoted(example.new)} there, "
            f"and {quoted(example.old)} here."
        )
        answers = {"same": "It is the same item: update it", "new": "It is a new item"}
        # If most of its other rows are here already, this is a newer copy of a list.
        is_newer_copy = 2 * len(sure) >= len(rows)
        answer = reading.ask("same-title", text, answers, "same" if is_newer_copy else "")
        return matcher.found if answer == "same" else sure

    @cached_property
    def _pictures(self) -> dict[str, list[KnownItem]]:
        by_stem = defaultdict(list)
        for item in self._items:
            if item.path:
                by_stem[_stem(_path_parts(item.path)[-1])].append(item)
        return by_stem

    def _pictures_named(self, row: Row) -> tuple[int, list[KnownItem]]:
        """Those that share most folders with the row's file, and how many they share."""
        *folders, name = _path_parts(row.file)

        def shared(item: KnownItem) -> int:
            return sum(takewhile(bool, map(eq, folders[::-1], _path_parts(item.path)[-2::-1])))

        # The extension counts only between pictures of one name: phones turn HEIC into JPEG.
        found = self._pictures.get(_stem(name), [])
        depths = list(map(shared, found))
        most = max(depths, default=0)
        found = [item for item, depth in zip(found, depths, strict=True) if depth == most]
        found = [item for item in found if _path_parts(item.path)[-1] == name] or found
        return most, [
            item for item in found if row.id in (str(item.number), item.source_id)
        ] or found

    def _match_pictures(self, rows: list[Row]) -> list[tuple[Row, KnownItem]]:
        described: dict[KnownItem, Row] = {}
        named = sorted(((*self._pictures_named(row), row) for row in rows), key=lambda n: -n[0])
        for _, found, row in named:
            if not found:
                reason = "The contest has no picture with this name. Add it, then the list again."
            elif len(found) > 1:
                reason = f"{len(found)} pictures have this file name. Put its folder before it."
            elif described.setdefault(found[0], row) is not row:
                reason = "The only picture with this name is another row's."
            else:
                continue
            self.problems.append(Problem(row.file, reason))
        return [(row, item) for item, row in described.items()]

    def _ask_about_corrections(self, pairs: list[tuple[Row, KnownItem]], reading: Reading) -> bool:
        edited = ((row, item) for row, item in pairs if item.corrected)
        count = sum(not change.is_made for row, item in edited for change in _changes(item, row))
        if not count:
            return False
        text = f"The list differs from {counted(count, 'correction')} made by hand."
        answers = {"keep": "Keep the corrections", "replace": "Replace them with the list's values"}
        return reading.ask("corrections", text, answers, "keep") == "replace"

    def _replaced_answers(
        self, new: list[Row], listed: set[KnownItem], reading: Reading
    ) -> list[KnownItem]:
        places = {(row.system, row.group) for row in new if row.system and row.group}
        earlier = [
            item
            for item in (self._items if places else ())
            if (item.system, item.group) in places
            and item.status == Status.ACTIVE
            and item not in listed
        ]
        return earlier if earlier and replaces_answers(len(earlier), reading) else []

    def _describe(self, item: KnownItem, row: Row, *, replaces: bool) -> None:
        changes = [c._replace(is_made=c.is_made or replaces) for c in _changes(item, row)]
        for change in (change for change in changes if change.is_made):
            if change.column in _FIELDS and change.column not in dict(row.columns):
                self._set(item, change.column, change.new)
            else:
                item.columns = dict(row.columns) | item.columns | {change.column: change.new}
                self.edited[item].add("columns")
        if row.retired and item.status == Status.ACTIVE:
            changes.append(Change(item.title, "status", "in the contest", "retired"))
            item.status = Status.RETIRED
            self.edited[item].add("status")
        if row.id and row.id != str(item.number) and not item.source_id:
            item.source_id = row.id
            self.edited[item].add("source_id")
        self.changes += changes
        if any(change.is_made for change in changes):
            self.updated.add(item)
        elif not changes:
            state = " It is retired." if item.status == Status.RETIRED else ""
            self.duplicates.append(Problem(_name(row), f"Already in the contest.{state}"))

    def _set(self, item: KnownItem, name: str, text: str) -> None:
        if name == "title" and not item.first_title:
            item.first_title = title_digest(item.title)
            self.edited[item].add("first_title")
        if item.corrected:
            item.corrected = " ".join(each for each in item.corrected.split() if each != name)
            self.edited[item].add("corrected")
        setattr(item, name, text)
        self.edited[item].add(name)

    def _add_item(self, row: Row, digest: str) -> None:
        item = KnownItem(
            status=Status.RETIRED if row.retired else Status.ACTIVE,
            source_id=row.id or None,
            digest=digest,
            columns=dict(row.columns),
            **{name: getattr(row, name) for name in _FIELDS},
        )
        if not item.title:
            first_words = title_of_text(row.text or "")
            item.title = answer_title(row.system, row.group) if row.system else first_words
        self._items.append(item)
        self.new.append(item)


def replaces_answers(count: int, reading: Reading) -> bool:
    text = (
        f"The contest has {counted(count, 'other answer')} by the same systems to the same prompts."
    )
    answers = {"add": "Keep those too", "replace": "Retire those"}
    return reading.ask("answers", text, answers, "add") == "replace"


def _refuse_namesakes_from_a_log(pairs: list[tuple[Row, KnownItem]], rows: list[Row]) -> None:
    groups = Counter(
        title for title, _ in {(plain(row.title), row.group) for row in rows if row.group}
    )
    for row, item in pairs if groups else ():
        if item.digest is None and not item.source_id and groups[plain(row.title)] > 1:
            raise InvalidInput(
                f"{quoted(row.title)} is in several groups here, but the imported votes took it "
                "for one item. Take them back, add this list, and import them again."
            )


def _name(row: Row) -> str:
    return row.title or row.file or answer_title(row.system, row.group) or quoted(row.text or "")


def _may_be(item: KnownItem, row: Row) -> bool:
    """One title in two groups is two items."""
    return not row.is_known_by_content and (
        item.group == row.group or "" in (item.group, row.group)
    )


def _changes(item: KnownItem, row: Row) -> Iterator[Change]:
    """An absent or empty cell changes nothing."""
    corrected = (item.corrected or "").split()
    for name in _FIELDS:
        old, new = getattr(item, name) or "", getattr(row, name)
        is_respelled = name == "title" and not (row.file or row.id) and plain(old) == plain(new)
        if new and new != old and not is_respelled:
            yield Change(item.title, name, old, new, is_made=name not in corrected)
    for name, new in row.columns:
        old = item.columns.get(name, "")
        if new and new != old:
            yield Change(item.title, name, old, new)


def _contradictions(item: KnownItem, row: Row) -> list[Change]:
    """Where the two say different things, and not only one of them more."""
    return [
        change
        for change in _changes(item, row)
        if change.column != "title" and change.old and plain(change.old) != plain(change.new)
    ]
