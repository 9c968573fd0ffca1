"""The columns of a vote log: their well-known names, and which of them make a whole vote."""

import re

from ratings.errors import all_quoted, quoted
from ratings.formats.headers import column_key
from ratings.formats.reading import Reading, Unclear
from ratings.formats.roles import Roles, assign_roles, chosen_roles, show_roles, unused_names
from ratings.formats.tables import Names, Table
from ratings.wording import counted

TIES = ("tie", "draw")

_THINGS = ("model", "system", "item", "option", "candidate", "condition", "project", "player")


def _side(word: str, letter: str, digit: str, ground: str) -> dict[str, str]:
    numbered = " ".join(f"{thing}{letter} {thing}{digit}" for thing in (*_THINGS, "team", "image"))
    return {
        word: f"{word} {word}title {word}name {numbered} {ground}team {ground} {letter} {word}id",
        f"{word}_id": f"{word}id",
        f"{word}_won": f"{word}won {word}wins winnermodel{letter} winner{letter} "
        f"is{letter}selected {letter}won {letter}wins win{digit} {ground}wins",
        f"{word}_score": f"{word}score score{letter} score{digit} {ground}score {ground}goals",
    }


NAMES: Names = {
    role: keys.split()
    for role, keys in {
        **_side("left", "a", "1", "home"),
        **_side("right", "b", "2", "away"),
        "winner": "winner label winnertext winnername won chosen candidatechosen winnerid",
        "loser": "loser losertext losername lost notchosen candidatenotchosen loserid",
        "winner_id": "winnerid",
        "loser_id": "loserid",
        "shown_left": "leftchoiceid",
        "tie": "tie draw tied ties draws istie isdraw winnertie",
        "both_bad": "bothbad",
        "count": "count freq frequency",
        "valid": "valid isvalid anony",
        "void": "void",
        "voter": "voter worker judge voterid workerid judgeid annotator annotatorid performer "
        "observer rater participant participantid user userid sessionid",
        "time": "time createdat timestamp tstamp datetime",
        "date": "date tourneydate",
        "group": "group questionid prompt",
    }.items()
}

_SIDES = ("left", "right", "left_id", "right_id")
_LAYOUTS = {
    ("left", "right", "winner"): _SIDES,
    ("winner", "loser"): ("winner_id", "loser_id", "shown_left"),
    ("left", "right", "left_won"): (*_SIDES, "right_won"),
    ("left", "right", "left_score", "right_score"): _SIDES,
}
"""The roles that make a vote, and those that go with them."""
_IN_ANY_LAYOUT = ("tie", "both_bad", "count", "valid", "void", "voter", "time", "date", "group")

_TOTALS = ("total", "totals", "sum")
_COUNT_NAMES = ("n", "count", "counts", "times", "votecount", "anzahl")
_WEIGHTY_WORDS = re.compile(
    r"\b(tied?|ties|drawn?|draws|votes|wins|freq|frequency|weights?|anony|(in)?valid|validity"
    r"|void(ed)?|skip(ped)?|excluded?|deleted|rejected|spam|bothbad|unentschieden|empate)\b"
    r"(?! size)"
)


def _layout(table: Table, chosen: dict[int, str]) -> Roles | None:
    for needed, optional in _LAYOUTS.items():
        allowed = (*needed, *optional, *_IN_ANY_LAYOUT)
        roles = assign_roles(table, chosen, {role: NAMES[role] for role in allowed})
        if "right_won" in roles and roles.get("both_bad") not in chosen:
            roles.pop("both_bad", None)
        if "right_won" in roles and roles.get("count") not in chosen:
            # Beside each side's wins it is more likely their sum, so it is asked about.
            roles.pop("count", None)
        if {*needed} <= roles.keys() <= {*allowed}:
            return roles
    return None


def is_vote_log(table: Table) -> bool:
    try:
        return _layout(table, {}) is not None
    except Unclear:
        return False


def is_win_matrix(table: Table) -> bool:
    """Whether the first column names what the other columns are named after."""
    named = {column_key(row[0]) for row in table.top} - {"", *_TOTALS}
    return len(named) > 1 and named <= set(map(column_key, table.names[1:]))


def is_total(name: str) -> bool:
    return column_key(name) in _TOTALS


def _may_change_results(table: Table, at: int, *, has_verdicts: bool) -> bool:
    name = table.headings[at][:200]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    holds_ties = not has_verdicts and any(column_key(row[at]) in TIES for row in table.top)
    return holds_ties or column_key(name) in _COUNT_NAMES or bool(_WEIGHTY_WORDS.search(words))


def vote_roles(table: Table, reading: Reading) -> Roles:
    chosen = chosen_roles(table, reading)
    roles = _layout(table, chosen)
    if roles is None:
        show_roles(table, reading, assign_roles(table, chosen, NAMES))
        raise Unclear(
            "Which columns say who won? A vote log needs a winner and a loser; or a left and a "
            "right, with a winner, or whether the left won, or both their scores.",
            (
                ([word for role in needed for word in ("--column", f"{role}=COLUMN")], "")
                for needed in _LAYOUTS
            ),
        )
    show_roles(table, reading, roles)
    for at, name in enumerate(table.names):
        is_spare = at not in chosen and at not in roles.values()
        if is_spare and _may_change_results(table, at, has_verdicts="left" in roles):
            reading.columns[at].role = None
            meanings = {"tie": "marks ties", "count": "says how many votes a row is"}
            meanings |= {"valid": "marks rows that count", "void": "marks rows that do not count"}
            raise Unclear(
                f"The column {quoted(name)} could change the result. What is it?",
                [
                    *((["--column", f"{role}={name}"], f"it {m}") for role, m in meanings.items()),
                    (["--ignore", name], "it does not matter"),
                ],
            )
    if unused := unused_names(table, roles):
        reading.notes.append(f"Ignored {counted(len(unused), 'column')}: {all_quoted(unused, 50)}.")
    return roles
