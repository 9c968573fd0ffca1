"""Signs of careless or dishonest voting. A flag is evidence to weigh, not a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import bdtr, bdtrc, expit

from ratings.maths.elo import Outcome
from ratings.maths.log import Flags, Floats, Ints, Log
from ratings.maths.strengths import logits

_UNLIKELY = 0.004
"""Roughly the most often that any one test may accuse an honest voter or address."""

_ONE_SIDED = 0.75  # over many votes, the slight lean of honest people is unlikely too
_CONTRARY = 0.45
_GUESSING_EVIDENCE = 120
"""Log-odds times votes: an honest voter's odds stray less far upwards, the more votes they cast."""
_HASTY_SECONDS = 0.4
_HASTY_VOTES = 10

_VISIT_LENGTHS = (1, 2, 3, 5, 8, 12, 20)
_FEWEST_COOKIES = 4
_POPULAR = 4
"""Times an even share of wins. Looking for the winners gives the best items about this much."""
_PRIOR_VOTES = 10  # an item
_LEEWAY = 1.6  # since an item comes up more often at some times than at others
_DEVOTED = 0.7
_GLANCE_VOTES = 3
_RELAY_VOTES = 12
_RELAY_SECONDS = 30.0
_RELAY_LENGTH = 10


class Kind(StrEnum):
    STUFFING_FOR = "stuffing_for"
    STUFFING_AGAINST = "stuffing_against"
    RELAY = "relay"
    ALWAYS_LEFT = "always_left"
    ALWAYS_RIGHT = "always_right"
    CONTRARY = "contrary"
    GUESSING = "guessing"
    HASTY = "hasty"


@dataclass(frozen=True)
class Reason:
    kind: Kind
    count: int = 0
    """The votes that look wrong or, in a relay or stuffing, the voters who acted alike."""
    votes: int = 0
    """The votes that those are among, or the most that any of those voters cast."""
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
    infit: Floats
    """Squared surprises over their expected size. 1 is as expected, and above about 1.3 erratic."""
    reasons: dict[int, Reason]
    """The strongest reason for each flagged voter."""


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
    margin = _others_margin(log, voter, ratings)
    accord = margin * (log.outcome - Outcome.TIE)
    agreed, compared = count(accord > 0), count(accord != 0)
    pace = _pace(voter, time, len(address))
    weakest_first = [
        *_hasty(pace, votes),
        *_guessers(accord, voter, agreed, compared),
        *_contrary(agreed, compared),
        *_same_side(lefts, decisive),
        *_relays(voter, time, votes, address, agreed, compared),
        *_stuffers(log, voter, votes, address, Outcome.RIGHT),
        *_stuffers(log, voter, votes, address, Outcome.LEFT),
    ]
    return VoterChecks(
        votes=votes,
        pace=pace,
        left_share=_share(lefts, decisive),
        agreement=_share(agreed, compared),
        infit=_infit(log, voter, ratings, len(address)),
        reasons=dict(weakest_first),
    )


def _infit(log: Log, voter: Ints, ratings: Floats, voters: int) -> Floats:
    strength = logits(ratings)
    chance = expit(strength[log.left] - strength[log.right])
    surprise = np.bincount(voter, (log.outcome / 2 - chance) ** 2, voters)
    expected = np.bincount(voter, chance * (1 - chance), voters)
    return np.where(expected > 0, surprise / np.maximum(expected, 1e-300), np.nan)


