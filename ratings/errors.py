"""Failures that are nobody's bug."""

from collections.abc import Callable

from ratings.wording import listed

_LONGEST_QUOTE = 60


def N_(message: str) -> str:
    """Marks a text for translation where it is shown, as in gettext's manual."""
    return message


class Refusal(Exception):
    """What was asked cannot be done. The message is for the person who asked, and says why.

    One that a visitor may read is marked with `N_`, and has `%(name)s` for each of its `values`.
    """

    def __init__(self, message: str, **values: object) -> None:
        super().__init__(message)
        self.message, self.values = message, values

    def __str__(self) -> str:
        return self.translated(str)

    def translated(self, gettext: Callable[[str], str]) -> str:
        return gettext(self.message) % self.values if self.values else gettext(self.message)


class InvalidInput(Refusal, ValueError):
    """A file that cannot be used. The message is for the user; the caller names the file."""


def quoted(value: str) -> str:
    """A value from a file, made short and safe enough for a page or a terminal."""
    shown = "".join(c if c.isprintable() else " " for c in value[:_LONGEST_QUOTE]).strip()
    return f"“{shown}…”" if len(value) > _LONGEST_QUOTE else f"“{shown}”"


def all_quoted(values: list[str], most: int = 5) -> str:
    return listed([quoted(value) for value in values[:most]] + values[most:], most)


def check_bytes(size: int, limit: int) -> None:
    if size == 0:
        raise InvalidInput(N_("The file is empty."))
    if size > limit:
        message = N_("The file is larger than %(megabytes)s MB, the limit for its kind.")
        raise InvalidInput(message, megabytes=f"{limit / 1e6:,.0f}")


def check_length(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise InvalidInput(
            f"The {what} {quoted(text)} has {len(text):,} characters. Shorten it to {limit:,}."
        )
    return text
