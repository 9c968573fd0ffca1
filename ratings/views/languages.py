"""The language of a request: its contest's, or else its browser's."""

from functools import lru_cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation
from django.utils.formats import get_format

if TYPE_CHECKING:  # The gateway imports this before Django has loaded its models.
    from ratings.models import Contest

_ENGLISH_PATHS = ("/manage/", "/admin/", "/appearance/", "/login/", "/lab/")
"""These pages are not translated, and would otherwise mix two languages."""


def of_browser(path: str, accept_language: str) -> str:
    is_english = path.startswith(_ENGLISH_PATHS)
    return settings.LANGUAGE_CODE if is_english else _preferred(accept_language[:200])


@lru_cache(maxsize=500)
def _preferred(accept_language: str) -> str:
    request = HttpRequest()
    request.META["HTTP_ACCEPT_LANGUAGE"] = accept_language
    return translation.get_language_from_request(request)


def speak_that_of(contest: "Contest") -> None:
    """For the rest of this request."""
    if contest.language:
        translation.activate(contest.language)


def separators(language: str) -> dict[int, str]:
    """For `str.translate`, from a number as `ratings.wording` writes it."""
    names = {",": "THOUSAND_SEPARATOR", ".": "DECIMAL_SEPARATOR"}
    return {ord(ours): str(get_format(name, language)) for ours, name in names.items()}
