"""Forms for contests and items, shared by the pages, Django's admin and `configure`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.validators import URLValidator
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext_lazy

from ratings import limits
from ratings.editing.items import TEXT_FIELDS
from ratings.formats.text import one_line, tidy
from ratings.maths import grades
from ratings.maths.elo import LARGEST_K, SMALLEST_K
from ratings.models import Aim, Contest, Item, ItemReport, Order

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Any]
else:
    ModelForm = forms.ModelForm

PICTURE_TYPES = "image/*,.heic,.heif"
"""Chrome does not count HEIC as `image/*`."""


class ChangesForm(ModelForm):
    """Carries the values that it showed, so that a stale tab saves only what was changed in it."""

    shown = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        names = [name for name in self.fields if name in self.initial]
        self.initial["shown"] = {name: _comparable(self.initial[name]) for name in names}

    @property
    def changes(self) -> dict[str, Any]:
        shown = self.cleaned_data.get("shown")
        before = self.initial["shown"] | (shown if isinstance(shown, dict) else {})
        return {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.initial["shown"] and _comparable(value) != before[name]
        }

    @property
    def changed_data(self) -> list[str]:
        """For the admin's history."""
        return list(self.changes)


def _comparable(value: Any) -> Any:
    """As JSON, and without what a trip through a browser would alter."""
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="minutes")
    if isinstance(value, str):
        return tidy(value)
    return value.pk if isinstance(value, Model) else value


class ContestForm(ChangesForm):
    """The rules for a contest's settings. Their consequences are in `contests.update`."""

    def __init__(self, *args: Any, **options: Any) -> None:
        if contest := options.get("instance"):
            options["initial"] = {
                "state": contest.current_state,
                "fixed_k": contest.counters.fixed_k,
            }
        super().__init__(*args, **options)

    def clean(self) -> dict[str, Any]:
        closes_at = self.cleaned_data.get("closes_at")
        if closes_at and not 2000 < closes_at.year < 3000:
            self.add_error("closes_at", "Check the year.")
        # A slip of the date would close the contest at once, and could reveal its results.
        elif closes_at and closes_at <= timezone.now() and "closes_at" in self.changes:
            self.add_error(
                "closes_at", "That time has passed. Choose a later one, or close voting."
            )
        if grades.parsed(self.cleaned_data.get("grades", "")) is None:
            advice = "Say how far down each grade reaches, best first: A=5, B=40%, C."
            self.add_error("grades", advice)
        self._check_aim()
        super().clean()
        return self.cleaned_data

    def _check_aim(self) -> None:
        is_sorted = self.cleaned_data.get("aim", self.instance.aim) == Aim.SORT
        order = self.changes.get("order") if self.instance.pk else None
        if order and (order == Order.PLACE) != is_sorted:
            self.add_error("order", "It is the average place if voters sort, and only then.")
        items = self.instance.counters.last_item if self.instance.pk else 0
        if self.changes.get("aim") != Aim.SORT or not items:
            return
        if items > limits.SORTED_ITEMS:
            self.add_error("aim", f"At most {limits.SORTED_ITEMS:,} items can be sorted.")
        elif self.instance.counters.has_groups or self.instance.counters.last_system:
            self.add_error("aim", "Voters cannot sort groups or systems.")


class NewContestForm(ModelForm):
    class Meta:
        model = Contest
        fields = ["title", "question", "aim", "access", "results"]
        widgets = dict.fromkeys(["aim", "access", "results"], forms.RadioSelect)
        help_texts = {"question": "Voters see it above every pair."}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["aim"].required = False


