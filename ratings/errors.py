"""Failures that are nobody's bug."""

from ratings.wording import listed

_LONGEST_QUOTE = 60


class Refusal(Exception):
    """What was asked cannot be done. The message is for the person who asked, and says why."""


class InvalidInput(Refusal, ValueError):
    """A file that cannot be used. The message is for the user; the caller names the file."""


def quoted(value: str) -> str:
    """A value from a file, made short and safe enough for a page or a terminal."""
    shown = "".join(c if c.isprintable() else " " for c in value[:_LONGEST_QUOTE]).strip()
    return f"“{shown}…”" if len(value) > _LONGEST_QUOTE else f"“{shown}”"


def all_quoted(values: list[str]) -> str:
    return listed([quoted(value) for value in values])


def check_bytes(size: int, limit: int, what: str) -> None:
    if size == 0:
        raise InvalidInput("The file is empty.")
    if size > limit:
        raise InvalidInput(f"The file is larger than {limit / 1e6:,.0f} MB, the limit for {what}.")


def check_length(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise InvalidInput(
            f"The {what} {quoted(text)} has {len(text):,} characters. Shorten it to {limit:,}."
        )
    return text
