"""Forms for contests and items, shared by the pages and Django's admin."""

from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.validators import URLValidator
from django.utils import timezone

from ratings.editing.items import TEXT_FIELDS
from ratings.files import limits
from ratings.files.text import one_line, tidy
from ratings.maths.elo import LARGEST_K, SMALLEST_K
from ratings.models import Contest, Item

if TYPE_CHECKING:
    ContestModelForm = forms.ModelForm[Contest]
    ItemModelForm = forms.ModelForm[Item]
else:
    ContestModelForm = ItemModelForm = forms.ModelForm

PICTURE_TYPES = "image/*,.heic,.heif"
"""Chrome does not count HEIC as `image/*`."""


class NewContestForm(ContestModelForm):
    class Meta:
        model = Contest
        fields = ["title", "question", "access", "results"]
        widgets = {"access": forms.RadioSelect, "results": forms.RadioSelect}
        help_texts = {"question": "Voters see it above every pair."}


class SettingsForm(ContestModelForm):
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput)
    """Set by `manage.js`, which also shows the closing time in that zone."""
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
            *("title", "question", "description", "captions"),
            *("access", "results", "closes_at", "quota", "allows_entries", "allows_embedding"),
            *("pairing", "order"),
        ]
        widgets = {
            **dict.fromkeys(["access", "results", "pairing", "order"], forms.RadioSelect),
            "description": forms.Textarea({"rows": 2}),
            "closes_at": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        }
        help_texts = {
            **NewContestForm.Meta.help_texts,
            "access": "Choosing a secret address changes the contest's link.",
            "captions": "Off, pictures are judged blind. Authors are never shown on a ballot.",
            "closes_at": "Optional, in UTC.",
            "quota": "Optional. Voters see their progress, and a finish. Skips do not count.",
            "allows_entries": "Nothing appears until you approve it.",
            "allows_embedding": "Only while the contest is public.",
        }

    def full_clean(self) -> None:
        try:
            zone = ZoneInfo(self.data.get("time_zone") or "UTC")
        except (KeyError, ValueError, OSError):
            zone = None
        with timezone.override(zone):
            super().full_clean()
        if zone is None and self.cleaned_data.get("closes_at"):
            self.add_error("closes_at", "The server does not know your browser's time zone.")

    def clean_closes_at(self) -> datetime | None:
        closes_at: datetime | None = self.cleaned_data["closes_at"]
        if closes_at and not 2000 < closes_at.year < 3000:
            raise forms.ValidationError("Check the year.")
        # A slip of the date would close the contest at once, and could reveal its results.
        if closes_at and closes_at != self.instance.closes_at and closes_at <= timezone.now():
            raise forms.ValidationError("That time has passed. To close now, press Close voting.")
        return closes_at


class ItemForm(ItemModelForm):
    link = forms.URLField(
        required=False,
        max_length=limits.LINK_LENGTH,
        assume_scheme="https",
        validators=[URLValidator(["http", "https"], message="Links start with http or https.")],
    )

    class Meta:
        model = Item
        fields = TEXT_FIELDS
        widgets = {"description": forms.Textarea({"rows": 3})}
        help_texts = {"author": "Credited once the contest closes."}

    def clean(self) -> dict[str, Any]:
        """Tidied as imported text is, so that an export reads back the same."""
        tidiers = {"title": one_line, "author": one_line, "description": tidy}
        for name in tidiers.keys() & self.cleaned_data.keys():
            self.cleaned_data[name] = tidiers[name](self.cleaned_data[name])
        if self.cleaned_data.get("title") == "":
            self.add_error("title", "This field is required.")
        return self.cleaned_data


class EntryForm(ItemForm):
    picture_file = forms.FileField(
        label="Picture",
        required=False,
        widget=forms.FileInput({"accept": PICTURE_TYPES}),
        help_text="Optional. Its position and all other metadata are removed.",
    )
    has_right = forms.BooleanField(label="I have the right to enter this")
    has_consent = forms.BooleanField(label="Anyone pictured in it has agreed to that")

    field_order = ["picture_file"]

    class Meta(ItemForm.Meta):
        labels = {"author": "Your name"}
