"""The contests that `serve --demo` makes, once."""

from pathlib import Path

import numpy as np
from django.db import transaction

from ratings.editing import contests
from ratings.formats.reading import Reading
from ratings.formats.vote_logs import VoteLog
from ratings.imports.item_import import import_items
from ratings.imports.vote_import import import_votes
from ratings.maths import simulated
from ratings.models import Contest, Installation, State

_VOTES = 400
_VOTERS = 16
_DEVIATION = 200

_FOLDER = Path(__file__).parent


def make_demo() -> None:
    """One transaction, so that a first start that is cut short leaves no half a demo."""
    with transaction.atomic():
        if not Installation.objects.filter(demo_made=False).update(demo_made=True):
            return
        styles = _contest("Ways to explain", "Which answer helps you more?", offers_both_bad=True)
        import_items(styles, [_FOLDER / "explanations.jsonl"])

        inventions = _contest("Inventions", "Which invention changed life more?")
        import_items(inventions, [_FOLDER / "inventions.txt"])

        posters = _contest("Posters", "Which would you hang on your wall?", simulated=True)
        import_items(posters, [_FOLDER / "posters"])
        titles = list(posters.items.order_by("number").values_list("title", flat=True))
        import_votes(posters, _simulated_votes(titles), Reading("Simulated votes"))


def _contest(title: str, question: str, **settings: bool) -> Contest:
    contest = Contest(title=title, question=question, state=State.OPEN, **settings)
    return contests.create(contest)


def _simulated_votes(titles: list[str]) -> VoteLog:
    log = simulated.contest(len(titles), _DEVIATION, _VOTES, seed=3).log
    return VoteLog(
        titles=titles,
        ids=[""] * len(titles),
        groups=[""],
        group=np.zeros(_VOTES, np.int32),
        voters=[f"Simulated voter {number + 1}" for number in range(_VOTERS)],
        left=log.left.astype(np.int32),
        right=log.right.astype(np.int32),
        outcome=log.outcome.astype(np.int8),
        voter=np.arange(_VOTES, dtype=np.int32) * _VOTERS // _VOTES,
        time=np.full(_VOTES, np.nan),
    )
