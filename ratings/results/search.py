"""Finds items by title, whatever the letter case or accents.

SQLite's LIKE folds only ASCII, and reads every row. Here each process keeps a contest's titles
as one string, in which `str.find` is quick enough for the largest contest.
"""

from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ratings.formats.folding import folded
from ratings.models import Contest, Item, Status, System
from ratings.models.database import rows_of

MOST_MATCHES = 1000


class _Titles(NamedTuple):
    text: str
    starts: list[int]
    numbers: list[int]


@lru_cache(maxsize=16)
def _titles(contest_id: int, items_stamp: int, status: str, of_systems: bool) -> _Titles:
    items = (
        (System.objects if of_systems else Item.objects)
        .filter(contest=contest_id, status=status)
        .order_by("number")
    )
    rows = rows_of(items.values_list("number", "title"))
    lines = [f"{folded(title)}\n" for _, title in rows]
    starts = list(accumulate(map(len, lines), initial=0))
    return _Titles("".join(lines), starts, [number for number, _ in rows])


def find(
    contest: Contest, query: str, status: str = Status.ACTIVE, *, of_systems: bool = False
) -> list[int]:
    """The numbers of the first `MOST_MATCHES` items whose titles hold every word of `query`."""
    words = sorted(folded(query).split(), key=len)
    if not words:
        return []
    text, starts, numbers = _titles(contest.pk, contest.counters.items_stamp, status, of_systems)
    # Scanning for the rarest word leaves the fewest titles to check for the others.
    rarest = min(words, key=lambda word: text.count(word, 0, 20_000))
    found: list[int] = []
    position = text.find(rarest)
    while position >= 0 and len(found) < MOST_MATCHES:
        line = bisect_right(starts, position) - 1
        end = starts[line + 1]
        if len(words) == 1 or all(text.find(word, starts[line], end) >= 0 for word in words):
            found.append(numbers[line])
        position = text.find(rarest, end)
    return found
