import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ratings.maths.elo import Outcome
from ratings.maths.log import Log
from ratings.maths.meetings import Meetings
from tests.maths.logs import random_pairs


def test_votes_are_summed_by_pair_whichever_side_the_items_were_on():
    votes = [
        (7, 2, Outcome.RIGHT),
        (4, 7, Outcome.RIGHT),
        (2, 7, Outcome.TIE),
        (2, 7, Outcome.LEFT),
    ]
    meetings = Meetings.of(Log.of(9, votes))
    assert meetings.items.tolist() == [2, 4, 7]
    assert (meetings.first.tolist(), meetings.second.tolist()) == ([0, 1], [2, 2])
    assert (meetings.votes.tolist(), meetings.score.tolist()) == ([3, 1], [2.5, 0])


@pytest.mark.parametrize("votes", [1, 300, 550, 700, 3000])
def test_groups_agree_with_scipy_and_come_largest_first(votes):
    meetings = Meetings.of(random_pairs(1000, votes, seed=votes)[1])
    links = coo_array((meetings.votes, (meetings.first, meetings.second)), (meetings.size,) * 2)
    count, theirs = connected_components(links, directed=False)
    ours = meetings.groups()
    assert len(set(zip(ours, theirs, strict=True))) == count == ours.max() + 1
    assert (np.diff(np.bincount(ours)) <= 0).all()
