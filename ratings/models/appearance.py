"""How the site looks to everyone."""

from django.core.validators import RegexValidator
from django.db import models

DEFAULT_ACCENT = "#b51f41"


class Appearance(models.Model):
    """At most one row. Without it, the defaults hold."""

    name = models.CharField("the site's name", max_length=40, default="Facemash")
    accent = models.CharField(
        "accent colour",
        max_length=7,
        default=DEFAULT_ACCENT,
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Write it as #1a6b8f.")],
    )
    shows_lab = models.BooleanField("show the lab in the navigation", default=True)
    logo_name = models.CharField(max_length=40, default="", editable=False)
    """A digest and an extension, so that browsers may keep it for good."""
    logo = models.BinaryField(default=b"")
