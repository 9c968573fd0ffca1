from hypothesis import given, settings
from hypothesis import strategies as st

from ratings.maths.elo import Outcome
from ratings.maths.exposure import SLOTS, ExposureCounts, ExposureLimits

numbers = st.integers(1, 1_000_000)
ballots = st.lists(st.tuples(numbers, numbers, st.sampled_from(Outcome)), max_size=40)
seeded = settings(derandomize=True, deadline=None, max_examples=50)


def remembering(votes):
    exposure = ExposureCounts()
    for left, right, outcome in votes:
        exposure.issued(left, right)
        exposure.judged(left, right, outcome)
        exposure = ExposureCounts(bytes(exposure))
    return exposure


def test_the_stored_form_never_changes():
    stored = bytes(remembering([(1, 3, Outcome.LEFT), (514, 3, Outcome.TIE)]))
    assert stored == bytes.fromhex(
        "02000000 02000000  02020000 03000000 01000000 03000000  0000 0101 0100 02ff"
    )


@seeded
@given(ballots)
def test_a_dealt_item_is_never_denied(votes):
    exposure = remembering(votes)
    assert all(exposure.may_have_seen(item) for vote in votes for item in vote[:2])
    assert len(bytes(exposure)) <= 24 + 2 * SLOTS


@seeded
@given(ballots, st.sampled_from(Outcome))
def test_undo_takes_back_the_judgement(votes, outcome):
    exposure = remembering(votes)
    exposure.issued(5, 9)
    before = bytes(exposure)
    exposure.judged(5, 9, outcome)
    exposure.unjudged(5, 9, outcome)
    assert bytes(exposure) == before


def test_an_item_not_dealt_is_known_to_be_new():
    assert not remembering([(1, 2, Outcome.LEFT)]).may_have_seen(3)


def test_counts_stop_rather_than_wrap():
    exposure = remembering([(1, 2, Outcome.LEFT)] * 300)
    assert (exposure.times_shown(1), exposure.lead(1), exposure.lead(2)) == (255, 127, -127)


def test_an_item_rests_three_wins_up_or_down_unless_the_voter_is_alone():
    elsewhere = [(item, item + 1, Outcome.TIE) for item in range(10, 100, 2)]
    two, three = (remembering([(1, 2, Outcome.LEFT)] * wins + elsewhere) for wins in (2, 3))
    for item in (1, 2):
        assert ExposureLimits(two, 100, contest_votes=2000).admits(item)
        assert not ExposureLimits(three, 100, contest_votes=2000).admits(item)
        assert ExposureLimits(three, 100, contest_votes=three.votes).admits(item)


def test_an_item_rests_when_met_far_beyond_its_share():
    exposure = remembering(
        [(1, other, Outcome.TIE) for other in (2, 3, 4)] + [(5, 6, 1), (7, 8, 1)]
    )
    assert not ExposureLimits(exposure, 100).admits(1)
    assert ExposureLimits(exposure, 100).admits(2)
