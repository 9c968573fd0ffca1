"""The Jinja environment: what every template can call."""

import zlib
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import jinja2
from django.apps import apps
from django.conf import settings
from django.contrib.messages import get_messages
from django.contrib.staticfiles import finders
from django.template.backends.jinja2 import Jinja2
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import get_language, gettext, ngettext, to_locale
from markupsafe import Markup

from ratings import wording
from ratings.models.jobs import shown_jobs
from ratings.views.appearance import look
from ratings.views.ballot_layout import layout_of
from ratings.views.languages import separators


def _url(name: str, *args: object, **query: object) -> str:
    """Keyword arguments become the query string, less those that are None or empty."""
    kept: dict[str, Any] = {key: value for key, value in query.items() if value not in (None, "")}
    return reverse(name, args=args, query=kept)


def _static(path: str) -> str:
    """An address that changes with the file, so that browsers may keep it for good."""
    found = finders.find(path)
    if found is None:
        raise FileNotFoundError(path)
    return f"{settings.STATIC_URL}{path}?v={zlib.crc32(Path(found).read_bytes()):08x}"


def _moment(when: datetime | float) -> Markup:
    """A time in UTC, which `site.js` turns into the reader's own."""
    if not isinstance(when, datetime):
        when = datetime.fromtimestamp(when, UTC)
    return Markup('<time datetime="{}">{} UTC</time>').format(
        when.isoformat(timespec="seconds"), date_format(when, "DATETIME_FORMAT")
    )


def environment(**options: Any) -> jinja2.Environment:
    options |= {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    env = jinja2.Environment(**options)
    env.globals.update(
        url=_url,
        static=_static if settings.DEBUG else cache(_static),
        get_messages=get_messages,
        shown_jobs=shown_jobs,
        look=look,
        layout_of=layout_of,
    )
    env.filters.update(
        counted=wording.counted,
        short=wording.short,
        moment=_moment,
    )
    return env


def _script_texts(language: str) -> str:
    """As `_static`, for the scripts' translations."""
    folder = Path(apps.get_app_config("ratings").path, "locale", to_locale(language))
    content = b"".join(path.read_bytes() for path in folder.glob("*/djangojs.mo"))
    return _url("script_texts", language, v=f"{zlib.crc32(content):08x}")


def _in_language(shared: jinja2.Environment, language: str) -> jinja2.Environment:
    """A message is trusted HTML. Its values are escaped."""
    look_up = cache(lambda message: Markup(gettext(message)))
    look_up_plural = lru_cache(4096)(lambda *forms_and_count: Markup(ngettext(*forms_and_count)))

    def translate(message: str, **values: object) -> Markup:
        return look_up(message) % values if values else look_up(message)

    def translate_plural(singular: str, plural: str, count: int, **values: object) -> Markup:
        return look_up_plural(singular, plural, count) % (values | {"count": number(count)})

    # Some languages put a space before the sign.
    marks = separators(language) | {ord("%"): gettext("%(number)s%%") % {"number": ""}}

    def local(write: Callable[..., str]) -> Callable[..., str]:
        """`ratings.wording` writes English."""
        if language == settings.LANGUAGE_CODE:
            return write
        return lambda *values, **options: write(*values, **options).translate(marks)

    number = local(wording.number)
    env = shared.overlay()
    env.filters = shared.filters | {
        name: local(getattr(wording, name)) for name in ("number", "signed", "percent", "chance")
    }
    env.globals = {
        **shared.globals,
        "_": translate,
        "ngettext": translate_plural,
        "language": language,
        "script_texts": _script_texts(language),
    }
    return env


class Templates(Jinja2):
    """Each language has an environment of its own, which looks each text up only once.

    Asking Django every time would make a leaderboard a quarter slower.
    """

    @property
    def env(self) -> jinja2.Environment:
        return self._environments(get_language())

    @env.setter
    def env(self, shared: jinja2.Environment) -> None:
        self._environments = cache(partial(_in_language, shared))
