"""The groups, prompts and systems that lists name."""

from collections import Counter

from ratings.editing import grouping
from ratings.editing.grouping import Spellings
from ratings.errors import quoted
from ratings.formats.folding import plain
from ratings.formats.item_lists import Row
from ratings.formats.reading import Reading
from ratings.formats.sources import Problem
from ratings.formats.text import group_title
from ratings.models import Contest
from ratings.models.database import rows_of
from ratings.wording import counted


class ListPlaces:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._prompts: dict[str, str] = {}
        self._spellings: tuple[Spellings, Spellings] | None = None
        self.new_prompts: dict[str, str] = {}
        """By their groups' titles."""

    def settle(self, rows: list[Row], reading: Reading) -> dict[str, Row]:
        """Spell the rows' groups and systems as the contest does. Returns those with prompts."""
        placed = [row for row in rows if row.group or row.prompt or row.system]
        if not placed or self._are_only_columns(placed, reading):
            return {}
        contest = self._contest
        grouping.check_allowed(contest, with_systems=any(row.system for row in placed))
        if not self._spellings:
            self._prompts = dict(rows_of(contest.groups.values_list("title", "prompt")))
            self._spellings = Spellings.of_groups(contest), Spellings.of_systems(contest)
        (groups, systems), prompts = self._spellings, dict[str, Row]()
        differing, respelt = list[tuple[Row, str]](), set[str]()
        for row in placed:
            is_named = bool(row.group)
            row.group = groups.learn(row.group or group_title(row.prompt))
            row.system = systems.learn(row.system)
            held = prompts[row.group].prompt if row.group in prompts else self._own(row.group)
            # A prompt by itself may only be a group's id.
            if not row.prompt or (held and not is_named and row.prompt == row.group):
                continue
            if held and plain(held) != plain(row.prompt) and is_named:
                differing.append((row, held))
            elif held and held != row.prompt and not is_named:
                respelt.add(row.group)
            elif is_named or not held:
                prompts.setdefault(row.group, row)
        if respelt:
            reading.notes.append(
                f"Took prompts that differ only in capitals or spacing as one, in "
                f"{counted(len(respelt), 'case')}. A “group” column would keep them apart."
            )
        is_new = bool(differing) and _are_other_prompts(differing, reading)
        for row, _ in differing:
            row.group = groups.learn(group_title(row.prompt)) if is_new else row.group
            prompts[row.group] = row
        return prompts

    def set_prompts(self, rows: dict[str, Row]) -> list[Problem]:
        """Returns the rows that held nothing but a prompt that is here already."""
        known = [row for title, row in rows.items() if self._prompts.get(title) == row.prompt]
        new = {t: row.prompt for t, row in rows.items() if self._prompts.get(t) != row.prompt}
        self._prompts |= new
        self.new_prompts |= new
        return [Problem(row.group, "Already its prompt.") for row in known if not row.is_item]

    def _own(self, group: str) -> str:
        """A group's prompt, unless that is only a stand-in for one."""
        prompt = self._prompts.get(group, "")
        return "" if prompt == group and " " not in group else prompt

    def _are_only_columns(self, rows: list[Row], reading: Reading) -> bool:
        """Whether "group" is a song's band, say, or "prompt" what each picture was made from."""
        is_chosen = {"group", "prompt"} & set(reading.choices.roles.values())
        is_in_use = self._contest.counters.has_groups or self._spellings
        if is_chosen or is_in_use or any(row.system or not row.is_item for row in rows):
            return False
        sizes = Counter(plain(row.group or row.prompt) for row in rows)
        if 2 * sum(size == 1 for size in sizes.values()) <= len(rows):
            return False
        text = "Most items would be alone in their group or prompt, and never be shown."
        answers = {"no": "It is only a column to keep", "yes": "They are groups all the same"}
        if reading.ask("groups", text, answers, "no") == "yes":
            return False
        for row in rows:
            kept = ("group", row.group), ("prompt", row.prompt)
            row.columns += tuple((name, value) for name, value in kept if value)
            row.group = row.prompt = ""
        return True


def _are_other_prompts(differing: list[tuple[Row, str]], reading: Reading) -> bool:
    """Of rows whose prompt is not their group's, each with the one that the group has."""
    row, held = differing[0]
    text = (
        f"The group {quoted(row.group)} has the prompt {quoted(held)}, "
        f"and also {quoted(row.prompt)}."
    )
    answers = {"replace": "It is reworded: keep the later", "new": "It is another prompt"}
    has_answers = any(row.is_item for row, _ in differing)
    return reading.ask("prompts", text, answers, "" if has_answers else "replace") == "new"
