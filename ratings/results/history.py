"""One competitor's votes: its rating over time, and its record against each opponent."""

from dataclasses import dataclass

import numpy as np
from django.db import connection

from ratings.maths.elo import START
from ratings.models import Contest, ContestCounters, MatchHistory, Rating
from ratings.models.database import consistent_read, rows_of
from ratings.results.competitors import Competitor, describe
from ratings.voting.sql import Statements

MOST_OPPONENTS = 50
_MOST_POINTS = 200


@dataclass(frozen=True)
class Opponent:
    competitor: Competitor | None
    """One that has left the contest keeps its record, but shows nothing of itself."""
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
        own = {"contest": contest, "generation": counters.generation, "competitor": number}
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
    met_most = numbers[most_met].astype(int).tolist()
    listed = {n: each for n, each in describe(contest, met_most).items() if each.is_listed}
    opponents = [
        Opponent(listed.get(opponent), wins=wins, losses=losses, ties=ties)
        for opponent, (losses, ties, wins) in zip(met_most, tallies[most_met].tolist(), strict=True)
    ]
    path = list(zip(shown.tolist(), ratings[shown].tolist(), strict=True))
    return RatingHistory(path, opponents, len(numbers))
