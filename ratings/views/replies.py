"""What a voter is shown and told. The voting page and the embed both use it."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template import engines
from django.utils.translation import gettext as _

from ratings import wording
from ratings.errors import N_
from ratings.models import Choice, Results
from ratings.views.pages import error_page
from ratings.voting import undoing
from ratings.voting.cast import Receipt, Result

_MESSAGES = {
    Result.SAVED: N_("Saved."),
    Result.SAVED_BEFORE: N_("Saved."),
    Result.ANSWERED_OTHERWISE: N_("You had answered that pair already. Your first answer stands."),
    Result.WITHDRAWN: N_("That pair was withdrawn, so your click was not counted."),
    Result.NOT_OURS: N_("That ballot is not valid, so your click was not counted."),
    Result.CLOSED: N_("Voting has closed, so your click was not counted."),
    Result.UNDONE: N_("Undone. Here is that pair again."),
    Result.TOO_LATE: N_("It is too late to undo that vote."),
}
_STATUS = {Result.NOT_OURS: 400, Result.CLOSED: 409}


@dataclass(slots=True)
class BallotTarget:
    """Where ballots are sent, and the hidden field that vouches for the sender."""

    url: str
    field: str
    value: str
    embedded: bool = False


def message(receipt: Receipt) -> str:
    if receipt.choice == Choice.SKIP:
        return _("Skipped.")
    if receipt.points is None or receipt.voter.contest.results != Results.LIVE:
        return _(_MESSAGES[receipt.result]) if receipt.result in _MESSAGES else ""
    left, right = map(_points, receipt.points)
    if receipt.choice == Choice.TIE:
        text = _("Saved as a tie. Left %(left)s, right %(right)s points.")
        return text % {"left": left, "right": right}
    won, lost = (left, right) if receipt.choice == Choice.LEFT else (right, left)
    return _("Saved. Your pick %(won)s, the other %(lost)s points.") % {"won": won, "lost": lost}


def _points(change: float) -> str:
    return wording.signed(change, 0 if abs(change) >= 9.5 else 1)


def context(target: BallotTarget, receipt: Receipt, message: str) -> dict[str, Any]:
    return {
        "target": target,
        "receipt": receipt,
        "contest": receipt.voter.contest,
        "message": message,
        "undo_seconds": undoing.UNDO_SECONDS,
        "undo_left": undoing.seconds_left(receipt.voter),
    }


def reply(target: BallotTarget, receipt: Receipt) -> HttpResponse:
    """For htmx: the ballots that the page lacks, and a word about the last click."""
    # Calling a macro skips building a context, which costs as much as rendering.
    macros = engines["jinja2"].env.get_template("parts/ballots.html").module  # type: ignore[attr-defined]
    html = macros.reply(target, receipt, message(receipt))
    return HttpResponse(
        html, status=_STATUS.get(receipt.result, 200), headers={"Cache-Control": "no-store"}
    )


def unknown_voter(request: HttpRequest) -> HttpResponse:
    return error_page(
        request,
        400,
        _("That click was not counted"),
        _("This site no longer knows you as a voter."),
    )
