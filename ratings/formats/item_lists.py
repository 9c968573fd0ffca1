"""Reads a list of items from a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, compress
from typing import BinaryIO
from urllib.parse import urlsplit

from ratings import limits
from ratings.errors import InvalidInput, all_quoted, check_bytes, check_length, quoted
from ratings.formats.folding import plain
from ratings.formats.headers import BULLET, column_key, made_distinct
from ratings.formats.reading import Reading, Unclear
from ratings.formats.roles import Roles, assign_roles, chosen_roles, show_roles, unused_names
from ratings.formats.tables import Names, Table, open_table
from ratings.formats.text import group_title, long_text, one_line, plain_id, size_of, tidy
from ratings.formats.vote_columns import is_vote_log
from ratings.wording import counted, short

RETIRED_COLUMN = "retired_from_contest"
"""No other program's column is called so, and none of theirs may retire an item."""
SOURCE_ID_COLUMN = "source_id"
ITEM_COLUMNS = ("id", "title", "description", "link", "author", "file")
"""Those that every exported list starts with."""

NAMES: Names = {
    role: keys.split()
    for role, keys in {
        "title": "title titles item items idea ideas itemtitle itemname ideatext ideatitle "
        "projecttitle projectname name names summary "
        "titel titre título titulo 标题",
        "description": "description descriptions details summary caption itemdescription "
        "projectdescription abouttheproject",
        "link": "link url website links uri submissionurl letterboxduri",
        "author": "author photographer artist creator submittedby credit by",
        "file": "file picture picturefilename picturefile filename image imagefilename imagefile "
        "photo photofilename photofile",
        "id": "id issuekey",
        **{role: role for role in ("text", "group", "prompt", "system")},
        "source_id": column_key(SOURCE_ID_COLUMN),
        "retired": column_key(RETIRED_COLUMN),
    }.items()
}
_EDITION_NAMES = ("year", "edition", "version")
_PLACING = {"group", "prompt", "system"}
_WORD = re.compile(r"[^\W\d_]{3}")


class IsVoteLog(InvalidInput):
    def __init__(self) -> None:
        super().__init__("This is a vote log, not a list of items. Add it as votes.")


@dataclass(slots=True)
class Row:
    title: str
    description: str = ""
    link: str = ""
    author: str = ""
    file: str = ""
    """A file name, with any folders."""
    id: str = ""
    columns: tuple[tuple[str, str], ...] = ()
    """The names and values of its other cells."""
    retired: bool = False
    text: str | None = None
    """A long one. A system's may be empty."""
    group: str = ""
    prompt: str = ""
    system: str = ""
    repeat: int = 0
    """How many of the system's earlier answers to the prompt are the same."""

    @property
    def is_item(self) -> bool:
        """Otherwise it may give a group its prompt."""
        return bool(self.title or self.file) or self.text is not None

    @property
    def is_known_by_content(self) -> bool:
        return not self.file and bool(self.system or not self.title)


def read_items(
    file: BinaryIO, reading: Reading, *, found_among_pictures: bool = False
) -> list[Row]:
    """`found_among_pictures` is that of the list's Source."""
    check_bytes(size_of(file), limits.LIST_BYTES)
    with open_table(file, reading, NAMES) as table:
        chosen = chosen_roles(table, reading)
        roles = assign_roles(table, chosen, NAMES)
        _drop_doubtful(table, roles, chosen)
        if found_among_pictures and roles.keys().isdisjoint({"file", "prompt"}):
            raise InvalidInput(
                "It lies among pictures but has no “file” column, so it was not read as a list. "
                "If it is one, add it by itself."
            )
        if "title" not in (*chosen.values(), *map(column_key, table.headings)):
            _refuse_vote_log(table, reading)
        _settle_title(table, reading, roles, chosen)
        show_roles(table, reading, roles)
        rows = _rows(table, roles, reading.notes)
    if not rows:
        raise InvalidInput(" ".join(["The list holds no items.", *reading.notes]))
    if table.is_lines:
        _remove_bullets(rows, reading.notes)
    _tell_namesakes_apart(rows, reading.notes)
    return rows


