"""How many votes a contest will need, before it has any."""

import math
from typing import NamedTuple

from ratings.maths import pairing, sorting

_USUAL_QUOTA = 40


class Plan(NamedTuple):
    votes: int
    voters: int
    each: int
    top: int = 0
    """How many places are sought, where the aim is the winners."""
    for_top: int = 0
    """The most clicks that a sorter's top ten takes."""


def _votes_needed(aim: str, items: int) -> int:
    """To get 90% right, as fitted to simulations of fields with deviation 200."""
    if aim == pairing.Aim.WINNERS:
        votes = min(6 * items**2, 50 * items, 1300 + 8 * items)
    else:
        votes = (17 if aim == pairing.Aim.ORDER else 22) * items
    return round(votes, 2 - len(str(votes)))


def plan_for(aim: str, items: int, invited: int = 0, *, groups: int = 1, rounds: int = 1) -> Plan:
    """For `items` in each of `groups`, with the votes shared among any who are `invited`.

    A voter judges a pair at most `rounds` times: systems meet once on each prompt.
    """
    if aim == "sort":
        clicks = sorting.clicks_for(items)
        return Plan(clicks, 1, clicks, for_top=sorting.clicks_for_top(items))
    votes, pairs = groups * _votes_needed(aim, items), groups * rounds * items * (items - 1) // 2
    each = max(min(math.ceil(votes / invited) if invited else _USUAL_QUOTA, pairs), 1)
    top = pairing.top_size(items) if aim == pairing.Aim.WINNERS else 0
    return Plan(votes, math.ceil(votes / each), each, top)
