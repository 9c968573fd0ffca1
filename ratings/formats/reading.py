"""How one file is read: what its owner has chosen, and what was asked, assumed or refused."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from msgspec import Struct, field

from ratings.errors import InvalidInput
from ratings.wording import counted, listed

FILE_QUESTIONS = ("sheet", "encoding", "read-as", "header")
"""Those whose answers decide what the columns are."""

_MOST_EXPLAINED = 50
_MOST_RANGES = 200


class Choices(Struct):
    answers: dict[str, str] = {}
    """By the name of their `Question`."""
    roles: dict[str, str] = {}
    """By column. An empty role means that the column has none."""


class Question(Struct):
    name: str
    """Also that of the commands' option."""
    text: str
    answers: list[tuple[str, str]]
    """Values and their labels."""
    answer: str
    """Chosen or assumed. Empty where only the owner can know."""


class Column(Struct):
    name: str
    samples: list[str]
    role: str | None
    """None where only the owner can know."""


class Unclear(InvalidInput):
    """The file can be read in more than one way."""

    def __init__(self, message: str, ways: Iterable[tuple[Sequence[str], str]]) -> None:
        super().__init__(message)
        self.ways = list(ways)
        """Options for a command, each with what it means."""


class Reading(Struct):
    """It is filled in as the work goes on, so a refusal still shows how far that got."""

    name: str
    choices: Choices = field(default_factory=Choices)
    questions: list[Question] = []
    columns: list[Column] = []
    notes: list[str] = []

    def ask(self, name: str, text: str, answers: Mapping[str, str], default: str = "") -> str:
        """The owner's answer, or else the default. With neither, the work stops here."""
        answer = self.choices.answers.get(name, default)
        self.questions.append(Question(name, text, list(answers.items()), answer))
        if not answer:
            raise Unclear(text, (([f"--{name}", value], label) for value, label in answers.items()))
        return answer


class BadRows:
    """Collects what is wrong with a table, so that one refusal lists it all."""

    def __init__(self, row_word: str) -> None:
        self._row_word = row_word
        self._reasons: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self._reasons)

    def add(self, number: int, reason: str) -> None:
        self._reasons.setdefault(number, reason)

    def refuse_if_any(self) -> None:
        numbers, word = sorted(self._reasons), self._row_word
        lines = [f"{word.title()} {n:,}: {self._reasons[n]}" for n in numbers[:_MOST_EXPLAINED]]
        if rest := numbers[_MOST_EXPLAINED:]:
            lines.append(f"And {word}s {listed(list(_ranges(rest)), _MOST_RANGES)}.")
        if len(lines) > 1:
            lines.insert(0, f"{counted(len(numbers), word)} cannot be used.")
        if lines:
            raise InvalidInput("\n".join(lines))


def _ranges(numbers: list[int]) -> Iterable[str]:
    for _, run in groupby(enumerate(numbers), key=lambda placed: placed[1] - placed[0]):
        first, *later = (number for _, number in run)
        yield f"{first}–{later[-1]}" if later else str(first)
