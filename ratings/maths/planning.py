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


def plan_for(aim: str, items: int, invited: int = 0) -> Plan:
    """The votes are shared among the `invited`, if there are any. Nobody judges a pair twice."""
    if aim == "sort":
        clicks = sorting.clicks_for(items)
        return Plan(clicks, 1, clicks, for_top=sorting.clicks_for_top(items))
    votes, pairs = _votes_needed(aim, items), items * (items - 1) // 2
    each = max(min(math.ceil(votes / invited) if invited else _USUAL_QUOTA, pairs), 1)
    top = pairing.top_size(items) if aim == pairing.Aim.WINNERS else 0
    return Plan(votes, math.ceil(votes / each), each, top)