class SettingsForm(ContestForm):
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput)
    """Set by `closing_time.js`, which also shows the closing time in that zone."""
    fixed_k = forms.FloatField(
        label="Fixed K",
        required=False,
        min_value=SMALLEST_K,
        max_value=LARGEST_K,
        help_text="Leave empty, and each item's K settles as its votes grow. A number, such as 32, "
        "gives textbook Elo with random pairs. Changing it replays every vote.",
    )

    class Meta:
        model = Contest
        fields = [
            *("title", "question", "description", "captions", "offers_both_bad"),
            *("access", "results", "closes_at", "quota", "allows_entries", "allows_embedding"),
            *("aim", "order", "grades", "language"),
        ]
        widgets = {
            **dict.fromkeys(["access", "results", "aim", "order"], forms.RadioSelect),
            "description": forms.Textarea({"rows": 2}),
            "closes_at": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        }
        help_texts = {
            **NewContestForm.Meta.help_texts,
            "access": "A secret address changes the shared link. Personal links keep working.",
            "captions": "Off, pictures are judged blind. Authors are never shown on a ballot.",
            "offers_both_bad": "It rates as a tie, and is told apart in the exported votes.",
            "closes_at": "Optional, in UTC.",
            "quota": "Optional. Voters see their progress, and a finish. Skips do not count.",
            "grades": "Optional. A=5, B=40%, C gives an A down to 5th place, a B down to 40% of "
            "the way, and a C to the rest. Only you see them, on the leaderboard and in exports.",
            "language": "Of all that visitors read, apart from what you have written.",
            "allows_entries": "Nothing appears until you approve it.",
            "allows_embedding": "Only while the contest is public.",
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        # Only ISO 8601. Django would read 01/02/2030 as January.
        self.fields["closes_at"].input_formats = []  # type: ignore[attr-defined]
        self.fields["closes_at"].error_messages["invalid"] = "Write it as 2030-12-31T18:00."

    def full_clean(self) -> None:
        try:
            zone = ZoneInfo(self.data.get("time_zone") or "UTC")
        except (KeyError, ValueError, OSError):
            zone = None
        with timezone.override(zone):
            super().full_clean()
        if zone is None and self.cleaned_data.get("closes_at"):
            self.add_error("closes_at", "The server does not know your browser's time zone.")


class ItemForm(ChangesForm):
    link = forms.URLField(
        label=gettext_lazy("Link"),
        required=False,
        max_length=limits.LINK_LENGTH,
        assume_scheme="https",
        validators=[
            URLValidator(["http", "https"], message=gettext_lazy("Links start with http or https."))
        ],
    )

    class Meta:
        model = Item
        fields = TEXT_FIELDS
        widgets = {"description": forms.Textarea({"rows": 3})}
        help_texts = {"author": gettext_lazy("Credited once the contest closes.")}

    def clean(self) -> dict[str, Any]:
        """Tidied as imported text is, so that an export reads back the same."""
        tidiers = {"title": one_line, "author": one_line, "description": tidy}
        for name in tidiers.keys() & self.cleaned_data.keys():
            self.cleaned_data[name] = tidiers[name](self.cleaned_data[name])
        if self.cleaned_data.get("title") == "":
            self.add_error("title", self.fields["title"].error_messages["required"])
        return self.cleaned_data


class EntryForm(ItemForm):
    description = forms.CharField(
        label=gettext_lazy("Description"),
        required=False,
        max_length=limits.ENTRY_DESCRIPTION_LENGTH,
        widget=forms.Textarea({"rows": 3}),
    )
    picture_file = forms.FileField(
        label=gettext_lazy("Picture"),
        required=False,
        widget=forms.FileInput({"accept": PICTURE_TYPES}),
        help_text=gettext_lazy("Optional. Its position and all other metadata are removed."),
    )
    without_picture = forms.BooleanField(
        label=gettext_lazy("Send it without a picture"), required=False
    )
    kept = forms.CharField(required=False, widget=forms.HiddenInput)
    """Stands for the picture chosen earlier, since browsers empty a refused form's file field."""
    has_right = forms.BooleanField(label=gettext_lazy("I have the right to enter this"))
    has_consent = forms.BooleanField(label=gettext_lazy("Anyone pictured in it has agreed to that"))

    field_order = ["picture_file", "without_picture"]

    class Meta(ItemForm.Meta):
        labels = {
            "title": gettext_lazy("Title"),
            "author": gettext_lazy("Your name"),
        }


class ReportForm(ModelForm):
    class Meta:
        model = ItemReport
        fields = ["reason"]
        widgets = {"reason": forms.Textarea({"rows": 4})}
        labels = {"reason": gettext_lazy("What is wrong with it?")}
