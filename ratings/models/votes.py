"""The vote log and all that is derived from it. Only `ratings.voting` writes these tables."""

import secrets

from django.db import models
from django.db.models import Q

from ratings import limits
from ratings.maths.elo import Outcome
from ratings.models.contests import Contest
from ratings.models.jobs import Leased


def new_stamp() -> int:
    return secrets.randbits(62)


class Choice(models.IntegerChoices):
    RIGHT = Outcome.RIGHT.value, "right"
    TIE = Outcome.TIE.value, "tie"
    LEFT = Outcome.LEFT.value, "left"
    SKIP = 3, "skip"


class ContestCounters(Leased):
    """A contest's running state, apart from its settings so that no form can overwrite it.

    Every write to a contest first locks this row. So its votes commit in the order of their ids,
    and two writers cannot deadlock. Its lease is held by the import or recompute under way.
    """

    contest = models.OneToOneField(
        Contest, models.CASCADE, primary_key=True, related_name="counters"
    )
    fixed_k = models.FloatField(null=True)
    votes = models.PositiveBigIntegerField(default=0)
    """Counted votes."""
    version = models.PositiveBigIntegerField(default=0)
    """Rises with everything that could change a result."""
    onlookers = models.PositiveBigIntegerField(default=0)
    """Visitors who were shown a ballot and have answered none. Nothing else is kept of them."""

    last_item = models.PositiveIntegerField(default=0)
    last_system = models.PositiveIntegerField(default=0)
    has_groups = models.BooleanField(default=False)
    """Whether any item has had one. A log may name groups for its votes alone."""
    active_items = models.PositiveIntegerField(default=0)
    items_stamp = models.BigIntegerField(default=new_stamp)
    """Changes whenever an item does."""

    generation = models.PositiveIntegerField(default=0)
    """The ratings in force. A recompute writes a new generation beside them, then switches."""
    undo_floor_id = models.PositiveBigIntegerField(default=0)
    """The last vote id that a recompute has read. Votes up to here can no longer be undone."""

    @property
    def last_competitor(self) -> int:
        return self.last_system or self.last_item

    @property
    def ranks_by_group(self) -> bool:
        return self.has_groups and not self.last_system

    def note_changed_items(self, more_active: int = 0) -> None:
        self.active_items += more_active
        self.items_stamp = new_stamp()
        self.version += 1


class VoteImport(models.Model):
    """A vote log that was added. Its voters carry its number."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="imports")
    number = models.PositiveIntegerField()
    name = models.TextField(default="")
    created = models.DateTimeField(null=True)
    votes = models.PositiveBigIntegerField()
    """How many it added."""
    settings = models.JSONField(default=dict)
    """Those that it changed, each with its old and new value."""

    def __str__(self) -> str:
        return self.name or "An earlier import"


class Clearing(models.Model):
    """Voters whose votes were set aside together, and can be brought back together."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="clearings")
    created = models.DateTimeField(null=True)
    onlookers = models.PositiveBigIntegerField(default=0)


class Voter(models.Model):
    """Someone who is invited, or has answered a ballot, or is named in an imported log."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="voters", db_index=False)
    key = models.CharField(max_length=40, null=True)
    """The secret in the voter's cookie or invitation. Imported voters have none.

    Someone who votes again after a clearing has a second row with the same key. Revoking and
    excluding apply to the person, and so to all such rows.
    """
    name = models.CharField(max_length=limits.NAME_LENGTH, default="")
    invited = models.BooleanField(default=False)
    revoked = models.BooleanField(default=False)
    imported = models.BooleanField(default=False)
    import_number = models.PositiveIntegerField(null=True)
    """Someone who is named in two imports has a row in each. Excluding applies to both."""
    sides_known = models.BooleanField(default=True)
    """False if imported from a log of winners and losers, which puts each winner on the left."""
    address = models.CharField(max_length=32, default="")
    """A keyed hash, never the address itself."""

    excluded = models.BooleanField(default=False)
    clearing = models.ForeignKey(
        Clearing, models.DO_NOTHING, null=True, related_name="voters", db_index=False
    )
    staged = models.BooleanField(default=False)

    votes = models.PositiveIntegerField(default=0)
    skips = models.PositiveIntegerField(default=0)
    last_serial = models.PositiveIntegerField(default=0)
    pending_ballots = models.BinaryField(default=b"")
    """The ballots that the voter holds: see `voting.ballots`."""
    first_ballots = models.BinaryField(default=b"")
    """Those that they were given before they had this row."""
    earned_ballots = models.PositiveIntegerField(default=0)
    """How many were chosen by rating while the results were hidden: see `maths.pairing`."""
    exposure = models.BinaryField(default=b"")
    """The items that the voter has been shown: see `maths.exposure`."""
    undoable = models.PositiveIntegerField(default=0)
    """The serial of the ballot last answered, or 0 once that is undone."""
    answered_at = models.FloatField(default=0)
    refilled_at = models.FloatField(default=0)
    """The state of the voter's rate limit: see `ratings.rates`."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["contest", "key"], condition=Q(clearing__isnull=True), name="voter_once"
            )
        ]
        indexes = [
            models.Index(fields=["contest", "key"], name="voter_by_key"),
            models.Index(
                fields=["clearing"], condition=Q(clearing__isnull=False), name="voter_by_clearing"
            ),
        ]

    def __str__(self) -> str:
        return self.name or f"Voter {self.pk}"

    def link(self, contest_address: str) -> str:
        """An invitation's personal link."""
        return f"{contest_address}?invite={self.key}"

    @staticmethod
    def new_key() -> str:
        return secrets.token_urlsafe(18)


