"""Every competitor's ratings and how sure they are, at one moment."""

from dataclasses import dataclass, replace

import numpy as np

from ratings.maths import bradley_terry
from ratings.maths.averages import Liquidity
from ratings.maths.bradley_terry import Fit
from ratings.maths.certainty import Certainty, assess, reliability
from ratings.maths.elo import START
from ratings.maths.log import Flags, Floats, Ints
from ratings.models import Contest, ContestCounters, Job, Order, Rating
from ratings.models.database import consistent_read, rows_of
from ratings.results import competitors
from ratings.results.cache import Cached, Snapshot
from ratings.results.lists import Lists, average_places
from ratings.voting import vote_log

EQUAL_WITHIN = 1e-4
"""Ratings this close differ only by rounding, or by where the fit stopped."""


@dataclass(frozen=True, eq=False)
class Standings:
    """Arrays are by competitor number."""

    listed: Flags
    """On the leaderboard. Retired items stay in the fit, since their votes still count."""
    elo: Floats
    wins: Ints
    losses: Ints
    ties: Ints
    fit: Fit
    certainty: Certainty
    liquidity: Liquidity
    ranking: dict[str, Ints]
    """For each `Order`, the numbers of the listed items that have votes, best first."""
    rank: dict[str, Ints]
    """For each `Order`, every item's place from 1, or 0 if it has none. Equals share one."""
    components: int
    """How many sets the ranked items fall into, with no chain of votes between them."""
    reliability: float | None
    lists: Lists | None
    """Where voters sort."""

    @property
    def votes(self) -> Ints:
        return self.wins + self.losses + self.ties

    def unranked(self, order: str) -> Ints:
        return np.flatnonzero(self.listed & (self.rank[order] == 0))

    @property
    def points(self) -> Floats:
        return self.wins + self.ties / 2


def compute(contest: Contest, *, prior: bool = True) -> Standings:
    with consistent_read():
        read_votes = vote_log.counted_later(contest)
        generation = ContestCounters.objects.get(contest=contest).generation
        ratings = Rating.objects.filter(contest=contest, generation=generation)
        rated = np.array(rows_of(ratings.values_list("competitor", "elo"))).reshape(-1, 2)
        active = rows_of(competitors.listed(contest).values_list("number"))
    log = read_votes().log
    elo = np.full(log.size, START)
    elo[rated[:, 0].astype(int)] = rated[:, 1]
    is_listed = np.zeros(log.size, dtype=bool)
    is_listed[[number for (number,) in active]] = True

    fit = bradley_terry.fit(log, prior=prior)
    wins, losses, ties = log.tallies()
    counts = wins + losses + ties
    ranked = np.flatnonzero(is_listed & (counts > 0))
    scores = {Order.ELO.value: elo, Order.BRADLEY_TERRY.value: fit.rating.round(6)}
    lists = None
    if contest.is_sorted:
        lists = average_places(contest, log.size, set(np.flatnonzero(is_listed).tolist()))
    # Until somebody has a list, Elo stands in for it.
    has_lists = lists is not None and not np.isnan(lists.place).all()
    scores[Order.PLACE.value] = -lists.place if lists and has_lists else elo
    ranking = {}
    for by, score in scores.items():
        scored = ranked[~np.isnan(score[ranked])]
        ranking[by] = scored[np.argsort(-score[scored], kind="stable")]
    return Standings(
        listed=is_listed,
        elo=elo,
        wins=wins,
        losses=losses,
        ties=ties,
        fit=replace(fit, covariance=None),
        certainty=assess(fit, log, is_listed, contest.aim_in_force(contest.counters.fixed_k)),
        liquidity=Liquidity.scaled_to(float(np.median(counts[ranked])) if len(ranked) else 0),
        ranking=ranking,
        rank={by: _ranks(numbers, scores[by]) for by, numbers in ranking.items()},
        reliability=reliability(fit, is_listed),
        lists=lists,
        components=len(np.unique(fit.component[ranked])),
    )


def places_of(best_first: Floats) -> Ints:
    """As in sport: 1, 2, 2, 4."""
    is_lower = np.diff(best_first, prepend=np.inf) < -EQUAL_WITHIN
    places: Ints = np.maximum.accumulate(np.where(is_lower, np.arange(1, len(best_first) + 1), 0))
    return places


def _ranks(ranking: Ints, score: Floats) -> Ints:
    ranks = np.zeros(len(score), dtype=np.int64)
    ranks[ranking] = places_of(score[ranking])
    return ranks


STANDINGS = Cached(Job.Kind.STANDINGS, Snapshot[Standings], compute)
