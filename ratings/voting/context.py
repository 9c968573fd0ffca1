"""A voter and their contest, as one transaction sees them."""

import hmac
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

from django.db.models import QuerySet

from ratings.maths import pairing
from ratings.maths.elo import START, Outcome
from ratings.maths.exposure import ExposureCounts
from ratings.maths.sorting import Sorting
from ratings.models import Contest, Rating, ShownFile
from ratings.models.database import rows_of
from ratings.voting import ballots
from ratings.voting.ballots import Ballot


class Prompt(NamedTuple):
    """What stands above a pair from a group."""

    title: str
    html: str | None
    file: ShownFile | None


class BallotItem(NamedTuple):
    """All that a ballot may show of an item, and then what says whom it may meet."""

    title: str
    description: str
    link: str
    file: ShownFile | None
    html: str | None = None
    """Of a long text, whose `title` is then only its first words."""
    prompt: Prompt | None = None
    group: int | None = None
    competitor: int = 0

    @property
    def has_pane(self) -> bool:
        """Whether it is read or played, and so cannot itself be the button."""
        return self.html is not None or bool(self.file and self.file.kind != "picture")


class RatingRow(NamedTuple):
    """A competitor's rating and tallies."""

    elo: float = START
    wins: int = 0
    losses: int = 0
    ties: int = 0
    last_vote: int | None = None

    @property
    def tallies(self) -> tuple[int, int, int]:
        return self.wins, self.losses, self.ties

    @property
    def votes(self) -> int:
        return self.wins + self.losses + self.ties

    def moved(
        self, elo: float, half_points: int, last_vote: int | None, step: int = 1
    ) -> "RatingRow":
        """With one result added, or with `step` −1 taken away."""
        return RatingRow(
            elo=elo,
            wins=self.wins + step * (half_points == Outcome.LEFT),
            losses=self.losses + step * (half_points == Outcome.RIGHT),
            ties=self.ties + step * (half_points == Outcome.TIE),
            last_vote=last_vote,
        )


UNRATED = RatingRow()


def rating_rows(ratings: QuerySet[Rating]) -> dict[int, RatingRow]:
    rows = rows_of(ratings.values_list("competitor", *RatingRow._fields))
    return {row[0]: RatingRow._make(row[1:]) for row in rows}


class Side(NamedTuple):
    """What a vote needs of one of its items."""

    competitor: int
    group: int | None
    rating: RatingRow


def may_meet(one: Side | BallotItem, other: Side | BallotItem) -> bool:
    return one.group == other.group and 0 != one.competitor != other.competitor != 0


class Counters(NamedTuple):
    """What a vote needs of `ContestCounters`."""

    fixed_k: float | None
    generation: int
    undo_floor_id: int
    last_item: int
    last_system: int
    has_groups: bool
    active_items: int
    items_stamp: int


def voter_tag(key: str) -> str:
    """Tells a voter from others who use the same browser. Nobody can vote with it."""
    return blake2b(key.encode(), digest_size=6, person=b"facemash voter").hexdigest()


@dataclass(slots=True)
class VoterContext:
    contest: Contest
    counters: Counters
    key: str

    # From the `Voter`. A visitor who has answered nothing has no row, and these defaults.
    id: int = 0
    name: str = ""
    invited: bool = False
    excluded: bool = False
    votes: int = 0
    skips: int = 0
    last_serial: int = 0
    earned_ballots: int = 0
    undoable: int = 0
    answered_at: float = 0
    refilled_at: float = 0
    pending_ballots: list[Ballot] = field(default_factory=list)
    first_ballots: list[Ballot] = field(default_factory=list)
    exposure: ExposureCounts = field(default_factory=ExposureCounts)

    # Where the voter sorts, once `voting.sorting` has loaded their list.
    sorting: Sorting | None = None
    step: int = 0
    branches: dict[Ballot, list[str]] = field(default_factory=dict)
    """The ballots that may come next, each with the choices that lead to it."""

    @property
    def pairing_aim(self) -> pairing.Aim:
        return pairing.Aim(self.contest.aim_in_force(self.counters.fixed_k))

    @property
    def answerable_ballots(self) -> list[Ballot]:
        return self.pending_ballots[:1] if self.contest.is_sorted else self.pending_ballots

    @property
    def has_met_quota(self) -> bool:
        return self.contest.quota is not None and self.votes >= self.contest.quota

    @property
    def invitee_tag(self) -> str:
        """Empty without an invitation, since a browser is then one voter."""
        return voter_tag(self.key) if self.invited else ""

    @property
    def visitor_token(self) -> str:
        """What gives a visitor the same ballots again. A voter needs none."""
        return (
            self.token(self.pending_ballots[0].serial)
            if self.pending_ballots and not self.id
            else ""
        )

    def adopt_first_ballots(self, token: str) -> None:
        """Give a visitor the first ballots that one of their tokens carries."""
        carried = ballots.first_ballots_in(token, self.contest.pk, self.key)
        # Lower serials were this person's before a clearing, and may have been answered then.
        self.first_ballots = [ballot for ballot in carried if ballot.serial > self.last_serial]
        self.pending_ballots = self.first_ballots.copy()
        for ballot in self.pending_ballots:
            self.last_serial = max(self.last_serial, ballot.serial)
            self.exposure.issued(ballot.left, ballot.right)

    def token(self, serial: int) -> str:
        # A sorter's ballots are not in order of serial.
        if self.first_ballots and serial <= max(self.first_ballots).serial:
            return ballots.first_token(self.contest.pk, self.key, serial, self.first_ballots)
        return ballots.signed_token(self.contest.pk, self.id, serial)

    def serial_of(self, token: str) -> int | None:
        """The serial of a token that we gave to this voter, or None for any other."""
        serial = ballots.serial_in(token)
        if serial and hmac.compare_digest(token, self.token(serial)):
            return serial
        # An older tab may carry the same first ballot beside others that were since withdrawn.
        carried = ballots.first_ballots_in(token, self.contest.pk, self.key)
        return (
            serial if any(b.serial == serial and b in self.first_ballots for b in carried) else None
        )

    def ballot(self, serial: int | None) -> Ballot | None:
        return next((held for held in self.pending_ballots if held.serial == serial), None)
