"""Nothing but `ratings.voting` writes votes and ratings."""

import traceback
from itertools import product

import pytest
from django.db import connection
from django.test import Client

from ratings.editing import contests, items
from ratings.models import MatchHistory, Rating, Status, Vote
from ratings.voting import clearing, corrections
from tests.factories import add_votes, make_contest, run_jobs
from tests.voters import Visitor

TABLES = [model._meta.db_table for model in (Vote, Rating, MatchHistory)]


@pytest.mark.once
def test_every_write_comes_through_it(db):
    writes = set()

    def note(write):
        is_ours = any("/ratings/voting/" in frame.filename for frame in traceback.extract_stack())
        writes.add((write, is_ours))

    connection.connection.create_function("note", 1, note)
    for table, verb in product(TABLES, ("INSERT", "UPDATE", "DELETE")):
        connection.connection.execute(
            f"CREATE TEMP TRIGGER {table}_{verb} AFTER {verb} ON {table} "
            f"BEGIN SELECT note('{verb} {table}'); END"
        )

    contest = add_votes(make_contest(4), [("Item 1", "Item 2", "left")])
    voter = Visitor(Client(), contest.url)
    voter.vote(), voter.vote(), voter.undo()
    corrections.set_excluded(contest, [contest.voters.earliest("pk").pk], True)
    clearing.clear(contest, 10**9)
    clearing.bring_back(contest, contest.clearings.get().pk)
    items.set_status(contest.items.first(), Status.DELETED)
    contests.delete(contest)
    run_jobs()

    assert len(writes) == 8, "only match histories are never updated"
    assert all(is_ours for _, is_ours in writes)
