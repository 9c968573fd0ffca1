"""What an import of items did or, in a dry run, would do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ratings.errors import InvalidInput, quoted
from ratings.formats.reading import Reading
from ratings.formats.sources import Problem
from ratings.imports.item_matching import Change
from ratings.imports.matching import KnownItem
from ratings.wording import counted


@dataclass
class ItemImport:
    dry_run: bool = False
    added: list[KnownItem] = field(default_factory=list)
    updated: int = 0
    repaired: int = 0
    """Pictures that the contest had, but whose files were missing."""
    prompts: list[str] = field(default_factory=list)
    """The groups that were given one."""
    changes: list[Change] = field(default_factory=list)
    duplicates: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    """Of the lists that were used."""
    refused: list[tuple[Reading, InvalidInput]] = field(default_factory=list)

    @property
    def used_anything(self) -> bool:
        changed = self.added or self.updated or self.repaired or self.prompts or self.changes
        return bool(changed or self.duplicates)

    @contextmanager
    def reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.problems.append(Problem(name, str(error)))

    def summary(self) -> str:
        def say(did: str, would: str, what: str) -> str:
            return f"Would {would} {what}." if self.dry_run else f"{did} {what}."

        parts = []
        if self.added or not (self.updated or self.repaired or self.prompts):
            parts.append(say("Added", "add", counted(len(self.added), "item") + self._placing()))
        if self.prompts:
            parts.append(say("Set", "set", counted(len(self.prompts), "prompt")))
        if self.updated:
            parts.append(say("Updated", "update", counted(self.updated, "item")))
        if self.repaired:
            pictures = counted(self.repaired, "picture")
            parts.append(say("Put back", "put back", f"the missing files of {pictures}"))
        if kept := sum(not change.is_made for change in self.changes):
            parts.append(say("Kept", "keep", f"{counted(kept, 'correction')} made by hand"))
        if self.duplicates:
            parts.append(say("Skipped", "skip", counted(len(self.duplicates), "duplicate")))
        if unusable := len(self.problems) + len(self.refused):
            parts.append(f"{'Cannot' if self.dry_run else 'Could not'} use {unusable:,}.")
        return " ".join(parts)

    def _placing(self) -> str:
        groups = len({item.group for item in self.added} - {""})
        if systems := len({item.system for item in self.added} - {""}):
            by_prompt = f" for {counted(groups, 'prompt')}" if groups else ""
            return f" of {counted(systems, 'system')}{by_prompt}"
        return f" in {counted(groups, 'group')}" if groups else ""

    def notes(self) -> list[str]:
        return [
            f"{each.name}: {note}" if each.name else note
            for each in self.readings
            for note in each.notes
        ]

    def details(self) -> list[str]:
        refused = [f"{reading.name}: {error}" for reading, error in self.refused]
        return [*refused, *self.notes(), *map(str, self.problems + self.duplicates)]


def described(change: Change) -> str:
    old, new = quoted(change.old) if change.old else "nothing", quoted(change.new)
    what = f"from {old} to {new}" if change.is_made else f"stays {old}, as corrected, and not {new}"
    return f"{quoted(change.item)}: {change.column} {what}."
