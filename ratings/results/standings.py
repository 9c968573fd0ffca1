"""Every competitor's ratings and how sure they are, at one moment."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from django.db.models import Value

from ratings.maths import bradley_terry, prompt_effects
from ratings.maths.averages import Liquidity
from ratings.maths.bradley_terry import Fit
from ratings.maths.certainty import Certainty, assess, assess_groups, reliability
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
    group: Ints
    """Where each group is ranked by itself, that of a listed item. Otherwise 0."""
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
    """For each `Order`, every item's place from 1, or 0 if it has none. Equals share one.

    Places count within a group.
    """
    components: int
    """How many sets a group's ranked items fall into, with no chain of votes between them."""
    reliability: float | None
    lists: Lists | None
    """Where voters sort."""

    @property
    def votes(self) -> Ints:
        return self.wins + self.losses + self.ties

    @property
    def is_by_prompt(self) -> bool:
        return self.fit.prompt_spread > 0

    @cached_property
    def ranked_in_group(self) -> Ints:
        """How many, by group."""
        return np.bincount(self.group[self.ranking[Order.ELO]], minlength=self.group.max() + 1)

    def unranked(self, order: str) -> Ints:
        return np.flatnonzero(self.listed & (self.rank[order] == 0))

    @property
    def points(self) -> Floats:
        return self.wins + self.ties / 2


def compute(contest: Contest, *, prior: bool = True) -> Standings:
    with consistent_read():
        counters = ContestCounters.objects.get(contest=contest)
        by_prompt = prior and not counters.ranks_by_group and contest.groups.exists()
        read_votes = vote_log.counted_later(contest, grouped=by_prompt)
        ratings = Rating.objects.filter(contest=contest, generation=counters.generation)
        rated = np.array(rows_of(ratings.values_list("competitor", "elo"))).reshape(-1, 2)
        own_group = "group" if counters.ranks_by_group else Value(0)
        active = rows_of(competitors.listed(contest).values_list("number", own_group))
    votes = read_votes()
    log = votes.log
    elo = np.full(log.size, START)
    elo[rated[:, 0].astype(int)] = rated[:, 1]
    is_listed = np.zeros(log.size, dtype=bool)
    numbers, group = [number for number, _ in active], np.zeros(log.size, np.int64)
    is_listed[numbers], group[numbers] = True, [own or 0 for _, own in active]

    if by_prompt and prompt_effects.applies(log, votes.group):
        fit = prompt_effects.fit(log, votes.group)
    else:
        fit = bradley_terry.fit(log, prior=prior)
    aim = contest.aim_in_force(counters.fixed_k)
    members = _by_group(np.flatnonzero(is_listed), group)
    wins, losses, ties = log.tallies()
    counts = wins + losses + ties
    ranked = np.flatnonzero(is_listed & (counts > 0))
    scores = {Order.ELO.value: elo, Order.BRADLEY_TERRY.value: fit.rating.round(6)}
    lists = None
    if contest.is_sorted:
        lists = average_places(contest, log.size, set(numbers))
    # Until somebody has a list, Elo stands in for it.
    has_lists = lists is not None and not np.isnan(lists.place).all()
    scores[Order.PLACE.value] = -lists.place if lists and has_lists else elo
    ranking = {}
    for by, score in scores.items():
        scored = ranked[~np.isnan(score[ranked])]
        ranking[by] = scored[np.argsort(-score[scored], kind="stable")]
    return Standings(
        listed=is_listed,
        group=group,
        elo=elo,
        wins=wins,
        losses=losses,
        ties=ties,
        fit=replace(fit, covariance=None),
        certainty=assess_groups(fit, log, members, aim)
        if len(members) > 1
        else assess(fit, log, is_listed, aim),
        liquidity=Liquidity.scaled_to(float(np.median(counts[ranked])) if len(ranked) else 0),
        ranking=ranking,
        rank={by: _ranks(own, scores[by], group) for by, own in ranking.items()},
        reliability=reliability(fit, is_listed),
        lists=lists,
        components=max(len(np.unique(fit.component[own])) for own in _by_group(ranked, group)),
    )


def places_of(best_first: Floats) -> Ints:
    """As in sport: 1, 2, 2, 4."""
    is_lower = np.diff(best_first, prepend=np.inf) < -EQUAL_WITHIN
    places: Ints = np.maximum.accumulate(np.where(is_lower, np.arange(1, len(best_first) + 1), 0))
    return places


def _by_group(numbers: Ints, group: Ints) -> list[Ints]:
    """Each keeps their order."""
    numbers = numbers[np.argsort(group[numbers], kind="stable")]
    return np.split(numbers, np.flatnonzero(np.diff(group[numbers])) + 1)


def _ranks(ranking: Ints, score: Floats, group: Ints) -> Ints:
    ranks = np.zeros(len(score), dtype=np.int64)
    for own in _by_group(ranking, group):
        ranks[own] = places_of(score[own])
    return ranks


STANDINGS = Cached(Job.Kind.STANDINGS, Snapshot[Standings], compute)