def _drop_doubtful(table: Table, roles: Roles, chosen: dict[int, str]) -> None:
    """Take their roles from well-known columns that do not hold what their names suggest."""
    keys = [column_key(heading) for heading in table.headings]
    if len(keys) == 1 and not chosen:
        for role in _PLACING:
            roles.pop(role, None)
    for role, at in list(roles.items()) if len(keys) > 1 else ():
        cells = [row[at].strip() for row in table.top if row[at].strip()]
        if at in chosen or not cells:
            continue
        if role == "title" and keys[at] != "title":
            is_sender = keys[at] == "name" and any("email" in key for key in keys)
            if is_sender or (keys[at] != "name" and all(map(str.isdecimal, cells))):
                del roles[role]
        elif role == "file" and all(cell.startswith(("http://", "https://")) for cell in cells):
            del roles[role]


def _refuse_vote_log(table: Table, reading: Reading) -> None:
    ways = {"votes": "Votes", "items": "Items"}
    text = "Its columns are those of a vote log. What does it hold?"
    if is_vote_log(table) and reading.ask("holds", text, ways, "votes") == "votes":
        raise IsVoteLog


def _settle_title(table: Table, reading: Reading, roles: Roles, chosen: dict[int, str]) -> None:
    title = table.names[roles["title"]] if "title" in roles else ""
    if column_key(title) == "summary" and "file" in roles and roles["title"] not in chosen:
        roles.setdefault("description", roles.pop("title"))
    elif title and column_key(title) != "title" and len(table.names) > 1:
        reading.notes.append(f"Took the column {quoted(title)} as the titles.")
    if roles.keys() & {"title", "file", "text"} or roles.keys() & _PLACING == {"group", "prompt"}:
        return
    filled = [at for at in range(len(table.names)) if any(row[at] for row in table.top)]
    if not roles and (len(table.names) == 1 or (len(filled) < 2 and not any(table.headings))):
        roles["title"] = filled[0] if filled else 0
        return
    show_roles(table, reading, roles)
    wordy = [at for at in filled if any(_WORD.search(row[at]) for row in table.top)]
    spare = [table.names[at] for at in wordy if at not in roles.values()]
    raise Unclear(
        "Which column holds the titles?",
        [
            *((["--column", f"title={name}"], "") for name in spare[:3] or ["COLUMN"]),
            (["--header", "0", "--column", "title=1"], "if no row names the columns"),
        ],
    )


def _rows(table: Table, roles: Roles, notes: list[str]) -> list[Row]:
    unused = unused_names(table, roles)
    if unused and roles.keys() & {"title", "file", "text"}:
        notes.append(
            f"Kept {counted(len(unused), 'column')} that voters do not see: "
            f"{all_quoted(unused, 50)}."
        )
    # An id keeps its column too, if that has a name of its own, such as "Issue key".
    used = {at for role, at in roles.items() if role != "id" or table.names[at].lower() == "id"}
    spare = [at for at in range(len(table.names)) if at not in used]
    others = dict(
        zip(spare, made_distinct((table.names[at] for at in spare), ITEM_COLUMNS), strict=True)
    )
    rows: list[Row] = []
    untitled = []
    for number, cells in _filled_rows(table):
        try:
            row = _row({role: table.unescape(cells.get(at, "")) for role, at in roles.items()})
        except InvalidInput as error:
            table.bad_rows.add(number, str(error))
            continue
        if not (row.is_item or (row.group and row.prompt and not row.system)):
            untitled.append(number)
            continue
        if not rows:
            # The first item keeps its empty cells too, and with them the order of the columns.
            cells = {at: cells.get(at, "") for at in spare if at in cells or table.headings[at]}
        row.columns = tuple(
            (others[at], tidy(table.unescape(cell))) for at, cell in cells.items() if at in others
        )
        if row.text and row.id and not (row.title or row.file or row.system):
            # Then it is found again by its id, as any other item is.
            row.title = title_of_text(row.text)
        if row.file and row.text is not None:
            # A file is what voters see, so its text is only kept.
            row.columns, row.text = (*row.columns, ("text", row.text)), None
        rows.append(row)
    table.bad_rows.refuse_if_any()
    if untitled:
        notes.append(
            f"Left out {counted(len(untitled), table.row_word)} with no title, "
            f"starting at {table.row_word} {untitled[0]:,}."
        )
    return rows


