"""The groups, prompts and systems that lists name."""

from ratings.editing import grouping
from ratings.editing.grouping import Spellings
from ratings.formats.item_lists import Row
from ratings.formats.sources import Problem
from ratings.formats.text import group_title
from ratings.models import Contest
from ratings.models.database import rows_of


class ListPlaces:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._prompts: dict[str, str] = {}
        self._spellings: tuple[Spellings, Spellings] | None = None
        self.new_prompts: dict[str, str] = {}
        """By their groups' titles."""

    def settle(self, rows: list[Row]) -> dict[str, Row]:
        """Spell the rows' groups and systems as the contest does. Returns those with prompts."""
        placed = [row for row in rows if row.group or row.prompt or row.system]
        if not placed:
            return {}
        grouping.check_allowed(self._contest, with_systems=any(row.system for row in placed))
        if not self._spellings:
            self._prompts = dict(rows_of(self._contest.groups.values_list("title", "prompt")))
            self._spellings = (
                Spellings.of_groups(self._contest),
                Spellings.of_systems(self._contest),
            )
        (groups, systems), prompts = self._spellings, dict[str, Row]()
        for row in placed:
            is_named = bool(row.group)
            row.group = groups.learn(row.group or group_title(row.prompt))
            row.system = systems.learn(row.system)
            # A prompt by itself may only be a group's id.
            if row.prompt and (is_named or not self._prompts.get(row.group)):
                prompts.setdefault(row.group, row)
        return prompts

    def set_prompts(self, rows: dict[str, Row]) -> list[Problem]:
        """Returns the rows that held nothing but a prompt that is here already."""
        known = [row for title, row in rows.items() if self._prompts.get(title) == row.prompt]
        new = {t: row.prompt for t, row in rows.items() if self._prompts.get(t) != row.prompt}
        self._prompts |= new
        self.new_prompts |= new
        return [Problem(row.group, "Already its prompt.") for row in known if not row.is_item]
