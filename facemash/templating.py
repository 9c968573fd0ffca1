"""The Jinja environment: what every template can call."""

from datetime import UTC, datetime
from typing import Any

import jinja2
from django.contrib.messages import get_messages
from django.urls import reverse
from markupsafe import Markup

from facemash.static_files import static_url
from ratings import wording


def _url(name: str, *args: object, **query: object) -> str:
    """Keyword arguments become the query string, less those that are None or empty."""
    kept: dict[str, Any] = {key: value for key, value in query.items() if value not in (None, "")}
    return reverse(name, args=args, query=kept)


def _moment(when: datetime | float) -> Markup:
    """A time in UTC, which `site.js` turns into the reader's own."""
    if not isinstance(when, datetime):
        when = datetime.fromtimestamp(when, UTC)
    return Markup('<time datetime="{}">{} {:%b %Y, %H:%M} UTC</time>').format(
        when.isoformat(timespec="seconds"), when.day, when
    )


def environment(**options: Any) -> jinja2.Environment:
    options |= {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    env = jinja2.Environment(**options)
    env.globals.update(url=_url, static=static_url, get_messages=get_messages)
    env.filters.update(
        number=wording.number,
        signed=wording.signed,
        percent=wording.percent,
        chance=wording.chance,
        counted=wording.counted,
        moment=_moment,
    )
    return env
