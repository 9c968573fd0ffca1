"""What one voter has been shown, small enough to keep in their row and read on every vote.

The stored form, little-endian, is empty for a new voter and otherwise:

    4 bytes       ballots issued
    4 bytes       ballots judged
    4 x 4 bytes   the items of the last two ballots issued, newest ballot first; 0 for none
    2 bytes each  for slots 0, 1, 2... as far as the last one used, at most 512: the times shown
                  (unsigned, stopping at 255), then wins less losses (signed, stopping at +-127)

An item's slot is its number modulo 512, so in a larger contest several items share their counts.
"""

import math
import struct

from ratings.maths.elo import Outcome

SLOTS = 512
MOST_SHOWINGS = 255

_HEADER = struct.Struct("<6I")
_LARGEST_LEAD = 127

_LEAD_ALLOWED = 3
# An honest lead is a random walk, which grows with the square root of the votes. So must its limit.
_LEAD_GROWTH = 1.25
_SPARE_SHOWINGS = 2
_FAIR_SHARES = 2
_FOCUSED_SHOWINGS, _FOCUSED_SHARES = 4, 12
"""A hunt for the winners must show the contenders often. The limit on leads is the same."""


class ExposureCounts:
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

    def issued(self, left: int, right: int) -> None:
        self.ballots += 1
        self.recent = (left, right, *self.recent[:2])
        for item in (left, right):
            self._slots[item % SLOTS * 2] = min(self.times_shown(item) + 1, MOST_SHOWINGS)

    def judged(self, left: int, right: int, outcome: int) -> None:
        self.votes += 1
        self._add_to_lead(left, outcome - Outcome.TIE)
        self._add_to_lead(right, Outcome.TIE - outcome)

    def unjudged(self, left: int, right: int, outcome: int) -> None:
        self.votes = max(self.votes - 1, 0)
        self._add_to_lead(left, Outcome.TIE - outcome)
        self._add_to_lead(right, outcome - Outcome.TIE)

    def may_have_seen(self, item: int) -> bool:
        """False only if the item has never been shown to this voter."""
        return self.times_shown(item) > 0

    def times_shown(self, item: int) -> int:
        return self._slots[item % SLOTS * 2]

    def lead(self, item: int) -> int:
        """The item's wins less its losses in this voter's votes."""
        byte = self._slots[item % SLOTS * 2 + 1]
        return byte if byte <= _LARGEST_LEAD else byte - 256

    def _add_to_lead(self, item: int, change: int) -> None:
        lead = self.lead(item) + change
        if abs(lead) <= _LARGEST_LEAD:
            self._slots[item % SLOTS * 2 + 1] = lead % 256


class ExposureLimits:
    """Which items a voter may be shown next, while there is a choice.

    An item is held back once the voter has moved it a few wins up or down, or has seen it well
    beyond its share. That bounds what one voter can do to it, however they skip or vote.
    """

    __slots__ = ("_exposure", "_lead_limit", "_recent", "_showing_limit")

    def __init__(
        self,
        exposure: ExposureCounts,
        field_size: int,
        contest_votes: float = math.inf,
        *,
        focused: bool = False,
    ) -> None:
        per_ballot = 2 / min(max(field_size, 1), SLOTS)
        self._exposure = exposure
        typical_lead = _LEAD_GROWTH * math.sqrt(exposure.votes * per_ballot)
        # Someone ranking alone must be able to move the best items clear of the rest. The limit
        # rises from a quarter of the contest's votes, and is doubled for its only voter.
        share = exposure.votes / max(contest_votes, exposure.votes, 1)
        self._lead_limit = max(_LEAD_ALLOWED, typical_lead) * max(1, 2 * math.sqrt(share))
        spare, shares = (
            (_FOCUSED_SHOWINGS, _FOCUSED_SHARES) if focused else (_SPARE_SHOWINGS, _FAIR_SHARES)
        )
        self._showing_limit = spare + shares * exposure.ballots * per_ballot
        # Avoiding both of the last two ballots would leave a small field little or no choice.
        self._recent = exposure.recent if field_size >= 8 else exposure.recent[:2]

    def admits(self, item: int) -> bool:
        return (
            item not in self._recent
            and self._exposure.times_shown(item) < self._showing_limit
            and abs(self._exposure.lead(item)) < self._lead_limit
        )

    def fallback_order(self, item: int) -> tuple[bool, float, int]:
        """A sort key, lowest first, for when admitted items have no pairs left."""
        excess = max(abs(self._exposure.lead(item)) + 1 - math.ceil(self._lead_limit), 0)
        return item in self._recent, excess, self._exposure.times_shown(item)
