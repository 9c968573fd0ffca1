"""The one error that the readers raise, and the wording that their messages share."""

_LONGEST_QUOTE = 60
_MOST_LISTED = 5


class BadFile(ValueError):
    """A file that cannot be used. The message is for the user; the caller names the file."""


def quoted(value: str) -> str:
    """A value from a file, made short and safe enough for a page or a terminal."""
    shown = "".join(c if c.isprintable() else " " for c in value[:_LONGEST_QUOTE]).strip()
    return f"“{shown}…”" if len(value) > _LONGEST_QUOTE else f"“{shown}”"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(values: list[str]) -> str:
    shown = ", ".join(map(quoted, values[:_MOST_LISTED]))
    more = len(values) - _MOST_LISTED
    return f"{shown} and {more:,} more" if more > 0 else shown


def check_bytes(size: int, limit: int, what: str) -> None:
    if size == 0:
        raise BadFile("The file is empty.")
    if size > limit:
        raise BadFile(f"The file is larger than {limit / 1e6:,.0f} MB, the limit for {what}.")


def check_length(text: str, limit: int, what: str) -> str:
    if len(text) > limit:
        raise BadFile(
            f"The {what} {quoted(text)} has {len(text):,} characters. Shorten it to {limit:,}."
        )
    return text
