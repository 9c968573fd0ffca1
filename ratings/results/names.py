"""Titles and pictures for the item numbers in a report, as they are now."""

from collections.abc import Collection
from dataclasses import dataclass

from django.utils.text import Truncator

from ratings.models import Contest, Status

_SHORT_LENGTH = 40


@dataclass(frozen=True)
class Named:
    title: str
    picture: str | None

    @property
    def short(self) -> str:
        return Truncator(self.title).chars(_SHORT_LENGTH)


def names_of(contest: Contest, numbers: Collection[int]) -> dict[int, Named]:
    items = contest.items.filter(number__in=numbers).exclude(status=Status.DELETED)
    found = {row[0]: Named(*row[1:]) for row in items.values_list("number", "title", "picture")}
    return {number: found.get(number, Named("A deleted item", None)) for number in numbers}
