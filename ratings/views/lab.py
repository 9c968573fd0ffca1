"""The lab's pages. A lesson's whole state is in its address."""

from importlib import import_module

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from ratings.lab.controls import Panel
from ratings.views.pages import page


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    return page(request, "lab/index.html", {})


@require_safe
def show(request: HttpRequest, lesson: str) -> HttpResponse:
    module = import_module(f"ratings.lab.{lesson}")
    panel = Panel(request, module.CONTROLS)
    if panel.pressed:
        return redirect(panel.address())
    context = {"lesson": lesson, "panel": panel, **module.context(**panel.values)}
    return page(request, f"lab/{lesson}.html", context)
