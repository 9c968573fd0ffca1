"""Votes rate competitors, which need not be the items that were shown."""

import csv
import io
from itertools import product

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client

from ratings.editing import contests, items
from ratings.models import Contest, ContestCounters, Item, Status, Vote
from ratings.voting import corrections
from ratings.voting.replay import verify
from tests.factories import make_contest, reloaded, run_jobs
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db

SYSTEMS = ["Best", "Middling", "Worst"]


def exported(what):
    output = io.StringIO()
    call_command("export", "test", what, stdout=output, stderr=io.StringIO())
    return list(csv.DictReader(output.getvalue().splitlines()))


@pytest.fixture
def contest():
    """Three systems' answers to two prompts. Only those to the first are on the ballots."""
    answers = list(product((1, 2), (3, 2, 1)))
    contest = make_contest([f"{system}: answer {prompt}" for prompt, system in answers])
    for number, title in enumerate(SYSTEMS, 1):
        contest.systems.create(number=number, title=title)
    for number in (1, 2):
        contest.groups.create(number=number, title=f"Prompt {number}", prompt="Why?")
    for number, (prompt, system) in enumerate(answers, 1):
        contest.items.filter(number=number).update(competitor=system, group=prompt)
    ContestCounters.objects.update(last_system=len(SYSTEMS))
    show_only(contest, group=1)
    return reloaded(contest)


def show_only(contest, group):
    for item in contest.items.all():
        items.set_status(item, Status.ACTIVE if item.group == group else Status.RETIRED)


def judge_all(voter):
    voter.reload()
    while voter.pending_ballots:
        assert result_of(voter.prefer(lambda title: -int(title[0]))) == "SAVED"


def test_answers_to_two_prompts_rate_three_systems(contest, client):
    voter = Visitor(Client(), contest.url)
    judge_all(voter)
    show_only(contest, group=2)
    judge_all(voter)

    shown = {item.number: (item.competitor, item.group) for item in Item.objects.all()}
    for vote in Vote.objects.all():
        assert shown[vote.left_item] == (vote.left, vote.group)
        assert shown[vote.right_item] == (vote.right, vote.group)
    board = [(row["title"], row["wins"], row["losses"]) for row in exported("leaderboard")]
    assert board == [("Best", "4", "0"), ("Middling", "2", "2"), ("Worst", "0", "4")]
    assert {vote[side] for vote in exported("votes") for side in ("left", "right")} == set(SYSTEMS)
    page = client.get("/c/test/leaderboard/").text
    assert page.index("Best") < page.index("Middling") < page.index("Worst")
    assert verify(contest).passed

    assert result_of(voter.undo()) == "UNDONE"
    assert verify(contest).passed
    corrections.set_k(contest, 32)
    assert (verify(contest).passed, reloaded(contest).counters.votes) == (True, 5)

    contests.delete(contest)
    run_jobs()
    connection.check_constraints()
    assert not Contest.with_deleted.exists()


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
