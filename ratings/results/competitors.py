"""What the numbers in votes and ratings stand for: a contest's systems, or else its items."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Left

from ratings.models import Contest, ShownFile, Status
from ratings.models.database import rows_of

_FILE_FIELDS = [f"file__{name}" for name in ShownFile._fields]


class Competitor(NamedTuple):
    number: int
    status: str
    title: str
    author: str = ""
    file: ShownFile | None = None
    excerpt: str | None = None
    """The start of a long text, which stands for it while titles are hidden."""

    @property
    def is_listed(self) -> bool:
        return self.status == Status.ACTIVE


def rows(contest: Contest) -> QuerySet[Any]:
    """Either kind has a number, a status and a title."""
    return contest.systems.all() if contest.counters.last_system else contest.items.all()


def listed(contest: Contest) -> QuerySet[Any]:
    return rows(contest).filter(status=Status.ACTIVE)


def count_listed(contest: Contest) -> int:
    counters = contest.counters
    return listed(contest).count() if counters.last_system else counters.active_items


def titles(contest: Contest) -> dict[int, str]:
    return dict(rows_of(rows(contest).values_list("number", "title")))


def describe(contest: Contest, numbers: Collection[int]) -> dict[int, Competitor]:
    """As they are now, whatever result their numbers came from."""
    if not numbers:
        return {}
    chosen = rows(contest).filter(number__in=numbers)
    if contest.counters.last_system:
        return {
            row["number"]: Competitor(**row) for row in chosen.values("number", "status", "title")
        }
    return {
        number: Competitor(number, status, title, author, ShownFile.of(file), excerpt)
        for number, status, title, author, excerpt, *file in rows_of(
            chosen.values_list(
                "number", "status", "title", "author", Left("text", 80), *_FILE_FIELDS
            )
        )
    }
