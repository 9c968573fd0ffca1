"""What a voter is shown and told. The voting page and the embed both use it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.template import engines
from django.utils.translation import gettext as _

from ratings.errors import N_
from ratings.maths.elo import expected
from ratings.models import Choice, Contest
from ratings.views.pages import error_page
from ratings.voting import undoing
from ratings.voting.cast import Move, Receipt, Result
from ratings.voting.context import BallotItem, VoterContext
from ratings.wording import short

_MESSAGES = {
    Result.SAVED: N_("Saved."),
    Result.SAVED_BEFORE: N_("Saved."),
    Result.ANSWERED_OTHERWISE: N_("You had answered that pair already. Your first answer stands."),
    Result.WITHDRAWN: N_("That pair was withdrawn, so your click was not counted."),
    Result.NOT_OURS: N_("That ballot is not valid, so your click was not counted."),
    Result.CLOSED: N_("Voting has closed, so your click was not counted."),
    Result.UNDONE: N_("Undone. Here is that pair again."),
    Result.TOO_LATE: N_("It is too late to undo, so that answer stands."),
}
_STATUS = {Result.NOT_OURS: 400, Result.CLOSED: 409}


@dataclass(slots=True)
class BallotTarget:
    """Where ballots are sent, and the hidden field that vouches for the sender."""

    url: str
    field: str
    value: str
    embedded: bool = False

    def favourites(self, voter: VoterContext) -> str:
        """An embed's voter has no cookie to be known by."""
        contest = voter.contest
        return sharing_path(contest, voter.id) if self.embedded else f"{contest.url}mine/"


def sharing_path(contest: Contest, voter_id: int) -> str:
    """Shows a voter's favourites. It holds nothing of their key."""
    return f"{contest.url}picks/{_sharing(contest).sign(str(voter_id)).replace(':', '-')}/"


def sharer_of(contest: Contest, token: str) -> int:
    """The voter's id, or 0."""
    try:
        return int(_sharing(contest).unsign(token.replace("-", ":", 1)))
    except signing.BadSignature:
        return 0


def _sharing(contest: Contest) -> signing.Signer:
    return signing.Signer(salt=f"favourites {contest.pk}")


def message(receipt: Receipt) -> str:
    if receipt.choice == Choice.SKIP:
        return _("Skipped.")
    own = receipt.voter.sorting
    if own and own.has_top and own.latest and receipt.result is Result.SAVED:
        return _("Saved. Your top ten is ready.")
    if receipt.result is Result.UNDONE and not receipt.offers_again:
        return _("Undone. That pair will not come back.")
    if not receipt.moves:
        return _(_MESSAGES[receipt.result]) if receipt.result in _MESSAGES else ""
    left, right = receipt.moves
    if not (left.votes_before and right.votes_before):
        return _("Saved. Too new to say what others think.")
    share = round(100 * expected(left.before, right.before))
    if receipt.choice == Choice.TIE:
        return _("A tie. The crowd would split %(left)s to %(right)s.") % {
            "left": share,
            "right": 100 - share,
        }
    share = min(max(share if left.is_pick else 100 - share, 1), 99)
    return _("%(share)s%% of the crowd would agree.") % {"share": share}


def _news_salt(receipt: Receipt) -> str:
    return f"news of a click {receipt.voter.contest.pk}"


def signed_news(receipt: Receipt) -> str:
    """What a reply says of a click, for the page that follows it where there is no script."""
    moves = [
        move._replace(item=BallotItem(short(move.item.title, 60), "", "", move.item.file))
        for move in receipt.moves
    ]
    return signing.dumps([message(receipt), moves], salt=_news_salt(receipt), compress=True)


def context(target: BallotTarget, receipt: Receipt, news: str) -> dict[str, Any]:
    said, moves = "", list[Move]()
    with suppress(signing.BadSignature):
        loaded = signing.loads(news, salt=_news_salt(receipt), max_age=60)
        said, moves = msgspec.convert(loaded, tuple[str, list[Move]])
    return {
        "target": target,
        "receipt": receipt,
        "contest": receipt.voter.contest,
        "message": said,
        "moves": moves,
        "undo_seconds": undoing.SORTING_UNDO_SECONDS
        if receipt.voter.contest.is_sorted
        else undoing.UNDO_SECONDS,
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
