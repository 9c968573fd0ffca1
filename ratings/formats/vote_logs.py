"""Reads a log of votes from a table into compact columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ratings import limits
from ratings.errors import InvalidInput, quoted
from ratings.formats import vote_results
from ratings.formats.reading import Reading
from ratings.formats.tables import open_table
from ratings.formats.vote_cells import EMPTY, Cells, Codes, read_columns, read_matrix
from ratings.formats.vote_columns import NAMES, is_vote_log, is_win_matrix, vote_roles
from ratings.formats.vote_names import named_items, renumbered
from ratings.formats.vote_results import NO, SKIP, YES
from ratings.maths.elo import Outcome
from ratings.maths.log import Flags, Floats, Ints
from ratings.wording import counted

_LONGEST = {
    **dict.fromkeys(("left", "right", "loser", "winner"), limits.TITLE_LENGTH),
    **dict.fromkeys(("left_id", "right_id", "winner_id", "loser_id", "voter"), limits.NAME_LENGTH),
}


@dataclass(frozen=True)
class VoteLog:
    """The votes that count, in the file's order. What they name is numbered as it appears."""

    titles: list[str]
    ids: list[str]
    """The log's own id of each item, or ""."""
    voters: list[str]
    groups: list[str]
    """Rows that name no voter, or no group, share the one called ""."""
    left: Codes
    right: Codes
    outcome: NDArray[np.int8]
    voter: Codes
    group: Codes
    time: Floats
    """Unix seconds, or NaN."""
    sides_known: bool = True
    """False for a log of winners and losers, whose winners are all put on the left."""
    both_bad: Flags | None = None
    """The ties in which the voter liked neither, if there are any."""

    def __len__(self) -> int:
        return len(self.left)


def read_votes(
    file: BinaryIO, reading: Reading, progress: Callable[[int], None] = lambda rows: None
) -> VoteLog:
    """`progress` is told, now and then, how many rows have been read so far."""
    with open_table(file, reading, NAMES) as table:
        if not reading.choices.roles and not is_vote_log(table) and is_win_matrix(table):
            ways = {"rows": "Each row beat the columns", "columns": "Each column beat the rows"}
            way = reading.ask("winners", "Which way does this table of wins run?", ways, "rows")
            reading.notes.append(f"Read it as a table of wins, with the {way} as the winners.")
            sides = ("winner", "loser") if way == "rows" else ("loser", "winner")
            cells, names = read_matrix(table, sides, progress), {"count": ""}
        else:
            roles = vote_roles(table, reading)
            cells = read_columns(table, roles, progress)
            names = {role: table.names[at] for role, at in roles.items()}
    return _log_of(cells, names, reading, table.row_word)


