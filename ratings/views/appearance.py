"""The site's name, logo and colour, as every page needs them."""

from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ratings.media.accent import shades
from ratings.models import Appearance
from ratings.models.appearance import DEFAULT_ACCENT
from ratings.models.database import rows_of
from ratings.views.files import CONTENT_TYPES

_FOR_GOOD = {"Cache-Control": "max-age=31536000, immutable"}


class Look(NamedTuple):
    name: str
    accent: str
    shows_lab: bool
    logo_name: str

    @property
    def own_accent(self) -> str:
        return "" if self.accent.lower() == DEFAULT_ACCENT else self.accent[1:].lower()


_DEFAULT = Look(*(getattr(Appearance(), name) for name in Look._fields))
_QUERY = Appearance.objects.values_list(*Look._fields)
_latest = _DEFAULT


def look(*, fresh: bool) -> Look:
    """Error pages and lessons take what this process saw last, since they use no database."""
    global _latest
    if fresh:
        _latest = next(map(Look._make, rows_of(_QUERY)), _DEFAULT)
    return _latest


@require_safe
def logo(request: HttpRequest, name: str) -> HttpResponse:
    for data in Appearance.objects.filter(logo_name=name).values_list("logo", flat=True):
        content_type = CONTENT_TYPES[name.rpartition(".")[2]]
        return HttpResponse(data, content_type=content_type, headers=_FOR_GOOD)
    raise Http404


@require_safe
def accent(request: HttpRequest, code: str) -> HttpResponse:
    """A style sheet of its own, since the content security policy allows none in a page."""
    light, dark = (
        " ".join(f"--{name}: {value};" for name, value in shades(code, dark=dark).items())
        for dark in (False, True)
    )
    sheet = f":root {{ {light} }}\n@media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}\n"
    return HttpResponse(sheet, content_type="text/css", headers=_FOR_GOOD)
