"""How long work tells of its progress."""

from collections.abc import Callable
from enum import Enum


class Activity(Enum):
    WAITING = "Waiting for another import or recompute"
    READING_ROWS = "Reading rows"
    ADDING_ITEMS = "Adding items"
    ADDING_PICTURES = "Adding pictures"
    ADDING_FILES = "Adding files"
    CONVERTING = "Converting"
    STORING_VOTES = "Storing votes"
    READING_VOTES = "Reading votes"
    REPLAYING_VOTES = "Replaying votes"
    WRITING_VOTES = "Writing votes"
    SAVING_VOTES = "Saving votes"
    SAVING_PICTURES = "Saving pictures"
    RESTORING_ROWS = "Restoring rows"
    RESTORING_PICTURES = "Restoring pictures"


Progress = Callable[[Activity, int, int | None], None]
"""Told what is being done, how much of it is done, and of how much, if that is known."""


def no_progress(activity: Activity, done: int, total: int | None) -> None:
    """The `Progress` that tells nobody."""
