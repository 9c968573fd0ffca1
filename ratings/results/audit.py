"""How the voting went: who took part and when, and whether they played fair."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Q

from ratings.maths import bradley_terry, fair_play
from ratings.maths.fair_play import VoterChecks
from ratings.maths.log import Flags, Floats, Ints, Log
from ratings.maths.side_bias import Bias, left_bias
from ratings.models import Contest, Job
from ratings.models.database import consistent_read, rows_of
from ratings.results.cache import Cached, Snapshot
from ratings.voting import vote_log
from ratings.voting.counting import EXCLUDED, HAS_ANSWERED, NOBODY, void_voters

_MOST_BARS = 30
_MOST_ABSENT = 200
_STEP_SECONDS = (60, 300, 900, 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400)
_PEOPLE = [
    ("id", "i8"),
    *[(flag, "?") for flag in ("excluded", "imported", "sides_known")],
    ("skips", "i8"),
    ("address", "U32"),
]


@dataclass(frozen=True)
class Timeline:
    """Votes in equal spans of time."""

    start: int
    step: int
    votes: list[int]


@dataclass(frozen=True)
class Audit:
    voter_ids: Ints
    checks: VoterChecks
    """Indexed like `voter_ids`. Excluded voters are checked too, so that the reason still shows."""
    listing: Ints
    """The indexes of those who voted: the flagged first, then the busiest."""
    suspects: list[int]
    """The ids of flagged voters who are not excluded."""
    voters: int
    excluded: list[int]
    visitors: int
    """Those with a row who were issued a ballot. Down to the median, none is imported."""
    visitors_voting: int
    skip_rate: float | None
    median_votes: float | None
    absent: list[str]
    """The first of the invited who have not voted."""
    absent_count: int
    invited: int
    timeline: Timeline | None
    bias: Bias | None


def compute(contest: Contest) -> Audit:
    unseen = void_voters(excluded=NOBODY)
    present = contest.voters.exclude(unseen)
    taking_part = present.filter(HAS_ANSWERED | Q(imported=True) | EXCLUDED)
    columns = taking_part.order_by("pk").values_list(*(name for name, _ in _PEOPLE))
    with consistent_read():
        people, last = np.array(rows_of(columns), _PEOPLE), vote_log.last_vote_id(contest)
        gone = vote_log.voter_ids(contest, unseen)
        visitors = present.filter(last_serial__gt=0, excluded=False).count()
    cast = vote_log.read(contest, 0, last, without=gone, timed=True)
    voter = np.searchsorted(people["id"], cast.voter)
    counts, sided = ~people["excluded"][voter], people["sides_known"][voter]

    ratings = bradley_terry.fit(cast.log[counts]).rating
    address = np.unique(people["address"], return_inverse=True)[1]
    address[people["address"] == ""] = -1
    checks = fair_play.check_voters(_shuffled(cast.log, ~sided), voter, cast.time, ratings, address)
    checks.left_share[~people["sides_known"]] = np.nan

    flagged = np.zeros(len(people), dtype=bool)
    flagged[list(checks.reasons)] = True
    order = np.lexsort((-checks.votes, ~flagged))
    visited = ~people["imported"] & ~people["excluded"]
    own_votes, skips = checks.votes[visited], int(people["skips"][visited].sum())
    invited = present.filter(invited=True, revoked=False)
    absent = invited.filter(votes=0).order_by("name").values_list("name", flat=True)
    return Audit(
        voter_ids=people["id"].copy(),
        checks=checks,
        listing=order[checks.votes[order] > 0],
        suspects=people["id"][flagged & ~people["excluded"]].tolist(),
        voters=int(((checks.votes > 0) & ~people["excluded"]).sum()),
        excluded=people["id"][people["excluded"]].tolist(),
        visitors=visitors,
        visitors_voting=int(np.count_nonzero(own_votes)),
        skip_rate=skips / (skips + int(own_votes.sum())) if skips or own_votes.any() else None,
        median_votes=float(np.median(own_votes[own_votes > 0])) if own_votes.any() else None,
        absent=list(absent[:_MOST_ABSENT]),
        absent_count=absent.count(),
        invited=invited.count(),
        timeline=_timeline(cast.time[counts]),
        bias=_bias(cast.log[counts & sided], ratings),
    )


def _shuffled(log: Log, unsided: Flags) -> Log:
    """A log of winners and losers has every winner on the left, which is no voter's fault."""
    swap = unsided & (np.random.default_rng(0).random(len(log)) < 0.5)
    left, right = np.where(swap, log.right, log.left), np.where(swap, log.left, log.right)
    return Log(log.size, left, right, np.where(swap, 2 - log.outcome, log.outcome))


def _bias(log: Log, ratings: Floats) -> Bias | None:
    return left_bias(log, ratings) if len(log) else None


def _timeline(times: Floats) -> Timeline | None:
    times = times[~np.isnan(times)]
    if not len(times):
        return None
    step = next((s for s in _STEP_SECONDS if np.ptp(times) / s < _MOST_BARS), _STEP_SECONDS[-1])
    slots = (times // step).astype(np.int64)
    first = int(slots.min())
    return Timeline(first * step, step, np.bincount(slots - first, minlength=6).tolist())


AUDIT = Cached(Job.Kind.AUDIT, Snapshot[Audit], compute)
