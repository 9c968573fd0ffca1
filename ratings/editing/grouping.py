"""Groups and systems: finding them by name, adding them, and giving groups their prompts."""

from collections.abc import Callable, Iterable
from typing import Any

from django.db import connection
from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from ratings.errors import InvalidInput
from ratings.formats.folding import plain
from ratings.formats.text import group_title, plain_id
from ratings.models import Contest, ContestCounters, File, Group, Item, Status, System, Vote
from ratings.models.database import batches, id_list, insert_columns, rows_of
from ratings.storage import files
from ratings.voting.staging import StagedChange

ONLY_FROM_A_LOG = Q(digest=None, corrected=None, description="", link="", author="")
"""Of items. Those from a list, a file or an entry have a digest."""

_BATCH = 500


class Spellings:
    """How a contest spells its groups or systems. A group is also found by its prompt."""

    def __init__(self, titles: Iterable[str], prompts: Iterable[tuple[str, str]] = ()) -> None:
        self._exact = set(titles)
        self._loose = {plain(group_title(prompt)): title for title, prompt in prompts if prompt}
        self._loose |= {plain(plain_id(title)): title for title in sorted(self._exact)}

    @classmethod
    def of_groups(cls, contest: Contest) -> "Spellings":
        groups = rows_of(contest.groups.values_list("title", "prompt"))
        return cls((title for title, _ in groups), groups)

    @classmethod
    def of_systems(cls, contest: Contest) -> "Spellings":
        return cls(contest.systems.exclude(status=Status.DELETED).values_list("title", flat=True))

    def known(self, name: str) -> str:
        return name if name in self._exact else self._loose.get(plain(plain_id(name)), name)

    def learn(self, name: str) -> str:
        """As `known`, and a new name is the spelling from now on."""
        self._loose.setdefault(plain(plain_id(name)), name)
        return self.known(name)


def check_allowed(contest: Contest, *, with_systems: bool) -> None:
    """Before items get groups or systems."""
    if contest.is_sorted:
        raise InvalidInput("Voters cannot sort groups or systems. Choose another aim first.")
    if with_systems and not contest.counters.last_system and contest.votes.exists():
        own = contest.items.exclude(status__in=[Status.DELETED, Status.STAGED])
        if own.exclude(ONLY_FROM_A_LOG).exists():
            raise InvalidInput(
                "The contest has votes on items without systems. Add these to a new contest."
            )


def group_numbers(counters: ContestCounters, titles: Iterable[str]) -> dict[str, int]:
    """Those that the contest lacks are added."""
    groups = Group.objects.filter(contest=counters.pk)
    return _numbers(groups, counters, titles, groups.aggregate(last=Max("number"))["last"] or 0)


def system_numbers(counters: ContestCounters, titles: Iterable[str]) -> dict[str, int]:
    """Those that the contest lacks are added, as staged."""
    if not counters.last_system:
        _begin_systems(counters)
    systems = System.objects.filter(contest=counters.pk)
    numbers = _numbers(
        systems.exclude(status=Status.DELETED),
        counters,
        titles,
        counters.last_system,
        status=Status.STAGED.value,
    )
    counters.last_system = max(counters.last_system, *numbers.values())
    return numbers


def in_steps(
    change: StagedChange,
    numbers_of: Callable[[ContestCounters, list[str]], dict[str, int]],
    titles: list[str],
) -> dict[str, int]:
    """Either of the two above, for many titles, of which some may be empty."""
    numbers: dict[str, int] = {}
    for batch in batches(filter(None, dict.fromkeys(titles)), 4 * _BATCH):
        with change.adding() as counters:
            numbers |= numbers_of(counters, batch)
    return numbers


def _numbers(
    rows: QuerySet[Any],
    counters: ContestCounters,
    titles: Iterable[str],
    last: int,
    **constants: str,
) -> dict[str, int]:
    wanted, numbers = list(dict.fromkeys(titles)), dict[str, int]()
    for batch in batches(wanted, _BATCH):
        numbers |= rows_of(rows.filter(title__in=batch).values_list("title", "number"))
    if new := [title for title in wanted if title not in numbers]:
        taken = range(last + 1, last + 1 + len(new))
        insert_columns(
            rows.model, {"title": new, "number": taken}, contest=counters.pk, **constants
        )
        numbers |= zip(new, taken, strict=True)
    return numbers


def _begin_systems(counters: ContestCounters) -> None:
    """Where votes came first, from a log, the titles that it named become the systems."""
    contest = Contest.objects.select_related("counters").get(pk=counters.pk)
    check_allowed(contest, with_systems=True)
    items = contest.items.exclude(status=Status.STAGED)
    if Vote.objects.filter(contest=contest).exists():
        System.objects.bulk_create(
            System(contest=contest, **row) for row in items.values("number", "title", "status")
        )
        counters.last_system, counters.active_items = counters.last_item, 0
        items.update(status=Status.DELETED, source_id=None)
    else:
        items.update(competitor=0)
    counters.note_changed_items()


def follow_items(counters: ContestCounters, numbers: Iterable[int]) -> None:
    """These systems are on the leaderboard just while an item of theirs is in the contest."""
    own = Item.objects.filter(contest=counters.pk, competitor=OuterRef("number"))
    systems = System.objects.filter(contest=counters.pk, number__in=id_list(numbers))
    has_items = Exists(own.filter(status=Status.ACTIVE))
    systems.filter(has_items).update(status=Status.ACTIVE)
    systems.filter(~has_items).update(status=Status.RETIRED)


def forget_if_empty(counters: ContestCounters) -> None:
    """A contest that has neither items nor votes is plain again."""
    items = Item.objects.filter(contest=counters.pk).exclude(status=Status.DELETED)
    systems = System.objects.filter(contest=counters.pk)
    is_importing = systems.filter(status=Status.STAGED).exists()
    if not (items.exists() or is_importing or Vote.objects.filter(contest=counters.pk).exists()):
        systems.delete()
        counters.has_groups, counters.last_system = False, 0


def set_prompt_texts(counters: ContestCounters, prompts: list[tuple[int, str, str]]) -> None:
    """Each is its group's number, its text, and that as HTML."""
    change = "SET prompt = %s, html = %s WHERE contest_id = %s AND number = %s"
    with connection.cursor() as cursor:
        rows = [(text, html, counters.pk, number) for number, text, html in prompts]
        cursor.executemany(f"UPDATE {Group._meta.db_table} {change}", rows)
    counters.note_changed_items()


def set_prompt_file(counters: ContestCounters, number: int, file: File) -> None:
    """The file must be reserved. An earlier one is given up."""
    group = Group.objects.filter(contest=counters.pk, number=number)
    files.give_up(File.objects.filter(name=group.get().file_id or ""))
    if not files.keep(file):
        raise InvalidInput("The file waited too long, and was dropped. Add it again.")
    group.update(file=file)
    counters.note_changed_items()
