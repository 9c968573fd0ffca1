"""The site's name, logo and colour."""

import hashlib
from typing import Any

from django import forms
from django.db import transaction

from ratings import limits
from ratings.editing.forms import PICTURE_TYPES, ChangesForm
from ratings.errors import InvalidInput
from ratings.formats.text import one_line
from ratings.media import pictures
from ratings.models import Appearance


class AppearanceForm(ChangesForm):
    logo_file = forms.FileField(
        label="Logo",
        required=False,
        widget=forms.FileInput({"accept": PICTURE_TYPES}),
        help_text="It stands beside the name, and on the browser's tab. Up to 10 MB.",
    )
    without_logo = forms.BooleanField(label="Remove the logo", required=False)

    class Meta:
        model = Appearance
        fields = ["name", "accent", "shows_lab"]
        widgets = {"accent": forms.ColorInput}
        help_texts = {
            "accent": "It is made darker or lighter where it would be hard to read.",
            "shows_lab": "Either way, each contest keeps its page on the film's formula.",
        }

    field_order = ["name", "logo_file", "without_logo"]

    def clean_name(self) -> str:
        if name := one_line(self.cleaned_data["name"]):
            return name
        raise forms.ValidationError(self.fields["name"].error_messages["required"])

    def clean_logo_file(self) -> pictures.Picture | None:
        upload = self.cleaned_data["logo_file"]
        try:
            return pictures.prepare(upload.read()) if upload else None
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from error

    def apply(self) -> None:
        changes: dict[str, Any] = self.changes
        if picture := self.cleaned_data["logo_file"]:
            logo = picture.renditions[min(limits.SIZES)]
            name = f"{hashlib.sha256(logo).hexdigest()[:24]}.{picture.extension}"
            changes |= {"logo": logo, "logo_name": name}
        elif self.cleaned_data.get("without_logo"):
            changes |= {"logo": b"", "logo_name": ""}
        with transaction.atomic():
            Appearance.objects.update_or_create(pk=1, defaults=changes)
