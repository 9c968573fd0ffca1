"""Pins what the benchmarks gained, by counting work rather than timing it."""

import random
import subprocess
import sys
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from ratings.imports.item_import import import_items
from ratings.voting import pools, sql
from tests.factories import add_votes, make_contest, picture_name, run_jobs
from tests.sites import ROOT
from tests.voters import Visitor, result_of

PAGES = {
    "/c/{}/leaderboard/": 7,
    "/c/{}/leaderboard/?order=bt": 6,
    "/c/{}/leaderboard/?q=item+1": 6,
    "/c/{}/items/3/": 14,
    "/manage/{}/": 10,
    "/manage/{}/items/": 9,
    "/manage/{}/voters/": 9,
}


@pytest.fixture
def contests(owner, monkeypatch):
    """A contest, and one with 30 times its items and votes. Both are larger than the pool."""
    monkeypatch.setattr(pools, "_POOL_SECONDS", 3600)
    pools.rng.seed(0)
    rng, made = random.Random(0), []
    for slug, size in {"small": 600, "large": 18_000}.items():
        pairs = (rng.sample(range(1, size + 1), 2) for _ in range(2 * size))
        contest = make_contest(size, pictures=1, slug=slug, owner=owner)
        made.append(add_votes(contest, [(f"Item {a}", f"Item {b}", "left") for a, b in pairs]))
    return made


@contextmanager
def database_work():
    """Counts hundreds of SQLite's instructions. PostgreSQL has no such counter: it stays at 1."""
    work = [1]
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: work.append(1), 100)
    yield work
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(None, 0)


def test_a_vote_takes_at_most_seven_statements_and_none_through_the_orm(db, monkeypatch):
    voter, statements = Visitor(Client(), make_contest(100).url), []
    voter.vote()
    run = sql.Statements._run

    def counting(self, text, values):
        # Asking whether a pair was judged depends on the draw, and only PostgreSQL must lock.
        if not text.endswith((sql._JUDGED, sql._LOCK_CONTEST)):
            statements.append(text)
        return run(self, text, values)

    monkeypatch.setattr(sql.Statements, "_run", counting)
    monkeypatch.setattr(pools, "_load", lambda db, voter, members, earlier, groups: earlier)
    with CaptureQueriesContext(connection) as orm:
        assert result_of(voter.vote()) == "SAVED"
    assert 0 < len(statements) <= 7
    assert [query["sql"] for query in orm if "SAVEPOINT" not in query["sql"]] == []


def test_work_does_not_grow_with_the_contest_or_the_voters_past(contests, owner_client):
    def work_of_votes(voter):
        with database_work() as work:
            for _ in range(200):
                assert voter.vote().status_code == 200
        return len(work)

    voters = [Visitor(Client(), contest.url) for contest in contests]
    small, large = map(work_of_votes, voters)
    veteran = [work_of_votes(voters[0]) for _ in range(3)][-1]
    assert max(large, veteran) <= 1.3 * small

    def cost_of_page(address):
        owner_client.get(address)
        run_jobs()
        owner_client.get(address)
        with database_work() as work, CaptureQueriesContext(connection) as queries:
            assert owner_client.get(address).status_code == 200
        return len(queries), len(work)

    picture = "/c/{}/pictures/320/" + "{picture}"
    for pattern, most_queries in (PAGES | {picture: 2}).items():
        (queries, small), (large_queries, large) = (
            cost_of_page(
                pattern.format(contest.slug, picture=picture_name(contest.items.get(number=1)))
            )
            for contest in contests
        )
        assert max(queries, large_queries) <= most_queries, pattern
        assert large <= 2 * small + 2, pattern


def test_starting_and_voting_need_no_heavy_library():
    code = (
        "import sys, facemash.wsgi, facemash.urls, facemash.management.commands.serve;"
        "print(*{'numpy', 'scipy', 'PIL', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b""


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_a_voter_who_has_judged_most_pairs_costs_little_more_than_a_new_one(db, monkeypatch):
    monkeypatch.setattr(pools, "_POOL_SECONDS", 3600)
    pools.rng.seed(0)
    voter, work = Visitor(Client(), make_contest(60).url), []
    while voter.pending_ballots:
        with database_work() as steps:
            voter.prefer(lambda title: int(title.split()[1]))
        work.append(len(steps))
    assert len(work) == 60 * 59 // 2
    assert sum(work[1400:1600]) <= 4 * sum(work[:200])


def test_giving_items_authors_is_one_statement(db, tmp_path):
    contest = make_contest(300)
    rows = "".join(f"Item {n},Member {n % 7}\n" for n in range(1, 301))
    (tmp_path / "credits.csv").write_text(f"title,author\n{rows}")
    with CaptureQueriesContext(connection) as queries:
        assert import_items(contest, [tmp_path / "credits.csv"]).updated == 300
    assert len(queries) < 40
    assert contest.items.filter(author="Member 3", author_key="member 3").count() == 43
