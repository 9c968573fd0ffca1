"""Processes that are killed or stopped in the middle of their work."""

import os
import random
import signal
from contextlib import suppress

import psutil
import pytest

from tests.crowds import Crowd
from tests.factories import jpeg
from tests.faults.logs import LOG_VOTES, write_log
from tests.faults.slow_requests import SlowRequest, SlowVote
from tests.sites import MANAGE, post, wait_until
from tests.voters import result_of


def test_killing_workers_loses_no_vote_and_they_come_back(site):
    site.start("--workers", 2)
    rng = random.Random(1)
    with Crowd([site], "race", 8) as crowd:
        for _ in range(20):
            crowd.cast(20)
            workers = wait_until(lambda: len(found := site.children()) == 3 and found)
            # Granian may be stopping it already, after two deaths in quick succession.
            with suppress(ProcessLookupError):
                os.kill(rng.choice(workers), signal.SIGKILL)
        crowd.cast(20)
    assert crowd.failures and site.process.poll() is None
    crowd.assert_stored_once(site)


def test_killing_the_server_loses_no_vote_and_it_starts_again(site):
    site.start("--workers", 2)
    with Crowd([site], "race", 8) as crowd:
        for turn in range(20):
            crowd.cast(20)
            if turn % 2:
                # Only the first process, whose workers must then end by themselves.
                site.process.kill()
                wait_until(lambda: not site.children(), what="the orphans to end")
            site.stop()
            site.command = MANAGE if turn < 2 else None
            site.start("--workers", 2)
        crowd.cast(20)
    assert crowd.failures
    crowd.assert_stored_once(site)


@pytest.mark.parametrize(
    ("send", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)], ids=["term", "^C"]
)
def test_stopping_finishes_the_requests_under_way(site, send, number):
    site.command = MANAGE
    voter = site.start("--workers", 1).visitor("race")
    wait_until(lambda: len(site.children()) == 2)
    with SlowVote(site, voter) as vote:
        # Answered after the slow vote's first half, so the server has that in hand.
        site.visitor("race")
        send(site.process.pid, number)
        wait_until(lambda: not site.is_listening(), what="the server to begin stopping")
        assert 'data-result="SAVED"' in vote.finish()
    assert site.process.wait(15) == 0
    assert not site.children() and "Traceback" not in site.log
    assert len(site.export("race", "votes")) == 1
    site.verify()


def kill_at(site, stage, *arguments):
    (site.folder / "log").write_text("")
    command = site.spawn(*arguments)
    try:
        wait_until(lambda: stage in site.log, 60, stage)
    finally:
        command.kill()
    assert command.wait() == -signal.SIGKILL


def standing(site, slug):
    return [(row["title"], row["elo"], row["votes"]) for row in site.export(slug)]


def test_a_killed_import_or_recompute_leaves_the_old_state_and_can_be_run_again(site):
    site.env["FACEMASH_LEASE_SECONDS"] = "2"
    log = write_log(site.folder / "votes.csv")
    site.add_list("storing", 100).add_list("replaying", 100).run("import_votes", "race", log)
    empty, imported = standing(site, "storing"), standing(site, "race")

    # One contest for each kill, so that the dead commands' claims all lapse together.
    kill_at(site, "Storing votes", "import_votes", "storing", log)
    kill_at(site, "Replaying votes", "import_votes", "replaying", log)
    kill_at(site, "Replaying votes", "import_votes", "race", log, "--k", 16)
    assert standing(site, "storing") == standing(site, "replaying") == empty
    assert standing(site, "race") == imported
    site.verify()

    for slug in ("storing", "replaying"):
        site.run("import_votes", slug, log)
        assert standing(site, slug) == imported
    site.run("import_votes", "race", log, "--k", 16)
    assert standing(site, "race") != imported
    site.verify()


def test_a_job_that_is_cut_short_by_a_restart_runs_again(site):
    site.env["FACEMASH_LEASE_SECONDS"] = "2"
    log = write_log(site.folder / "votes.csv")
    admin = site.start("--workers", 1).admin()
    sent = post(admin, "/manage/race/votes/", {"log": ("votes.csv", log.read_bytes())})
    wait_until(lambda: "Add the votes" in admin.get(sent.headers["Location"]).text)
    assert post(admin, sent.headers["Location"], add="yes").is_redirect

    with site.connect() as database:

        def stage():
            query = "SELECT stage, lease_number FROM ratings_job WHERE kind = 'import'"
            return database.execute(query).fetchall()[0]

        wait_until(lambda: database.execute("SELECT id FROM ratings_vote LIMIT 1").fetchall())
        site.process.terminate()
        assert site.process.wait(15) == 0
        assert stage() == ("running", 1)

        assert result_of(site.start("--workers", 1).visitor("race").vote()) == "SAVED"
        wait_until(lambda: stage() == ("done", 2), 90, "the job")
    assert sum(row["votes"] for row in site.export("race")) == 2 * (LOG_VOTES + 1)
    site.verify()


def test_what_killed_work_left_is_removed_in_time(new_site):
    site = new_site()
    spool = site.folder / "tmp"
    spool.mkdir()
    site.env["TMPDIR"] = str(spool)
    site.add_list("race", 100)
    kill_at(site, "Replaying votes", "import_votes", "race", write_log(site.folder / "votes.csv"))

    (site.folder / "photos").mkdir()
    for shade in range(100):
        (site.folder / "photos" / f"{shade}.jpg").write_bytes(jpeg(shade, (1600, 1200)))
    pictures = site.data / "files" / "pictures"
    with site.connect() as database:

        def count(table, where="TRUE"):
            return database.execute(
                f"SELECT COUNT(*) FROM ratings_{table} WHERE {where}"
            ).fetchall()[0][0]

        def unowned_files():
            return len(list(pictures.glob("*/*"))) - 3 * count("item", "file_id IS NOT NULL")

        importing = site.spawn("import_items", "race", "photos")
        wait_until(lambda: stopped_with(importing, unowned_files), what="a picture under way")
        importing.kill()
        importing.wait()

        admin = site.start("--workers", 1).admin()
        upload = {"files": {"pictures": ("big.zip", bytes(8_000_000))}}
        with SlowRequest(site, admin, "/manage/race/items/add/", **upload):
            site.wait_for_answer()
            site.stop()
        assert not list(spool.iterdir())

        assert count("vote") and unowned_files()
        database.execute(
            "UPDATE ratings_contestcounters SET lease_renewed_at = lease_renewed_at - 4000"
        )
        database.execute("UPDATE ratings_file SET unused_since = unused_since - 4000")
        site.start("--workers", 1)
        wait_until(lambda: not any(map(count, ["vote", "voter", "rating"])), 60)
        wait_until(lambda: not count("file", "unused_since IS NOT NULL"))
        assert (unowned_files(), count("item", "file_id IS NULL")) == (0, 100)


def stopped_with(process, condition):
    """Pauses the process, and leaves it paused only if the condition then holds."""
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
    if not (holds := condition()):
        process.send_signal(signal.SIGCONT)
    return holds