def title_of_text(text: str) -> str:
    return short(one_line(text[:200]), 80)


def _filled_rows(table: Table) -> Iterator[tuple[int, dict[int, str]]]:
    """Each row's number, and its filled cells by position."""
    count, positions = 0, range(len(table.names))
    runs = table.runs(positions)
    for number, cells in chain.from_iterable(enumerate(rows, first) for first, rows in runs):
        if number > limits.LIST_ROWS:
            raise InvalidInput(
                f"The list has more than {limits.LIST_ROWS:,} rows. Delete empty ones."
            )
        if filled := {at: cells[at] for at in compress(positions, cells) if cells[at].strip()}:
            count += 1
            if count > limits.ITEMS:
                raise InvalidInput(f"The list has more than {limits.ITEMS:,} items. Split it up.")
            yield number, filled


def _row(given: dict[str, str]) -> Row:
    def line(role: str, limit: int) -> str:
        return check_length(one_line(given[role]), limit, role) if role in given else ""

    description = tidy(given.get("description", ""))
    text, system = long_text(given.get("text", ""), "text"), line("system", limits.TITLE_LENGTH)
    return Row(
        text=text if text or (system and "text" in given and not given.get("file")) else None,
        group=plain_id(group_title(given.get("group", ""))),
        prompt=long_text(given.get("prompt", ""), "prompt"),
        system=system,
        title=line("title", limits.TITLE_LENGTH),
        description=check_length(description, limits.DESCRIPTION_LENGTH, "description"),
        link=check_length(_link(line("link", limits.LINK_LENGTH)), limits.LINK_LENGTH, "link"),
        author=line("author", limits.NAME_LENGTH),
        file=line("file", limits.LINK_LENGTH),
        id=plain_id(line("source_id", limits.NAME_LENGTH) or line("id", limits.NAME_LENGTH)),
        retired=line("retired", limits.NAME_LENGTH).lower() in ("true", "yes", "1"),
    )


def _link(text: str) -> str:
    if text.lower() in ("", "-", "–", "n/a", "na", "none", "null"):
        return ""
    link = f"https://{text}" if text.lower().startswith("www.") else text
    try:
        parts = urlsplit(link)
        usable = parts.scheme in ("http", "https") and parts.hostname and " " not in parts.netloc
    except ValueError:
        usable = False
    if not usable:
        raise InvalidInput(
            f"The link {quoted(text)} is not a web address. "
            "Start it with https:// or http://, or leave it empty."
        )
    return link.replace(" ", "%20")


def _remove_bullets(rows: list[Row], notes: list[str]) -> None:
    """Only where every line has one, and any numbers count up: "1. FC Köln" is a title."""
    titles = []
    for position, row in enumerate(rows, 1):
        bullet = BULLET.match(row.title)
        if len(rows) < 2 or not bullet or int(bullet[1] or position) != position:
            return
        titles.append(row.title[bullet.end() :])
    for row, title in zip(rows, titles, strict=True):
        row.title = title
    notes.append("Removed the bullet or number that starts each line.")


def _tell_namesakes_apart(rows: list[Row], notes: list[str]) -> None:
    """Only by a year or the like. Any other column might name an author, and ballots are blind."""
    alike = defaultdict(list)
    for row in rows:
        if (row.columns or row.author or row.id) and not (row.file or row.is_known_by_content):
            alike[plain(row.title), row.description, plain(row.group), row.text].append(row)
    told, untold = [], []
    for twins in alike.values():
        if len({(row.id, row.author, *filter(all, row.columns)) for row in twins}) < 2:
            continue
        editions = [
            next((value for name, value in row.columns if column_key(name) in _EDITION_NAMES), "")
            for row in twins
        ]
        if len(set(editions)) == 1:
            untold.append(twins[0].title)
            continue
        told.append(twins[0].title)
        for row, edition in zip(twins, editions, strict=True):
            row.description = "\n".join(filter(None, [edition, row.description]))
    if told:
        notes.append(f"Put the year or version under {all_quoted(told)}, for voters to tell apart.")
    if untold:
        notes.append(
            f"Several rows are called {all_quoted(untold)}, and will look the same to voters. "
            "Choose another column as the title or description, if one tells them apart."
        )
