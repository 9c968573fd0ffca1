"""Which column of a table holds what: as the owner chose, or else by its well-known name."""

from collections.abc import Mapping

from ratings.errors import InvalidInput, all_quoted, quoted
from ratings.formats.headers import column_key
from ratings.formats.reading import Column, Reading, Unclear
from ratings.formats.tables import Names, Table
from ratings.formats.text import one_line
from ratings.wording import short

Roles = dict[str, int]
"""The position of each role's column."""

_SAMPLES = 3


def chosen_roles(table: Table, reading: Reading) -> dict[int, str]:
    """By position. A column that was told to have no role has an empty one."""
    show_roles(table, reading, {})
    keys = [column_key(name) for name in table.names]
    chosen: dict[int, str] = {}
    for name, role in reading.choices.roles.items():
        spellings = [key for key in (column_key(name), column_key(f"column {name}")) if key in keys]
        if name not in table.names and not (spellings and column_key(name)):
            names = all_quoted(table.names, 50)
            raise InvalidInput(f"There is no column {quoted(name)}. The columns are {names}.")
        at = table.names.index(name) if name in table.names else keys.index(spellings[0])
        if role and role in chosen.values():
            raise InvalidInput(f"Two columns were chosen as the {role}. Choose one.")
        chosen[at] = role
    return chosen


def assign_roles(table: Table, chosen: Mapping[int, str], names: Names) -> Roles:
    roles = {role: at for at, role in chosen.items() if role}
    free: dict[str, list[int]] = {}
    for at, heading in enumerate(table.headings):
        if at not in chosen:
            free.setdefault(column_key(heading), []).append(at)
    for role, keys in names.items():
        if role not in roles and (key := next((key for key in keys if key in free), None)):
            roles[role], *twins = places = free.pop(key)
            if twins:
                raise Unclear(
                    f"Two columns are called {quoted(table.names[places[0]])}. "
                    f"Which is the {role}?",
                    ((["--column", f"{role}={table.names[at]}"], "") for at in places),
                )
    return roles


def show_roles(table: Table, reading: Reading, roles: Roles) -> None:
    by_position = {at: role for role, at in roles.items()}
    reading.columns = [
        Column(
            name,
            [short(one_line(row[at][:200]), 50) for row in table.top[:_SAMPLES]],
            by_position.get(at, ""),
        )
        for at, name in enumerate(table.names)
    ]


def unused_names(table: Table, roles: Roles) -> list[str]:
    """Of the columns that have no role, but have a name or hold something."""
    return [
        name
        for at, name in enumerate(table.names)
        if at not in roles.values() and (table.headings[at] or any(row[at] for row in table.top))
    ]
