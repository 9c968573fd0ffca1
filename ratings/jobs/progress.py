"""How long work tells of its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and of how much, if that is known."""


def no_progress(doing: str, done: int, total: int | None) -> None:
    """The `Progress` that tells nobody."""
