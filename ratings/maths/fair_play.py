"""Signs of careless or dishonest voting. A flag is evidence to weigh, not a verdict."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import bdtr, bdtrc, expit, ndtri

from ratings.maths.elo import POINTS_PER_LOGIT, START, Outcome
from ratings.maths.log import Flags, Floats, Ints, Log

_UNLIKELY = 0.004
"""Roughly the most often that any one test may accuse an honest voter or address."""

_ONE_SIDED = 0.75  # over many votes, the slight lean of honest people is unlikely too
_CONTRARY = 0.45
_HASTY_SECONDS = 0.4
_HASTY_VOTES = 10

_VISIT_LENGTHS = (1, 2, 3, 5, 8, 12, 20)
_FEWEST_COOKIES = 4
_POPULAR = 4  # times an even share of wins: adaptive pairing gives the best items about this much
_DEVOTED = 0.7
_GLANCE_VOTES = 3
_RELAY_VOTES = 12
_RELAY_SECONDS = 30.0
_RELAY_LENGTH = 10

# Precisions, in logits, of weak priors that keep unbeaten items and one-sided logs finite.
_RATING_PRIOR = 0.25
_BIAS_PRIOR = 0.01


class Kind(StrEnum):
    STUFFING = "stuffing"
    RELAY = "relay"
    SAME_SIDE = "same_side"
    CONTRARY = "contrary"
    HASTY = "hasty"


@dataclass(frozen=True)
class Reason:
    kind: Kind
    text: str
    """Plain words for an owner. "{item}" stands for the title of `item`."""
    item: int | None = None


@dataclass(frozen=True)
class VoterChecks:
    """Arrays by voter index, NaN where there is nothing to measure."""

    votes: Ints
    pace: Floats
    """Median seconds between votes."""
    left_share: Floats
    """Of the votes that were not ties."""
    agreement: Floats
    """Share of decisive votes that went to the item that the other voters rate higher."""
    reasons: dict[int, Reason]
    """The strongest reason for each flagged voter."""


@dataclass(frozen=True)
class Bias:
    """The chance that the left of two equal items wins, with its 95% interval."""

    share: float
    low: float
    high: float


Flagged = Iterator[tuple[int, Reason]]


def check_voters(
    log: Log, voter: Ints, time: Floats, ratings: Floats, address: Ints
) -> VoterChecks:
    """`voter` and `time` go by vote, `ratings` by item, `address` (-1 if unknown) by voter."""
    if not len(log) == len(voter) == len(time):
        raise ValueError("Every vote needs one voter and one time.")
    if len(voter) and not 0 <= voter.min() <= voter.max() < len(address):
        raise ValueError("Every voter needs an entry in the addresses.")

    def count(which: Flags) -> Ints:
        return np.bincount(voter[which], minlength=len(address))

    votes = np.bincount(voter, minlength=len(address))
    lefts, decisive = count(log.outcome == Outcome.LEFT), count(log.outcome != Outcome.TIE)
    accord = _others_margin(log, voter, ratings) * (log.outcome - Outcome.TIE)
    agreed, compared = count(accord > 0), count(accord != 0)
    pace = _pace(voter, time, len(address))
    weakest_first = [
        *_hasty(pace, votes),
        *_contrary(agreed, compared),
        *_same_side(lefts, decisive),
        *_relays(voter, time, votes, address, agreed, compared),
        *_stuffers(log, voter, votes, address, Outcome.RIGHT),
        *_stuffers(log, voter, votes, address, Outcome.LEFT),
    ]
    return VoterChecks(
        votes, pace, _share(lefts, decisive), _share(agreed, compared), dict(weakest_first)
    )


def left_bias(log: Log, ratings: Floats) -> Bias:
    """Fits an advantage for the left side together with the ratings, starting from `ratings`."""
    size = log.size + 1
    start = np.append(_logits(ratings), 0.0)
    prior = np.append(np.full(log.size, _RATING_PRIOR), _BIAS_PRIOR)

    def leads(values: Floats) -> Floats:
        lead: Floats = values[log.left] - values[log.right] + values[-1]
        return lead

    def totals(by_vote: Floats, right_sign: int = -1) -> Floats:
        by_item = np.bincount(log.left, by_vote, log.size)
        by_item = by_item + right_sign * np.bincount(log.right, by_vote, log.size)
        return np.append(by_item, by_vote.sum())

    def solve(weights: Floats, target: Floats) -> Floats:
        """Against the curvature, which is never built: it would take several times the memory."""

        def curved(values: Floats) -> Floats:
            image: Floats = totals(weights * leads(values)) + prior * values
            return image

        scaling = sparse.diags_array(1 / (totals(weights, right_sign=1) + prior))
        curvature = LinearOperator((size, size), curved, dtype=np.float64)
        solution: Floats = cg(curvature, target, M=scaling, rtol=1e-4)[0]
        return solution

    fitted = start.copy()
    for _ in range(50):
        chance = expit(leads(fitted))
        weights = chance * (1 - chance)
        step = solve(weights, totals(log.outcome / 2 - chance) - prior * (fitted - start))
        fitted += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    covariance = solve(weights, np.eye(1, size, log.size)[0])
    # Wilson's interval, on the logit scale. It holds up even when one side always wins.
    reach = 2 * math.asinh(ndtri(0.975) * math.sqrt(covariance[-1]) / 2)
    return Bias(*expit(fitted[-1] + np.array([0, -reach, reach])).tolist())


def _logits(ratings: Floats) -> Floats:
    return np.where(np.isnan(ratings), 0.0, (ratings - START) / POINTS_PER_LOGIT)


def _share(part: Ints, whole: Ints) -> Floats:
    return np.where(whole > 0, part / np.maximum(whole, 1), np.nan)


def _pace(voter: Ints, time: Floats, voters: int) -> Floats:
    order = np.lexsort((time, voter))
    gaps, owner = np.diff(time[order]), voter[order]
    usable = (owner[1:] == owner[:-1]) & ~np.isnan(gaps)
    gaps, owner = gaps[usable], owner[1:][usable]
    gaps = gaps[np.lexsort((gaps, owner))]
    timed, first, counts = np.unique(owner, return_index=True, return_counts=True)
    pace = np.full(voters, np.nan)
    pace[timed] = (gaps[first + (counts - 1) // 2] + gaps[first + counts // 2]) / 2
    return pace


def _others_margin(log: Log, voter: Ints, ratings: Floats) -> Floats:
    """For each vote, how far the left item leads without that voter's votes; 0 if unknown.

    A refit for each voter would take too long, so this takes one Newton step from the full fit.
    """
    logits = _logits(ratings)
    chance = expit(logits[log.left] - logits[log.right])
    surprise = log.outcome / 2 - chance
    item = np.concatenate([log.left, log.right])
    _, own = np.unique(np.tile(voter, 2) * log.size + item, return_inverse=True)

    def from_others(values: Floats) -> Floats:
        total: Floats = np.bincount(item, values)[item] - np.bincount(own, values)[own]
        return total

    weight = from_others(np.tile(chance * (1 - chance), 2))
    pull = from_others(np.concatenate([surprise, -surprise]))
    left, right = ((weight * logits[item] + pull) / (weight + 1)).reshape(2, -1)
    judged_by_others = (weight > 0).reshape(2, -1).all(axis=0)
    return np.where(judged_by_others, left - right, 0.0)


def _hasty(pace: Floats, votes: Ints) -> Flagged:
    timed = (votes >= _HASTY_VOTES) & ~np.isnan(pace)
    # Where most voters seem this fast, the times are not those of clicks: a batch upload, say.
    if timed.any() and np.median(pace[timed]) > 2 * _HASTY_SECONDS:
        for who in np.flatnonzero(timed & (pace < _HASTY_SECONDS)).tolist():
            text = f"Took about {pace[who]:.2f} seconds a vote, too fast to look at both items"
            yield who, Reason(Kind.HASTY, text)


def _contrary(agreed: Ints, compared: Ints) -> Flagged:
    unlikely = bdtr(agreed, compared, 0.5) < _UNLIKELY
    for who in np.flatnonzero(unlikely & (agreed < _CONTRARY * compared)).tolist():
        against = compared[who] - agreed[who]
        text = f"Went against the other voters in {against:,} of {compared[who]:,} votes"
        yield who, Reason(Kind.CONTRARY, text)


def _same_side(lefts: Ints, decisive: Ints) -> Flagged:
    for side, clicks in (("left", lefts), ("right", decisive - lefts)):
        unlikely = bdtrc(clicks - 1, decisive, 0.5) < _UNLIKELY
        for who in np.flatnonzero(unlikely & (clicks >= _ONE_SIDED * decisive)).tolist():
            text = f"Clicked the {side} side in {clicks[who]:,} of {decisive[who]:,} votes"
            yield who, Reason(Kind.SAME_SIDE, text)


def _relays(
    voter: Ints, time: Floats, votes: Ints, address: Ints, agreed: Ints, compared: Ints
) -> Flagged:
    """Long runs of brief visits from one address, each starting just after the last one ended.

    People who share an address overlap, and some of them stay.
    """
    first, last = np.full((2, len(votes)), np.nan)
    np.fmin.at(first, voter, time)
    np.fmax.at(last, voter, time)
    known = np.flatnonzero((address >= 0) & ~np.isnan(first))
    arrivals = known[np.lexsort((first[known], address[known]))]
    before, after = arrivals[:-1], arrivals[1:]
    wait = first[after] - last[before]
    follows = (address[before] == address[after]) & (wait >= 0) & (wait <= _RELAY_SECONDS)
    crowd = np.bincount(address[arrivals])[address[arrivals]]
    for most in (_RELAY_VOTES, _GLANCE_VOTES):
        brief = votes <= most
        run = np.zeros(len(arrivals), dtype=np.int64)
        run[1:] = np.cumsum(~(follows & brief[before] & brief[after]))
        length = np.bincount(run)[run]
        # The more of the other voters are brief, the longer the runs that chance alone will make.
        others = arrivals[length < _RELAY_LENGTH]
        usual = (brief[others].sum() + 1) / (len(others) + 2)
        flagged = (length >= _RELAY_LENGTH) & (crowd * usual**length < _UNLIKELY)
        if most > _GLANCE_VOTES:
            # Longer visits could be a queue at one device, so they must also look like guessing.
            hits, tries = (np.bincount(run, each[arrivals]) for each in (agreed, compared))
            guessing = (tries > 0) & (2 * hits - tries < 2 * np.sqrt(tries))
            flagged &= guessing[run] & (len(others) >= _RELAY_LENGTH)
        for who, size in zip(arrivals[flagged].tolist(), length[flagged].tolist(), strict=True):
            text = (
                f"One of {size:,} new voters at one network address who came straight after one "
                f"another and left within {most} votes"
            )
            yield who, Reason(Kind.RELAY, text)


def _stuffers(log: Log, voter: Ints, votes: Ints, address: Ints, wanted: Outcome) -> Flagged:
    """Brief voters at one address, too many of whom voted for one item (LEFT) or against (RIGHT).

    The server picks the pairs, so few honest brief voters even meet any one item. Each meaning of
    "brief" is tried, and the one that leaves most voters unexplained says who is flagged.
    """
    decisive = log.outcome != Outcome.TIE
    picked = np.where(log.outcome == wanted, log.left, log.right)[decisive]
    passed = np.where(log.outcome == wanted, log.right, log.left)[decisive]
    voter = voter[decisive]
    items = max(len(np.union1d(picked, passed)), 1)
    all_picks = np.bincount(picked, minlength=log.size)
    strongest: dict[int, tuple[float, Ints, int]] = {}
    for length in _VISIT_LENGTHS:
        brief = (address >= 0) & (votes > 0) & (votes <= length)
        crowds = np.bincount(address[brief])
        brief[brief] = crowds[address[brief]] >= _FEWEST_COOKIES
        theirs = brief[voter]
        who, place = voter[theirs], address[voter[theirs]]
        # A case is one item at one address.
        cases, picks = np.unique(place * log.size + picked[theirs], return_counts=True)
        passes = np.sort(place * log.size + passed[theirs])
        times_shown = (
            picks + np.searchsorted(passes, cases, "right") - np.searchsorted(passes, cases)
        )
        case_of_vote = np.searchsorted(cases, place * log.size + picked[theirs])
        case_of_backer, backer = np.divmod(np.unique(case_of_vote * len(votes) + who), len(votes))
        backers = np.bincount(case_of_backer, minlength=len(cases))
        crowd, cast = crowds[cases // log.size], np.bincount(place)[cases // log.size]

        elsewhere = (all_picks[cases % log.size] - picks) / (len(picked) - cast + items)
        rate = np.clip(elsewhere, min(_POPULAR / items, 0.9), 0.9)
        per_voter = 1 - (1 - rate) ** (cast / crowd)
        chance, surplus = bdtrc(backers - 1, crowd, per_voter), backers - crowd * per_voter
        suspect = (chance * items < _UNLIKELY) & (picks >= _DEVOTED * times_shown)
        ends = np.cumsum(backers)
        for index in np.flatnonzero(suspect & (backers >= _FEWEST_COOKIES)).tolist():
            case = int(cases[index])
            if case not in strongest or surplus[index] > strongest[case][0]:
                group = backer[ends[index] - backers[index] : ends[index]]
                strongest[case] = surplus[index], group, int(votes[group].max())
    for case, (_, group, length) in strongest.items():
        text = (
            f"One of {len(group):,} voters at one network address who voted "
            f"{'for' if wanted == Outcome.LEFT else 'against'} {{item}} and left "
            f"{'after one vote' if length == 1 else f'within {length} votes'}"
        )
        reason = Reason(Kind.STUFFING, text, case % log.size)
        yield from ((who, reason) for who in group.tolist())
