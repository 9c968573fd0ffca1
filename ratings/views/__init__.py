"""Thin views: check access, validate, call, respond."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils.module_loading import import_string


def lazy(name: str) -> Callable[..., HttpResponseBase]:
    """A view that is imported when it is first asked for.

    Most need NumPy, SciPy or Pillow, which would add half a second to a worker's start. Middleware
    cannot see the marks that decorators such as `csrf_exempt` leave on such a view.
    """

    def view(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response: HttpResponseBase = import_string(f"{__name__}.{name}")(request, **arguments)
        return response

    return view
