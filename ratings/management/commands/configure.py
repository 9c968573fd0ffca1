from argparse import ArgumentParser
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.management import CommandError

from ratings.editing import contests
from ratings.editing.forms import SettingsForm
from ratings.errors import quoted
from ratings.management.base import FacemashCommand, existing_contest
from ratings.models import Aim
from ratings.voting import corrections

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class _Form(SettingsForm):
    pairing = forms.ChoiceField(choices=[("adaptive", ""), ("random", "")])

    class Meta(SettingsForm.Meta):
        fields = ["slug", "state", *SettingsForm.Meta.fields]


_NAMES = [*_Form.Meta.fields, "fixed_k", "pairing"]


class Command(FacemashCommand):
    help = "Change a contest's settings, all or none, and print them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("changes", nargs="*", metavar="NAME=VALUE", help=", ".join(_NAMES))

    def handle(self, *, slug: str, changes: list[str], **options: Any) -> None:
        contest = existing_contest(slug)
        given = dict(map(_parsed, changes))
        if "pairing" in given:
            given["aim"] = _aim_with(given.pop("pairing"), given.get("aim", contest.aim))
        form = _Form(given, instance=existing_contest(slug))
        form.fields = {name: form.fields[name] for name in given}
        if not form.is_valid():
            problems = [f"{name}: {' '.join(map(str, each))}" for name, each in form.errors.items()]
            raise CommandError(f"{' '.join(problems)} Nothing was changed.")
        new = form.cleaned_data
        if (fixed_k := new.pop("fixed_k", contest.counters.fixed_k)) != contest.counters.fixed_k:
            with self.progress() as progress:
                corrections.set_k(contest, fixed_k, progress)
        if new:
            contests.update(contest, new)
        settings = vars(contest) | {"state": contest.current_state, "fixed_k": fixed_k}
        settings["pairing"] = "random" if contest.aim == Aim.RANDOM else "adaptive"
        for name in _NAMES:
            self.stdout.write(f"{name}={_printed(settings[name])}")


def _aim_with(pairing: str | bool, aim: str | bool) -> str | bool:
    """`pairing` says only whether the aim is random."""
    return Aim.RANDOM if pairing == "random" else Aim.WINNERS if aim == Aim.RANDOM else aim


def _parsed(change: str) -> tuple[str, str | bool]:
    name, equals, value = change.partition("=")
    name = name.strip().lower().replace("-", "_")
    if not equals:
        raise CommandError(f"{quoted(change)} is not NAME=VALUE.")
    if name not in _NAMES:
        raise CommandError(f"No setting is called {quoted(name)}. The names: {', '.join(_NAMES)}.")
    field, word = _Form.base_fields[name], value.strip().lower()
    choices: dict[str, Any]
    if isinstance(field, forms.BooleanField):
        choices = _TRUTHS
    elif isinstance(field, forms.ChoiceField):
        keys = dict(field.choices)  # type: ignore[arg-type]
        # "zh" is enough for "zh-hans".
        choices = {key.partition("-")[0]: key for key in keys} | {key: key for key in keys}
    else:
        return name, value
    if word not in choices:
        raise CommandError(
            f"{name} cannot be {quoted(value)}. Choose from: {', '.join(filter(None, choices))}."
        )
    return name, choices[word]


def _printed(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:g}"
        case datetime():
            return value.astimezone(UTC).isoformat(timespec="seconds")
    return "\\n".join(str(value).splitlines())
