"""The kinds of vote log, told apart by their columns. Columns are named by their `column_key`."""

from collections.abc import Iterable
from dataclasses import dataclass

from ratings.formats.tables import column_key

VOTER_COLUMNS = ("voter", "worker", "judge", "sessionid")
TIME_COLUMNS = ("time", "createdat", "timestamp", "tstamp", "date")


@dataclass(frozen=True)
class Layout:
    first: str
    """The title of the left item or, where there is no `verdict`, of the winner."""
    second: str
    verdict: str = ""
    sides: tuple[str, str] = ("left", "right")
    """What the verdict calls the two sides."""
    verdict_is_title: bool = False
    first_id: str = ""
    second_id: str = ""
    left_id: str = ""
    """Which of a winner and a loser was shown on the left."""
    valid: str = ""
    void: str = ""

    @property
    def required(self) -> set[str]:
        return {self.first, self.second, self.verdict} - {""}

    @property
    def columns(self) -> set[str]:
        optional = {self.first_id, self.second_id, self.left_id, self.valid, self.void}
        return {*self.required, *optional, *VOTER_COLUMNS, *TIME_COLUMNS} - {""}


LAYOUTS = (
    Layout("left", "right", "winner", first_id="leftid", second_id="rightid", void="void"),
    Layout("modela", "modelb", "winner", sides=("model_a", "model_b")),
    Layout("left", "right", "label", verdict_is_title=True),
    Layout(
        "winnertext",
        "losertext",
        first_id="winnerid",
        second_id="loserid",
        left_id="leftchoiceid",
        valid="valid",
    ),
    Layout("winner", "loser"),
    Layout("candidatechosen", "candidatenotchosen"),
)
KNOWN_COLUMNS = frozenset[str]().union(*(layout.columns for layout in LAYOUTS))
EXPECTED = (
    "A vote log needs the columns left, right, winner; or winner, loser; or model_a, model_b, "
    "winner; or left, right, label; or candidate_chosen, candidate_not_chosen; or those of an "
    "All Our Ideas export."
)


def layout_of(names: Iterable[str]) -> Layout | None:
    keys = set(map(column_key, names))
    return next((layout for layout in LAYOUTS if layout.required <= keys), None)
