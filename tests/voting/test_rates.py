import pytest
from django.test import Client

from ratings import rates
from ratings.models import RateLimitBucket, Vote, Voter
from tests.factories import make_contest
from tests.voters import Visitor

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _default_limits(settings):
    settings.RATE_FACTOR = 1


def test_a_limit_allows_its_burst_and_then_its_rate():
    limit, refilled_at = (
        rates.Limit("tries", "Try again in %(seconds)s s.", burst=3, per_hour=60),
        0,
    )
    for _ in range(3):
        refilled_at = limit.spend(refilled_at, 1000)
    with pytest.raises(rates.TooFast, match="Try again in 60 s"):
        limit.spend(refilled_at, 1000)
    assert limit.spend(refilled_at, 1060) == 1240


def test_a_script_is_slowed_and_its_refused_vote_is_not_spent():
    voter = Visitor(Client(), make_contest(100).url)
    saved = next(count for count in range(2000) if voter.vote().status_code == 429)
    assert rates.VOTES.burst <= saved == Vote.objects.count()
    Voter.objects.update(refilled_at=0)
    assert voter.send(voter.last, "left").status_code == 200
    assert Vote.objects.count() == saved + 1


def test_two_clicks_a_second_never_meet_the_limit():
    refilled_at = 0
    for click in range(10_000):
        refilled_at = rates.VOTES.spend(refilled_at, click / 2)
    assert refilled_at < 5000


def test_200_people_behind_one_address_all_vote_and_no_address_is_stored():
    contest = make_contest(20)
    for _ in range(200):
        assert Visitor(Client(REMOTE_ADDR="203.0.113.9"), contest.url).vote().status_code == 200
    stored = str([*Voter.objects.values(), *RateLimitBucket.objects.values()])
    assert "203.0.113" not in stored
    assert len(set(Voter.objects.values_list("address"))) == 1


def test_fresh_cookies_run_out_for_one_network_only(settings):
    settings.RATE_FACTOR = 0.005
    contest = make_contest()

    def first_vote(address):
        return Visitor(Client(REMOTE_ADDR=address), contest.url).vote().status_code

    assert [first_vote(f"2001:db8::{n}") for n in range(4)] == [200, 200, 200, 429]
    assert first_vote("2001:db8:1::1") == 200
