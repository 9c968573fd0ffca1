import pytest
from django.db import transaction
from django.test import Client

from ratings.voting.replay import verify
from tests.factories import make_contest, reloaded
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db


def test_votes_can_share_a_commit_and_one_that_fails_spoils_no_other():
    contest = make_contest(3)
    first, failing, last = (Visitor(Client(), contest.url) for _ in range(3))
    with transaction.atomic():
        first.vote()
        with pytest.raises(OSError), transaction.atomic():
            failing.vote()
            raise OSError
        last.vote()
    assert (verify(contest).passed, reloaded(contest).counters.votes) == (True, 2)
    assert result_of(failing.send(failing.last, "left")) == "SAVED"
