"""Personal links as a file."""

from collections.abc import Iterable, Iterator

from ratings.formats import cells
from ratings.formats.writing import written
from ratings.models import Voter


def invitations_file(guests: Iterable[Voter], address: str) -> Iterator[str]:
    rows = [(cells.escape(guest.name), guest.link(address), guest.votes) for guest in guests]
    return written(("name", "link", "votes"), [rows], "csv")
