"""A contest: what its owner has decided, and what follows from that."""

from typing import TYPE_CHECKING, ClassVar

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy

from ratings.limits import SIZES
from ratings.models.files import File, ShownFile

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User


class State(models.TextChoices):
    DRAFT = "draft", gettext_lazy("Draft")
    OPEN = "open", gettext_lazy("Open")
    CLOSED = "closed", gettext_lazy("Closed")


class Access(models.TextChoices):
    PUBLIC = "public", "Anyone: it is listed on the front page"
    UNLISTED = "unlisted", "Anyone with its secret address"
    INVITED = "invited", "Only people with a personal invitation"


class Results(models.TextChoices):
    LIVE = "live", "Live, while people vote"
    ON_CLOSING = "on_closing", "When the contest closes"
    STAFF = "staff", "Never: only I see them"


class Aim(models.TextChoices):
    WINNERS = "winners", "The winners: votes go where the top is in doubt"
    ORDER = "order", "The whole order: every item is judged equally often, as in marking"
    SORT = "sort", "My own list: each voter sorts all the items, best first"
    RANDOM = "random", "Nothing in particular: pairs are drawn at random"


class Order(models.TextChoices):
    ELO = "elo", "Elo: moves with every click"
    BRADLEY_TERRY = "bt", "Bradley–Terry: all votes at once, whatever their order"
    PLACE = "place", "The average place in the voters' own lists"


def languages() -> list[tuple[str, str]]:
    return [("", "Each visitor's own"), *settings.LANGUAGES]


class ContestManager(models.Manager["Contest"]):
    def get_queryset(self) -> models.QuerySet["Contest"]:
        return super().get_queryset().filter(deleted=False)

    def managed_by(self, user: "User | AnonymousUser") -> models.QuerySet["Contest"]:
        if not user.is_staff:
            return self.none()
        return self.all() if user.is_superuser else self.filter(owner=user.pk)


class Contest(models.Model):
    slug = models.SlugField("address", max_length=100, unique=True)
    title = models.CharField(max_length=120)
    question = models.CharField(max_length=160, default="Which is better?")
    description = models.TextField(max_length=1000, blank=True)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="contests"
    )
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    closes_at = models.DateTimeField("closing time", null=True, blank=True)
    access = models.CharField("who can vote", max_length=10, choices=Access, default=Access.PUBLIC)
    results = models.CharField(
        "when voters see results", max_length=10, choices=Results, default=Results.LIVE
    )
    aim = models.CharField(
        "what do you want to find?", max_length=10, choices=Aim, default=Aim.WINNERS
    )
    order = models.CharField("official order", max_length=10, choices=Order, default=Order.ELO)
    quota = models.PositiveIntegerField(
        "votes for each voter",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(1_000_000)],
    )
    grades = models.CharField(max_length=300, default="", blank=True)
    """Boundaries on the official order: see `maths.grades`."""
    language = models.CharField(max_length=20, choices=languages, default="", blank=True)
    captions = models.BooleanField("show pictures' titles on ballots", default=False)
    offers_both_bad = models.BooleanField("offer “Both are bad”", default=False)
    allows_embedding = models.BooleanField("let other sites embed the voting page", default=False)
    allows_entries = models.BooleanField("let visitors submit items", default=False)
    simulated = models.BooleanField("holds simulated votes", default=False)
    deleted = models.BooleanField(default=False, editable=False)
    """Hidden at once, while a job erases its rows and files."""

    objects: ClassVar[ContestManager] = ContestManager()
    with_deleted: ClassVar[models.Manager["Contest"]] = models.Manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return self.url

    @cached_property
    def url(self) -> str:
        return reverse("contest", args=[self.slug])

    @property
    def is_draft(self) -> bool:
        return self.state == State.DRAFT

    @property
    def is_sorted(self) -> bool:
        """Whether each voter makes a list of their own."""
        return self.aim == Aim.SORT

    def aim_in_force(self, fixed_k: float | None) -> str:
        """With a fixed K, close pairs rank worse than random ones."""
        return self.aim if fixed_k is None or self.is_sorted else Aim.RANDOM

    @property
    def is_closed(self) -> bool:
        if self.closes_at and self.state == State.OPEN:
            return self.closes_at <= timezone.now()
        return self.state == State.CLOSED

    @property
    def current_state(self) -> State:
        return State.CLOSED if self.is_closed else State(self.state)

    @property
    def shows_results(self) -> bool:
        """Whether people who do not manage the contest may see its results now."""
        return self.results == Results.LIVE or (
            self.results == Results.ON_CLOSING and self.is_closed
        )

    @property
    def is_embeddable(self) -> bool:
        return self.allows_embedding and self.access == Access.PUBLIC and not self.is_draft

    @property
    def takes_entries(self) -> bool:
        return self.allows_entries and not self.is_closed

    def is_managed_by(self, user: "User | AnonymousUser") -> bool:
        return user.is_staff and (user.is_superuser or self.owner_id == user.pk)

    def picture_url(self, file: File | ShownFile, size: int) -> str:
        return f"{self.url}pictures/{size}/{file.name}.{file.extension}"

    def media_url(self, file: File | ShownFile, page: int = 0) -> str:
        """Of what plays, or of a page from 1. An extension could give a codec away."""
        return f"{self.url}media/{file.name}/{page}"

    def picture_choices(self, file: File | ShownFile) -> str:
        """For `srcset`."""
        longest = max(file.width, file.height)
        widths = {file.width * min(size, longest) // longest or 1: size for size in SIZES[::-1]}
        return ", ".join(f"{self.picture_url(file, size)} {at}w" for at, size in widths.items())
