"""Our limits on waiting hold however PostgreSQL is reached."""

import pytest

from tests.services import PgBouncer
from tests.sites import new_database
from tests.voters import result_of

pytestmark = pytest.mark.once

SHOW = """
from django.db import connection
for name in ("lock_timeout", "idle_in_transaction_session_timeout", "work_mem"):
    print(connection.cursor().execute(f"SHOW {name}").fetchone()[0])"""


def limits(site):
    return site.run("shell", "--no-imports", "--command", SHOW).stdout.split()


def test_voting_and_backing_up_through_pgbouncer(new_site, postgres):
    with PgBouncer(postgres) as pooler:
        url = new_database(postgres.url).replace(f":{postgres.port}/", f":{pooler.port}/")
        site = new_site(DATABASE_URL=url).add_list("race", 5).start("--workers", 1)
        voter = site.visitor("race")
        assert {result_of(voter.vote()) for _ in range(3)} == {"SAVED"}
        assert "3 votes" in site.run("backup", "backup.zip").stdout
        assert limits(site) == ["5s", "1min", "4MB"]


@pytest.mark.parametrize(
    ("option", "expected"),
    [("work_mem%3D8MB", ["5s", "1min", "8MB"]), ("lock_timeout%3D9s", ["9s", "1min", "4MB"])],
)
def test_a_users_options_change_only_what_they_name(new_site, postgres, option, expected):
    assert limits(new_site(DATABASE_URL=f"{postgres.url}?options=-c%20{option}")) == expected
