"""Personal links as a file."""

from collections.abc import Iterable, Iterator

from ratings.formats import cells
from ratings.formats.writing import written
from ratings.models import Voter


def invitations_file(invitees: Iterable[Voter], address: str) -> Iterator[str]:
    rows = [
        (cells.escape(invitee.name), invitee.link(address), invitee.votes) for invitee in invitees
    ]
    return written(("name", "link", "votes"), [rows], "csv")
