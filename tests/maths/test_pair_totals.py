import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ratings.maths.elo import Outcome
from ratings.maths.log import Log
from ratings.maths.pair_totals import PairTotals
from tests.maths.logs import random_pairs


def test_votes_are_summed_by_pair_whichever_side_the_items_were_on():
    votes = [
        (7, 2, Outcome.RIGHT),
        (4, 7, Outcome.RIGHT),
        (2, 7, Outcome.TIE),
        (2, 7, Outcome.LEFT),
    ]
    pairs = PairTotals.of(Log.of(9, votes))
    assert pairs.items.tolist() == [2, 4, 7]
    assert (pairs.first.tolist(), pairs.second.tolist()) == ([0, 1], [2, 2])
    assert (pairs.votes.tolist(), pairs.score.tolist()) == ([3, 1], [2.5, 0])


@pytest.mark.parametrize("votes", [1, 300, 550, 700, 3000])
def test_no_vote_crosses_components_which_come_largest_first(votes):
    pairs = PairTotals.of(random_pairs(1000, votes, seed=votes)[1])
    links = coo_array((pairs.votes, (pairs.first, pairs.second)), (pairs.size,) * 2)
    component = pairs.components()
    assert (component[pairs.first] == component[pairs.second]).all()
    assert component.max() + 1 == connected_components(links, directed=False)[0]
    assert (np.diff(np.bincount(component)) <= 0).all()
