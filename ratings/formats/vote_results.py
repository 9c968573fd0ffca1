"""Who won each row of a vote log, and how many times."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from ratings import limits
from ratings.errors import quoted
from ratings.formats.headers import column_key
from ratings.formats.reading import Reading
from ratings.formats.vote_cells import Cells
from ratings.formats.vote_columns import TIES
from ratings.maths.elo import Outcome
from ratings.maths.log import Flags, Floats, Ints

SKIP, _UNKNOWN = 3, 4
YES = ("true", "1", "1.0", "yes", "y", "t", "x", "wahr", "vrai", "verdadero", "valid", *TIES)
NO = ("false", "0", "0.0", "no", "n", "f", "falsch", "faux", "falso", "win", "won", "")

Verdicts = NDArray[np.int8]
"""An `Outcome` for each row, or `SKIP`."""

_BOTH_BAD = ("bothbad", "tiebothbad", "botharebad")
_NO_WINNER = {**dict.fromkeys((*TIES, *_BOTH_BAD), Outcome.TIE), "skip": SKIP}


def _number(text: str) -> float:
    if text.lower() in YES + NO:
        return text.lower() in YES
    # Not 1.000, which is a thousand in much of the world.
    return float(text) if re.fullmatch(r"[0-9]+(\.[05])?", text) else math.nan


def counts_in(cells: Cells, role: str, rows: Flags) -> Ints:
    """A column of whole numbers, where yes is 1 and no is 0."""
    numbers: Floats = cells.read(role, _number, float)
    is_whole = (numbers >= 0) & (numbers <= limits.VOTES) & (numbers == np.floor(numbers))
    cells.refuse(
        rows & ~is_whole,
        lambda index: (
            f"The {role} is {quoted(cells.text(role, index))}. It must be yes, no, or a whole "
            f"number up to {limits.VOTES:,}."
        ),
    )
    return np.where(is_whole, numbers, 0).astype(np.int64)


def tallies(cells: Cells, rows: Flags) -> Ints:
    """For a log with a column of wins for each side: each row's votes, by `Outcome`."""
    return np.column_stack([counts_in(cells, r, rows) for r in ("right_won", "tie", "left_won")])


def both_bad(cells: Cells) -> Flags:
    """By a column of its own, or by the winner's."""
    is_marked: Flags = cells.read("both_bad", lambda text: text.lower() in YES, bool)
    is_named: Flags = cells.read("winner", lambda text: column_key(text) in _BOTH_BAD, bool)
    return is_marked | is_named


def verdicts(cells: Cells, rows: Flags, names: dict[str, str], reading: Reading) -> Verdicts:
    """For any other log. `names` are those of its columns, by role. Only `rows` matter."""
    is_tie = counts_in(cells, "tie", rows) > 0 if "tie" in names else np.zeros(cells.size, bool)
    is_tie |= counts_in(cells, "both_bad", rows) > 0 if "both_bad" in names else False
    rows = rows & ~is_tie
    if "left" not in names:
        found = np.full(cells.size, Outcome.LEFT, np.int8)
    elif "winner" in names:
        found = _named_winners(cells, rows, names, reading)
    elif "left_won" in names:
        halves = 2 * cells.read("left_won", lambda text: _number(text or "?"), float)
        is_verdict = np.isin(halves, list(Outcome))
        advice = "It must be yes or no, or 0.5 for a tie."
        cells.refuse(
            rows & ~is_verdict,
            lambda index: f"The left_won is {quoted(cells.text('left_won', index))}. {advice}",
        )
        found = np.where(is_verdict, halves, SKIP).astype(np.int8)
    else:
        left, right = (cells.read(role, _score, float) for role in ("left_score", "right_score"))
        cells.refuse(rows & np.isnan(left - right), lambda _: "A score is missing or no number.")
        found = (1 + (left > right) - 1 * (left < right)).astype(np.int8)
        reading.notes.append("Took the higher score as the winner, and equal scores as a tie.")
    found[is_tie] = Outcome.TIE
    return found


def _score(text: str) -> float:
    try:
        # 1,5 is a decimal, but 1,500 could be either.
        score = float(re.sub(r",(?!\d{3}$)", ".", text))
    except ValueError:
        return math.nan
    return score if math.isfinite(score) else math.nan


def _named_winners(cells: Cells, rows: Flags, names: dict[str, str], reading: Reading) -> Verdicts:
    """A winner is a word, such as "left" or "tie", or a title. An item may be called "Tie"."""
    words = dict(_NO_WINNER)
    for side, letter in ((Outcome.LEFT, "a"), (Outcome.RIGHT, "b")):
        name = column_key(names[side.name.lower()])
        words |= {side.name.lower(): side, name: side}
        if name.endswith(letter):
            words |= {letter: side, f"model{letter}": side}
    # Arena writes "tie (bothbad)" and "tie (inconsistent)".
    as_word: Verdicts = cells.read(
        "winner",
        lambda text: words.get("tie" if text.startswith("tie (") else column_key(text), _UNKNOWN),
        np.int8,
    )
    as_title = _sides_named(cells)
    is_word, is_title = rows & (as_word != _UNKNOWN), rows & (as_title != _UNKNOWN)

    def reason(index: int) -> str:
        winner, left, right = (cells.text(role, index) for role in ("winner", "left", "right"))
        return (
            f"The winner is {quoted(winner) if winner else 'missing'}. It must be {names['left']}, "
            f"{names['right']}, tie, or one of the titles {quoted(left)} and {quoted(right)}."
        )

    cells.refuse(rows & ~is_word & ~is_title, reason)
    either = is_word & is_title & (as_word != as_title)
    if either.any():
        elsewhere, here = (
            set(np.unique(as_word[r]).tolist()) for r in (is_word & ~is_title, either)
        )
        sides = {Outcome.LEFT, Outcome.RIGHT}
        if elsewhere & sides:
            elsewhere |= sides
        if (is_title & ~is_word).any() or column_key(names["winner"]) == "label":
            likely = "" if here & elsewhere else "title"
        else:
            likely = "word" if elsewhere & sides or "left_id" in names else ""
        index = int(either.argmax())
        text = (
            f"Row {cells.row_number(index):,}: The winner {quoted(cells.text('winner', index))} "
            "is also the title of one of the two items. Which is meant in such rows?"
        )
        answers = {"title": "The item of that title won", "word": "A side, a tie or a skip"}
        if reading.ask("winner-is", text, answers, likely) == "title":
            is_word &= ~either
    return np.where(is_word, as_word, np.where(is_title, as_title, SKIP)).astype(np.int8)


def _sides_named(cells: Cells) -> Verdicts:
    """The side whose title each row's winner is. Capitals matter only if both titles fit."""
    folds: dict[str, int] = {}
    folded = np.array([folds.setdefault(t.casefold(), len(folds)) for t in cells.texts["winner"]])
    found, winner = np.full(cells.size, _UNKNOWN, np.int8), cells.codes["winner"]
    for same in (folded.astype(np.int32), np.arange(len(folded), dtype=np.int32)):
        for side in (Outcome.RIGHT, Outcome.LEFT):
            found[same[winner] == same[cells.codes[side.name.lower()]]] = side
    return found
