"""One item's votes: its rating over time, and its record against each opponent."""

from dataclasses import dataclass

import numpy as np
from django.db import connection

from ratings.maths.elo import START
from ratings.models import Contest, ContestCounters, MatchHistory, Rating, Status
from ratings.models.database import consistent_read, rows_of
from ratings.voting.sql import Statements

MOST_OPPONENTS = 50
_MOST_POINTS = 200


@dataclass(frozen=True)
class Opponent:
    number: int
    title: str
    picture: str | None
    wins: int
    losses: int
    ties: int


@dataclass(frozen=True)
class RatingHistory:
    path: list[tuple[int, float]]
    """The rating after so many of the item's votes, thinned to what a chart can show."""
    opponents: list[Opponent]
    """Those met most often, at most `MOST_OPPONENTS`."""
    opponents_met: int


def rating_history(contest: Contest, number: int) -> RatingHistory:
    with consistent_read():
        counters = ContestCounters.objects.get(contest=contest)
        own = {"contest": contest, "generation": counters.generation, "number": number}
        runs = MatchHistory.objects.filter(**own).order_by("pk").values_list("matches")
        replayed = np.frombuffer(b"".join(run for (run,) in rows_of(runs)), MatchHistory.MATCH)
        rating = Rating.objects.filter(**own).values_list("elo", "last_vote").first()
        now, last_vote = rating or (START, None)
        live = Statements(connection).match_history(number, last_vote)
    met, scored, before = np.array(live, dtype=np.float64).reshape(-1, 3).T

    ratings = np.concatenate([[START], replayed["elo_after"], before[1:], [now] * bool(len(live))])
    shown = np.unique(np.linspace(0, len(ratings) - 1, _MOST_POINTS).round().astype(int))

    numbers, index = np.unique(np.concatenate([replayed["opponent"], met]), return_inverse=True)
    half_points = np.concatenate([replayed["half_points"], scored]).astype(int)
    tallies = np.bincount(3 * index + half_points, minlength=3 * len(numbers)).reshape(-1, 3)
    most_met = np.argsort(-tallies.sum(axis=1), kind="stable")[:MOST_OPPONENTS]
    records = dict(
        zip(numbers[most_met].astype(int).tolist(), tallies[most_met].tolist(), strict=True)
    )
    path = list(zip(shown.tolist(), ratings[shown].tolist(), strict=True))
    return RatingHistory(path, _opponents(contest, records), len(numbers))


def _opponents(contest: Contest, records: dict[int, list[int]]) -> list[Opponent]:
    """An opponent that has left the contest keeps its record, but shows nothing of itself."""
    if not records:
        return []
    items = contest.items.filter(number__in=records, status=Status.ACTIVE)
    content = {row[0]: row for row in rows_of(items.values_list("number", "title", "picture"))}
    opponents = []
    for number, (losses, ties, wins) in records.items():
        shown, title, picture = content.get(number, (0, "A retired item", None))
        opponents.append(Opponent(shown, title, picture, wins, losses, ties))
    return opponents
