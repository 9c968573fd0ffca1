"""Decides which rows of a list are new items, and which describe items already there."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import QuerySet

from ratings.editing.items import TEXT_FIELDS
from ratings.formats.folding import plain, unaccented
from ratings.formats.item_lists import Row
from ratings.formats.sources import Problem
from ratings.models import Contest, Item, Status

_MATCHED_FIELDS = (*TEXT_FIELDS, "digest", "contest", "file__path")
_ALREADY_THERE = "Already in the contest."


@dataclass
class Match:
    new: list[Row] = field(default_factory=list)
    changed: dict[int, dict[str, str]] = field(default_factory=dict)
    """New text, by item id and field."""
    duplicates: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def digest_of(row: Row) -> str:
    text = "\0".join(map(plain, (row.title, row.description, row.link, row.author)))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def nearest_folders(path: str) -> str:
    """A file's name with up to three of its folders."""
    return "/".join(path.replace("\\", "/").split("/")[-4:])


def _path_parts(path: str) -> list[str]:
    return unaccented(nearest_folders(path)).split("/")


def living_items(contest: Contest) -> QuerySet[Item]:
    """What an import can refer to. An entry that awaits approval is not yet part of the contest."""
    return contest.items.filter(status__in=[Status.ACTIVE, Status.RETIRED]).order_by("number")


def match_rows(contest: Contest, rows: list[Row]) -> Match:
    match, digests = Match(), set()
    by_title: defaultdict[str, list[Item]] = defaultdict(list)
    by_file: defaultdict[str, list[Item]] = defaultdict(list)
    for item in living_items(contest).select_related("file").only(*_MATCHED_FIELDS):
        digests.add(item.digest)
        by_title[plain(item.title)].append(item)
        if item.file:
            # A list may name a picture without its extension.
            file_name = _path_parts(item.file.path)[-1]
            for name in {file_name, file_name.rpartition(".")[0]}:
                by_file[name].append(item)

    for row in rows:
        if row.picture:
            _match_picture(row, by_file.get(_path_parts(row.picture)[-1], []), match)
        elif (digest := digest_of(row)) in digests:
            match.duplicates.append(Problem(row.title, _ALREADY_THERE))
        else:
            digests.add(digest)
            namesakes = by_title.get(plain(row.title), [])
            if twin := next((item for item in namesakes if _agrees(item, row)), None):
                _describe(twin, row, match, TEXT_FIELDS[1:])
            else:
                match.new.append(row)
    return match


def _match_picture(row: Row, found: list[Item], match: Match) -> None:
    folders = _path_parts(row.picture)[:-1]
    # The nearest folders tell apart pictures of one name, such as every camera's IMG_0001.
    for depth in range(1, len(folders) + 1):
        if len(found) > 1:
            inside = [
                i
                for i in found
                if i.file and _path_parts(i.file.path)[-1 - depth : -1] == folders[-depth:]
            ]
            found = inside or found
    if len(found) == 1:
        _describe(found[0], row, match, TEXT_FIELDS)
    elif found:
        reason = f"{len(found)} pictures have this file name. Put its folder before it."
        match.problems.append(Problem(row.picture, reason))
    else:
        reason = "The contest has no picture with this name. Add it, then add the list again."
        match.problems.append(Problem(row.picture, reason))


def _agrees(item: Item, row: Row) -> bool:
    """Whether the two say nothing against each other, though one may say more."""
    pairs = ((getattr(item, name), getattr(row, name)) for name in TEXT_FIELDS)
    return all(not (ours and theirs) or plain(ours) == plain(theirs) for ours, theirs in pairs)


def _describe(item: Item, row: Row, match: Match, names: tuple[str, ...]) -> None:
    changes = {
        name: text for name in names if (text := getattr(row, name)) not in ("", vars(item)[name])
    }
    if changes:
        vars(item).update(changes)
        match.changed.setdefault(item.pk, {}).update(changes)
    else:
        match.duplicates.append(Problem(row.title or row.picture, _ALREADY_THERE))