def _guessers(accord: Floats, voter: Ints, agreed: Ints, compared: Ints) -> Flagged:
    """A likelihood-ratio test of tossing a coin against judging as the others do.

    `accord` is how far each pick leads without its voter's votes. Such leads are rough, so how much
    they foretell is learnt first, by logistic regression.
    """
    slope = 0.0
    for _ in range(5):
        chance = expit(slope * accord)
        slope += float(((1 - chance) @ accord) / ((chance * (1 - chance)) @ accord**2 + 1))
    log_odds = np.bincount(voter, np.logaddexp(0, -slope * accord) - np.log(2), len(agreed))
    is_guessing = (log_odds * compared > _GUESSING_EVIDENCE) & (slope > 0)
    for who in np.flatnonzero(is_guessing).tolist():
        yield who, Reason(Kind.GUESSING, int(agreed[who]), int(compared[who]))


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
    strength = logits(ratings)
    chance = expit(strength[log.left] - strength[log.right])
    surprise = log.outcome / 2 - chance
    item = np.concatenate([log.left, log.right])
    _, own = np.unique(np.tile(voter, 2) * log.size + item, return_inverse=True)

    def from_others(values: Floats) -> Floats:
        total: Floats = np.bincount(item, values)[item] - np.bincount(own, values)[own]
        return total

    weight = from_others(np.tile(chance * (1 - chance), 2))
    pull = from_others(np.concatenate([surprise, -surprise]))
    left, right = ((weight * strength[item] + pull) / (weight + 1)).reshape(2, -1)
    judged_by_others = (weight > 0).reshape(2, -1).all(axis=0)
    return np.where(judged_by_others, left - right, 0.0)


def _hasty(pace: Floats, votes: Ints) -> Flagged:
    timed = (votes >= _HASTY_VOTES) & ~np.isnan(pace)
    # Where most voters seem this fast, the times are not those of clicks: a batch upload, say.
    if timed.any() and np.median(pace[timed]) > 2 * _HASTY_SECONDS:
        for who in np.flatnonzero(timed & (pace < _HASTY_SECONDS)).tolist():
            yield who, Reason(Kind.HASTY)


def _contrary(agreed: Ints, compared: Ints) -> Flagged:
    unlikely = bdtr(agreed, compared, 0.5) < _UNLIKELY
    for who in np.flatnonzero(unlikely & (agreed < _CONTRARY * compared)).tolist():
        yield who, Reason(Kind.CONTRARY, int(compared[who] - agreed[who]), int(compared[who]))


def _same_side(lefts: Ints, decisive: Ints) -> Flagged:
    for kind, clicks in ((Kind.ALWAYS_LEFT, lefts), (Kind.ALWAYS_RIGHT, decisive - lefts)):
        unlikely = bdtrc(clicks - 1, decisive, 0.5) < _UNLIKELY
        for who in np.flatnonzero(unlikely & (clicks >= _ONE_SIDED * decisive)).tolist():
            yield who, Reason(kind, int(clicks[who]), int(decisive[who]))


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
            yield who, Reason(Kind.RELAY, size, most)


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
        appearances = (
            picks + np.searchsorted(passes, cases, "right") - np.searchsorted(passes, cases)
        )
        case_of_vote = np.searchsorted(cases, place * log.size + picked[theirs])
        case_of_backer, backer = np.divmod(np.unique(case_of_vote * len(votes) + who), len(votes))
        backers = np.bincount(case_of_backer, minlength=len(cases))
        crowd, cast = crowds[cases // log.size], np.bincount(place)[cases // log.size]

        # An item is taken to be popular until many other votes have shown that it is not.
        elsewhere = all_picks[cases % log.size] - picks + _POPULAR * _PRIOR_VOTES
        rate = elsewhere / (len(picked) - cast + _PRIOR_VOTES * items)
        rate = np.minimum(_LEEWAY * rate, 0.9)
        per_voter = 1 - (1 - rate) ** (cast / crowd)
        chance, surplus = bdtrc(backers - 1, crowd, per_voter), backers - crowd * per_voter
        suspect = (chance * items < _UNLIKELY) & (picks >= _DEVOTED * appearances)
        ends = np.cumsum(backers)
        for index in np.flatnonzero(suspect & (backers >= _FEWEST_COOKIES)).tolist():
            case = int(cases[index])
            if case not in strongest or surplus[index] > strongest[case][0]:
                stuffers = backer[ends[index] - backers[index] : ends[index]]
                strongest[case] = surplus[index], stuffers, int(votes[stuffers].max())
    kind = Kind.STUFFING_FOR if wanted == Outcome.LEFT else Kind.STUFFING_AGAINST
    for case, (_, stuffers, length) in strongest.items():
        reason = Reason(kind, len(stuffers), length, item=case % log.size)
        yield from ((who, reason) for who in stuffers.tolist())
