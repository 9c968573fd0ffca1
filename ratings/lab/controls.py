"""Bounded controls whose values live in the query string. Drawn by `lab/controls.html`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpRequest, QueryDict


@dataclass(frozen=True)
class Number:
    label: str
    default: float
    low: float
    high: float
    step: float = 1
    """Of the slider. The box beside it takes anything in range."""
    whole: bool = True
    slider: tuple[float, float] | None = None
    """The useful part of a wide range."""

    @property
    def rule(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"

    def clean(self, text: str) -> Any:
        field = forms.IntegerField if self.whole else forms.FloatField
        bounds = [MinValueValidator(self.low), MaxValueValidator(self.high)]
        value = field(validators=bounds).clean(text)
        # 1500, not 1500.0, in the address.
        return int(value) if value == int(value) else value


@dataclass(frozen=True)
class Choice:
    label: str
    default: str
    options: Mapping[str, str]
    """Labels by value."""

    @property
    def rule(self) -> str:
        return "one of " + ", ".join(self.options)

    def clean(self, text: str) -> Any:
        return forms.ChoiceField(choices=self.options).clean(text)


SEED = Number("Seed", 1, 1, 9999)


class Panel:
    """A page's controls, set from the request. A bad value is reported, and its default used.

    Without JavaScript a button arrives as `set` or `add`, holding a query string of changes.
    """

    def __init__(self, request: HttpRequest, controls: Mapping[str, Number | Choice]) -> None:
        self.path = request.path
        self.controls = controls
        self.values: dict[str, Any] = {name: control.default for name, control in controls.items()}
        self.problems: list[str] = []
        self.from_controls = request.headers.get("HX-Trigger") == "panel"
        """Whether the controls themselves sent this request, and so are to be left in place."""
        self.pressed = "set" in request.GET or "add" in request.GET
        given = request.GET.dict() | QueryDict(request.GET.get("set")).dict()
        additions = QueryDict(request.GET.get("add"))
        for name, control in controls.items():
            try:
                if name in given:
                    self.values[name] = control.clean(given[name])
                if name in additions and isinstance(control, Number):
                    total = self.values[name] + control.clean(additions[name])
                    self.values[name] = min(total, control.high)
            except ValidationError:
                self.problems.append(
                    f"“{control.label}” must be {control.rule}, so {self.values[name]} is used."
                )

    @property
    def changed(self) -> dict[str, Any]:
        return {k: value for k, value in self.values.items() if value != self.controls[k].default}

    def address(self) -> str:
        """The shortest address that shows this state."""
        return f"{self.path}?{urlencode(self.changed)}" if self.changed else self.path
