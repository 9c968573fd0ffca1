"""Issues ballots, so that a voter always has the next few."""

from collections.abc import Iterator

from ratings.formats.folding import folded
from ratings.maths import pairing
from ratings.maths.exposure import ExposureCounts
from ratings.maths.pairing import Pair
from ratings.models import Results
from ratings.models.database import batches
from ratings.voting import pools, sorting
from ratings.voting.ballots import Ballot
from ratings.voting.context import BallotItem, VoterContext, may_meet
from ratings.voting.pools import Pool, rng
from ratings.voting.sql import Statements

PENDING_BALLOTS = 3
"""The ballot on show and two more, whose pictures load while the voter looks at the first."""

_MOST_ITEMS = 2000
_LONGEST_KEPT = 20_000
"""Characters of HTML, which bounds the memory that `_items` takes."""
_RANDOM_AMONG_SYSTEMS = 0.3
"""So that every two systems meet, for the table of head to head."""

_items: dict[tuple[int, int], BallotItem] = {}
"""By `items_stamp` and number, so none is ever stale."""


def own_items(db: Statements, voter: VoterContext) -> set[int]:
    """An invited author never judges these."""
    return db.items_by(voter, folded(voter.name)) if voter.invited else set()


def issue(db: Statements, voter: VoterContext, barred: set[int]) -> dict[int, BallotItem]:
    """Withdraw ballots that no longer hold, add new ones, and return the items of all."""
    if voter.contest.is_sorted:
        return ballot_items(db, voter, sorting.issue(db, voter, barred))
    quota = voter.contest.quota
    wanted = PENDING_BALLOTS if quota is None else max(0, min(PENDING_BALLOTS, quota - voter.votes))
    if wanted < PENDING_BALLOTS:
        del voter.pending_ballots[wanted:]
    barred = barred.copy()
    while True:
        voter.pending_ballots = [
            b for b in voter.pending_ballots if b.left not in barred and b.right not in barred
        ]
        while len(voter.pending_ballots) < wanted and (pair := _next_pair(db, voter, barred)):
            voter.last_serial += 1
            voter.pending_ballots.append(Ballot(voter.last_serial, *pair))
            voter.exposure.issued(pair.left, pair.right)
        numbers = {
            number for ballot in voter.pending_ballots for number in (ballot.left, ballot.right)
        }
        items = ballot_items(db, voter, numbers)
        barred |= numbers - items.keys()
        holding = [
            ballot
            for ballot in voter.pending_ballots
            if ballot.left in items
            and ballot.right in items
            and may_meet(items[ballot.left], items[ballot.right])
        ]
        if len(holding) == len(voter.pending_ballots):
            return items
        voter.pending_ballots = holding


def ballot_items(db: Statements, voter: VoterContext, numbers: set[int]) -> dict[int, BallotItem]:
    """Those that are still in the contest."""
    stamp = voter.counters.items_stamp
    found = {number: item for number in numbers if (item := _items.get((stamp, number)))}
    if missing := numbers - found.keys():
        if len(_items) > _MOST_ITEMS:
            _items.clear()
        found |= db.ballot_items(voter, missing)
        _items.update({(stamp, n): item for n, item in found.items() if _is_short(item)})
    return found


def _is_short(item: BallotItem) -> bool:
    return len(item.html or "") + len((item.prompt and item.prompt.html) or "") <= _LONGEST_KEPT


def _next_pair(db: Statements, voter: VoterContext, barred: set[int]) -> Pair | None:
    earned = None
    if voter.contest.results != Results.LIVE:
        earned = not voter.excluded and pairing.is_earned(voter.votes, voter.earned_ballots)
        voter.earned_ballots += earned
    if voter.counters.last_system and rng.random() < _RANDOM_AMONG_SYSTEMS:
        earned = False
    for pool in pools.in_turn(db, voter):
        if pair := _pair_from(db, voter, pool, barred, earned):
            return pair
    return None


def _pair_from(
    db: Statements, voter: VoterContext, pool: Pool, barred: set[int], earned: bool | None
) -> Pair | None:
    exposure, members = voter.exposure, pool.members
    held = [{ballot.left, ballot.right} for ballot in voter.pending_ballots]

    def are_rivals(one: int, other: int) -> bool:
        return {one, other} not in held and (members is None or members[one] != members[other])

    # A voter cannot tell which system an item is of, so there is no backing one to limit.
    limited_by = ExposureCounts() if voter.counters.last_system else exposure
    for pair in pool.matchmaker.proposals(limited_by, rng, earned=earned):
        left, right, _ = pair
        if left in barred or right in barred or not are_rivals(left, right):
            continue
        may_be_judged = exposure.may_have_seen(left) and exposure.may_have_seen(right)
        if not (may_be_judged and db.judged_against(voter, left, [right])):
            pool.matchmaker.issued(pair)
            return pair

    def remaining_pairs(items: list[int]) -> Iterator[Pair]:
        """The exact search, for a voter who has judged most of the pairs."""
        for item, others in pairing.remaining_pairs(
            [i for i in items if i not in barred], exposure, rng
        ):
            for batch in batches((o for o in others if are_rivals(item, o)), pairing.POOL_SIZE):
                judged = db.judged_against(voter, item, batch)
                for other in batch:
                    if other not in judged:
                        yield pairing.on_random_sides(item, other, False, rng)

    leftover = next(remaining_pairs(pool.items), None)
    size = voter.counters.active_items if members is None else len(members)
    if leftover is None and len(pool.items) < size:
        return next(remaining_pairs(list(members or db.active_numbers(voter))), None)
    return leftover
