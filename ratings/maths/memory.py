"""What one voter has met, small enough to keep in the voter's row and read on every vote.

The stored form, little-endian, is empty for a new voter and otherwise:

    4 bytes       ballots dealt
    4 bytes       ballots judged
    4 x 4 bytes   the items of the last two ballots dealt, newest ballot first; 0 for none
    2 bytes each  for slots 0, 1, 2... as far as the last one used, at most 512: the times dealt
                  (unsigned, stopping at 255), then wins less losses (signed, stopping at +-127)

An item's slot is its number modulo 512, so in a larger contest several items share their counts.
"""

import struct

from ratings.maths.elo import Outcome

SLOTS = 512

_HEADER = struct.Struct("<6I")
_MOST_MEETINGS = 255
_LARGEST_LEAD = 127


class Memory:
    __slots__ = ("_slots", "ballots", "recent", "votes")

    def __init__(self, data: bytes = b"") -> None:
        header = _HEADER.unpack_from(data or bytes(_HEADER.size))
        self.ballots: int = header[0]
        self.votes: int = header[1]
        self.recent: tuple[int, ...] = header[2:]
        self._slots = bytearray(data[_HEADER.size :]).ljust(2 * SLOTS, b"\0")

    def __bytes__(self) -> bytes:
        used = self._slots.rstrip(b"\0")
        header = _HEADER.pack(self.ballots, self.votes, *self.recent)
        return header + used + bytes(len(used) % 2)

    def dealt(self, left: int, right: int) -> None:
        self.ballots += 1
        self.recent = (left, right, *self.recent[:2])
        for item in (left, right):
            self._slots[item % SLOTS * 2] = min(self.meetings(item) + 1, _MOST_MEETINGS)

    def judged(self, left: int, right: int, outcome: int) -> None:
        self.votes += 1
        self._add_to_lead(left, outcome - Outcome.TIE)
        self._add_to_lead(right, Outcome.TIE - outcome)

    def unjudged(self, left: int, right: int, outcome: int) -> None:
        self.votes = max(self.votes - 1, 0)
        self._add_to_lead(left, Outcome.TIE - outcome)
        self._add_to_lead(right, outcome - Outcome.TIE)

    def may_have_met(self, item: int) -> bool:
        """False only if the item has never been dealt to this voter."""
        return self.meetings(item) > 0

    def meetings(self, item: int) -> int:
        return self._slots[item % SLOTS * 2]

    def lead(self, item: int) -> int:
        """The item's wins less its losses in this voter's votes."""
        byte = self._slots[item % SLOTS * 2 + 1]
        return byte if byte <= _LARGEST_LEAD else byte - 256

    def _add_to_lead(self, item: int, change: int) -> None:
        lead = self.lead(item) + change
        if abs(lead) <= _LARGEST_LEAD:
            self._slots[item % SLOTS * 2 + 1] = lead % 256
