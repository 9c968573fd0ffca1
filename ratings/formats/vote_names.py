"""The items that a vote log names. Each is known by its id, if it has one, or by its title."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ratings import limits
from ratings.errors import InvalidInput, quoted
from ratings.formats.vote_cells import EMPTY, Cells, Codes
from ratings.maths.log import Flags
from ratings.wording import counted


@dataclass
class Items:
    titles: list[str]
    ids: list[str]
    pairs: Codes
    """The two items of each row."""


def renumbered(codes: Codes) -> tuple[Codes, list[int]]:
    """The codes, numbered from 0 as they first appear, and the old code of each new one."""
    flat = codes.ravel()
    first_seen = np.full(flat.max(initial=0) + 1, len(flat), np.int32)
    np.minimum.at(first_seen, flat, np.arange(len(flat), dtype=np.int32))
    order = np.argsort(first_seen)[: np.count_nonzero(first_seen < len(flat))]
    new_codes = np.empty(len(first_seen), np.int32)
    new_codes[order] = np.arange(len(order))
    return new_codes[codes], order.tolist()


def named_items(cells: Cells, sides: tuple[str, str], rows: Flags, notes: list[str]) -> Items:
    """Of `rows` only. `sides` are the roles of the two titles."""
    title_codes = np.column_stack([cells.codes[side][rows] for side in sides])
    id_codes = np.column_stack([cells.column(f"{side}_id")[rows] for side in sides])
    texts = cells.texts[sides[0]]
    ids = next((cells.texts[r] for side in sides if (r := f"{side}_id") in cells.texts), [""])
    has_id = id_codes != EMPTY

    # Where an id has several titles, the first that is not empty stands.
    is_titled = has_id & (title_codes != EMPTY)
    title_of = np.zeros(len(ids), np.int32)
    found, first = np.unique(id_codes[is_titled], return_index=True)
    title_of[found] = title_codes[is_titled][first]
    if (is_retitled := is_titled & (title_of[id_codes] != title_codes)).any():
        one, other = title_of[id_codes[is_retitled][0]], title_codes[is_retitled][0]
        notes.append(
            f"Found {counted(len(np.unique(id_codes[is_retitled])), 'id')} with more than one "
            f"title, such as {quoted(texts[one])} and {quoted(texts[other])}. Each is one item."
        )

    # A title without an id is that of the one id that has it, or else an item of its own.
    item_of = np.arange(len(ids), len(ids) + len(texts), dtype=np.int32)
    item_of[title_of[found]] = found
    is_shared = np.bincount(title_of[found], minlength=len(texts)) > 1
    for column, side in enumerate(sides):
        lacks_id = np.zeros(cells.size, bool)
        lacks_id[rows] = ~has_id[:, column] & is_shared[title_codes[:, column]]
        cells.refuse(
            lacks_id,
            lambda index, side=side: (  # type: ignore[misc]
                f"Several items are called {quoted(cells.text(side, index))}. Give this one's id."
            ),
        )
    pairs, old = renumbered(np.where(has_id, id_codes, item_of[title_codes]))
    if len(old) > limits.ITEMS:
        raise InvalidInput(f"The log names more than {limits.ITEMS:,} items, which is the limit.")
    all_titles = [texts[code] for code in title_of.tolist()] + texts
    items = Items(
        [all_titles[c] for c in old], [ids[c] if c < len(ids) else "" for c in old], pairs
    )
    if untitled := items.titles.count(""):
        notes.append(f"Used the id as the title of {counted(untitled, 'untitled item')}.")
        items.titles = [title or own for title, own in zip(items.titles, items.ids, strict=True)]
    _note_capitals(items, notes)
    return items


def _note_capitals(items: Items, notes: list[str]) -> None:
    """Case is all that tells some ids and model names apart, and a merge cannot be undone."""
    titles = [title for title, own in zip(items.titles, items.ids, strict=True) if not own]
    for folded, count in Counter(map(str.casefold, titles)).most_common(1):
        if count > 1:
            one, other, *_ = (quoted(title) for title in titles if title.casefold() == folded)
            notes.append(
                f"Kept titles that differ only in capitals, such as {one} and {other}, "
                "as separate items. Spell them alike if they are one."
            )
