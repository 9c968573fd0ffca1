"""Errors that waiting will not mend are told apart from outages."""

import os
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.db import Error
from django.db.utils import DatabaseErrorWrapper

from ratings.storage.outages import Outage, outage
from tests.services import program
from tests.sites import MANAGE, new_database


def test_a_missing_column_is_no_outage(new_site):
    site = new_site().add_list("race", 3).start("--workers", 1)
    with site.connect() as database:
        database.execute("ALTER TABLE ratings_item RENAME title TO other")
        database.execute("ALTER TABLE ratings_installation RENAME TO other")
    page = site.client().get("/c/race/")
    assert page.status_code == 500 and "Retry-After" not in page.headers
    assert site.client().get("/healthz").status_code == 503
    message = site.run("export", "race", "votes", check=False).stderr
    assert (
        "ratings_item.title" in message
        and "Try again" not in message
        and "Traceback" not in message
    )


def outage_from(driver, database, statement):
    with pytest.raises(Error) as raised, DatabaseErrorWrapper(SimpleNamespace(Database=driver)):
        database.execute(statement)
    return outage(raised.value)


def test_sqlite_errors_are_known_by_their_codes():
    with closing(sqlite3.connect(":memory:")) as database:
        assert outage_from(sqlite3, database, "SELECT 1 FROM 'disk is full'") is None
        database.execute("PRAGMA max_page_count = 1")
        assert outage_from(sqlite3, database, "CREATE TABLE t (a)") is Outage.DISK_FULL
        database.execute("PRAGMA query_only = ON")
        assert outage_from(sqlite3, database, "CREATE TABLE t (a)") is None


def test_postgresql_errors_are_known_by_their_codes(postgres):
    import psycopg

    with psycopg.connect(postgres.url, autocommit=True) as database:

        def outage_of(condition):
            return outage_from(psycopg, database, f"DO 'BEGIN RAISE {condition}; END'")

        assert outage_of("disk_full") is Outage.DISK_FULL
        for passing in ("lock_not_available", "deadlock_detected", "admin_shutdown"):
            assert outage_of(passing) is Outage.DATABASE_AWAY
        for lasting in ("program_limit_exceeded", "undefined_column", "unique_violation"):
            assert outage_of(lasting) is None


@pytest.mark.once
def test_the_health_check_takes_no_lock_and_notices_a_read_only_folder(new_site):
    # Root may write anywhere, unless it gives up that power.
    plain = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    site = new_site(command=[*plain, *MANAGE], DATABASE_URL=None).start("--workers", 1)
    with site.connect() as database:
        database.execute("BEGIN IMMEDIATE")
        assert site.client().get("/healthz").text == "ok\n"
        # While it is open, nobody makes SQLite's other files with the permissions given here.
        (site.data / "files").mkdir()
        for path in (site.data, site.data / "files", site.data / "facemash.sqlite3"):
            path.chmod(0o500)
            reply = site.client().get("/healthz")
            path.chmod(0o700)
            assert (reply.status_code, reply.text) == (503, "The data is read-only\n")
            assert f"read-only: {path}\n" in site.log
    assert site.client().get("/healthz").text == "ok\n"


@pytest.mark.once
def test_the_health_check_notices_a_read_only_postgresql(new_site, postgres):
    site = new_site(DATABASE_URL=new_database(postgres.url)).start("--workers", 1)
    assert site.client().get("/healthz").text == "ok\n"
    with site.connect() as database:
        name = database.info.dbname
        database.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        database.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid != pg_backend_pid()"
        )
    assert site.client().get("/healthz").text == "The data is read-only\n"


@pytest.mark.once
def test_an_empty_key_file_is_said_plainly(new_site):
    site = new_site(template=None, DATABASE_URL=None)
    site.data.mkdir()
    (site.data / "secret_key").write_text("\n")
    done = site.run("backup", "backup.zip", check=False)
    assert done.returncode == 1 and "secret_key is empty" in done.stderr
    assert "Traceback" not in done.stderr