def _log_of(cells: Cells, names: dict[str, str], reading: Reading, row_word: str) -> VoteLog:
    """`names` are those of the columns, by role."""
    sides = ("left", "right") if "left" in names else ("winner", "loser")
    first, second = ((cells.codes[s] != EMPTY) | (cells.column(f"{s}_id") != EMPTY) for s in sides)
    rows: Flags = first | second | (cells.column("winner") != EMPTY)

    # Files that were joined end to end may spell their column names in other capitals.
    rows &= ~np.logical_and(*(_holds_own_name(cells, side, names.get(side, "")) for side in sides))

    def leave_out(unwanted: Flags, why: str) -> None:
        if number := int(np.count_nonzero(rows & unwanted)):
            reading.notes.append(f"Left out {counted(number, row_word)} {why}.")
            rows[unwanted] = False

    if "valid" in names:
        is_valid = cells.read("valid", lambda text: text.lower() in YES, bool)
        leave_out(~is_valid, f"whose {quoted(names['valid'])} is not true")
    if "void" in names:
        leave_out(
            cells.read("void", lambda text: text.lower() not in (*NO, "na", "n/a"), bool),
            "marked void",
        )
    missing = "A vote needs two items, and one is missing. Fill it in or delete the row."
    cells.refuse(rows & ~(first & second), lambda _: missing)
    rows &= first & second
    _refuse_long_names(cells, rows)

    votes = _votes_by_outcome(cells, rows, names, reading, leave_out)
    items = named_items(cells, sides, rows, reading.notes)
    cells.bad_rows.refuse_if_any()
    pairs = np.zeros((cells.size, 2), np.int32)
    pairs[rows] = items.pairs
    leave_out(pairs[:, 0] == pairs[:, 1], "comparing an item with itself")
    if "shown_left" in names:
        shown_left = cells.codes["shown_left"]
        is_turned = (shown_left == cells.column("loser_id")) & (shown_left != EMPTY)
        pairs[is_turned], votes[is_turned] = pairs[is_turned, ::-1], votes[is_turned, ::-1]

    row, outcome = _one_by_one(votes, rows, reading)
    pairs, used = renumbered(pairs[row])
    voter, voters = _names(cells, "voter", row)
    group, groups = _names(cells, "group", row)
    both_bad = vote_results.both_bad(cells)[row] & (outcome == Outcome.TIE)
    return VoteLog(
        titles=[items.titles[code] for code in used],
        ids=[items.ids[code] for code in used],
        voters=voters,
        groups=groups,
        left=pairs[:, 0],
        right=pairs[:, 1],
        outcome=outcome.astype(np.int8),
        voter=voter,
        group=group,
        time=cells.times.seconds(cells.size, reading)[row],
        sides_known="left" in names or "shown_left" in names,
        both_bad=both_bad if both_bad.any() else None,
    )


def _holds_own_name(cells: Cells, role: str, name: str) -> Flags:
    """Not for a column such as "a", where that may well be an item."""
    return cells.read(role, lambda text: len(name) > 1 and text.lower() == name.lower(), bool)


def _refuse_long_names(cells: Cells, rows: Flags) -> None:
    def check(role: str, limit: int) -> None:
        cells.refuse(
            rows & cells.read(role, lambda text: len(text) > limit, bool),
            lambda index: (
                f"The {role} {quoted(cells.text(role, index))} is longer than {limit} characters."
            ),
        )

    for role, limit in _LONGEST.items():
        if max(map(len, cells.texts.get(role, [""]))) > limit:
            check(role, limit)


def _votes_by_outcome(
    cells: Cells,
    rows: Flags,
    names: dict[str, str],
    reading: Reading,
    leave_out: Callable[[Flags, str], None],
) -> NDArray[np.integer]:
    """How many votes each row is, of each `Outcome`."""
    votes: NDArray[np.integer]
    if "right_won" in names:
        votes = vote_results.tallies(cells, rows)
        leave_out(votes.sum(axis=1) == 0, "with neither a win nor a tie")
    else:
        verdicts = vote_results.verdicts(cells, rows, names, reading)
        leave_out(verdicts == SKIP, "that the voter skipped")
        votes = (verdicts[:, None] == np.arange(len(Outcome))).view(np.int8)
    if "count" in names:
        cells.refuse(rows & (cells.codes["count"] == EMPTY), lambda _: "The count is missing.")
        votes = votes * vote_results.counts_in(cells, "count", rows)[:, None]
    return votes


def _one_by_one(votes: NDArray[np.integer], rows: Flags, reading: Reading) -> tuple[Ints, Ints]:
    """The row and the outcome of each vote."""
    votes[~rows] = 0
    if votes.sum(dtype=float) > limits.VOTES:
        raise InvalidInput(f"The log has more than {limits.VOTES:,} votes. Split it up.")
    row, outcome = np.nonzero(votes)
    if not len(row):
        raise InvalidInput(" ".join(["The log holds no votes.", *reading.notes]))
    if (times := votes[row, outcome]).max() == 1:
        return row, outcome
    reading.notes.append(
        "Some rows stand for several votes, in no true order. Elo depends on the order, "
        "so go by Bradley–Terry."
    )
    return np.repeat(row, times), np.repeat(outcome, times)


def _names(cells: Cells, role: str, row: Ints) -> tuple[Codes, list[str]]:
    codes, used = renumbered(cells.column(role)[row])
    texts = cells.texts.get(role, [""])
    return codes, [texts[code] for code in used]