class Vote(models.Model):
    """One answer to a ballot, or one row of an imported log. Their ids give their order."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="votes", db_index=False)
    # A database constraint would need one more index on the vote path. Voters are only ever
    # deleted after their votes.
    voter = models.ForeignKey(
        Voter, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )
    # By number: the competitors that it rates, then the items shown and their group. A log of
    # systems may name no items.
    left = models.IntegerField(db_column="left_competitor")
    right = models.IntegerField(db_column="right_competitor")
    left_item = models.IntegerField(null=True)
    right_item = models.IntegerField(null=True)
    group = models.IntegerField(null=True, db_column="group_number")
    choice = models.SmallIntegerField(choices=Choice)
    time = models.FloatField(null=True)
    """Seconds since 1970. An imported log may have none."""
    ballot = models.IntegerField(null=True)
    """The ballot's serial. Imported votes have none."""
    random = models.BooleanField("pair drawn at random", db_default=False)
    undone = models.BooleanField(db_default=False)
    both_bad = models.BooleanField(null=True)
    """True for a tie in which the voter liked neither."""

    # Ratings just before the vote, if it moved them. Undo winds back through these. They hold
    # only for votes since the last recompute.
    left_before = models.FloatField(null=True)
    right_before = models.FloatField(null=True)
    # The id of each competitor's vote before this one, back to the last recompute. Its page follows
    # this chain from `Rating.last_vote`, which spares every vote two more indexes to write.
    left_previous = models.BigIntegerField(null=True)
    right_previous = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["voter", "ballot"],
                condition=Q(ballot__isnull=False),
                name="ballot_counts_once",
            ),
            models.CheckConstraint(
                condition=~Q(left=models.F("right")) & Q(choice__range=(0, 3)),
                name="vote_is_well_formed",
            ),
        ]
        indexes = [
            models.Index(fields=["contest", "id"], name="vote_in_order"),
            models.Index(
                fields=["voter", "left_item", "right_item"],
                condition=Q(ballot__isnull=False),
                name="vote_by_pair",
            ),
        ]

    def __str__(self) -> str:
        return f"Vote {self.pk}"

    @property
    def items(self) -> tuple[int, int]:
        """Of a vote that answered a ballot."""
        assert self.left_item and self.right_item
        return self.left_item, self.right_item

    @property
    def moved_ratings(self) -> bool:
        return self.left_before is not None


class Rating(models.Model):
    """A competitor's Elo rating and tallies. One with no counted vote has no row."""

    pk = models.CompositePrimaryKey("contest", "generation", "competitor")
    contest = models.ForeignKey(Contest, models.CASCADE, related_name="+", db_index=False)
    generation = models.PositiveIntegerField()
    competitor = models.PositiveIntegerField()
    elo = models.FloatField()
    wins = models.PositiveIntegerField()
    losses = models.PositiveIntegerField()
    ties = models.PositiveIntegerField()
    last_vote = models.BigIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["contest", "generation", "-elo", "competitor"], name="rating_by_elo"
            )
        ]


class MatchHistory(models.Model):
    """A run of one competitor's votes as a recompute replayed them, which edits no vote."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="+", db_index=False)
    generation = models.PositiveIntegerField()
    competitor = models.PositiveIntegerField()
    matches = models.BinaryField()

    MATCH = [("opponent", "<u4"), ("half_points", "u1"), ("elo_after", "<f4")]
    """The NumPy record type of which `matches` is an array."""

    class Meta:
        indexes = [
            models.Index(fields=["contest", "generation", "competitor"], name="history_by_item")
        ]


class SortingStep(models.Model):
    """A voter's list after one answer. The latest holds, and a few earlier ones are for undoing."""

    contest = models.ForeignKey(Contest, models.CASCADE, related_name="+", db_index=False)
    voter = models.BigIntegerField()
    step = models.PositiveIntegerField()
    ballot = models.PositiveIntegerField()
    """The serial of that answer's ballot, or 0."""
    state = models.BinaryField()
    """The contest's `items_stamp` and a `maths.sorting.Sorting`, in MessagePack."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["contest", "voter", "step"], name="step_once")
        ]
