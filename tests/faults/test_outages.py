"""A database that is locked, and a disk that is full. tests/deployment has the remote outages."""

import fcntl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.crowds import Crowd
from tests.factories import jpeg
from tests.faults.logs import write_log
from tests.services import program
from tests.sites import MANAGE, post, wait_until
from tests.voters import result_of


def assert_retryable(response, cause):
    assert response.status_code == 503 and response.headers["Retry-After"]
    assert cause in response.text and "safe to try again" in response.text
    assert "Saved" not in response.text


def assert_refused_until_released(site, voters, release):
    with ThreadPoolExecutor() as pool:
        command = pool.submit(site.run, "import_items", "race", "items.txt", check=False)
        votes = [pool.submit(voter.vote) for voter in voters]
        assert site.client().get("/c/race/leaderboard/").status_code == 200
    for vote in votes:
        assert_retryable(vote.result(), "The database is not answering")
    assert command.result().returncode == 1 and "Try again" in command.result().stderr
    assert "The database is not answering" in site.log

    release()
    assert {result_of(voter.send(voter.last, "left")) for voter in voters} == {"SAVED"}
    assert len(site.export("race", "votes")) == len(voters)
    site.verify()


def test_a_database_that_another_program_has_locked(site):
    site.env["FACEMASH_WRITE_WAIT_SECONDS"] = "1"
    site.start("--workers", 1)
    voters = [site.visitor("race") for _ in range(3)]
    with site.connect() as database:
        database.execute("BEGIN")
        database.execute("UPDATE ratings_contestcounters SET version = version")
        assert_refused_until_released(site, voters, lambda: database.execute("ROLLBACK"))


@pytest.mark.once
def test_a_paused_command_at_the_head_of_the_writers_queue(new_site):
    site = new_site(DATABASE_URL=None, FACEMASH_WRITE_WAIT_SECONDS="1")
    site.add_list("race", 5).start("--workers", 1)
    voters = [site.visitor("race") for _ in range(3)]
    with (site.data / "facemash.sqlite3-queue").open() as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        assert_refused_until_released(site, voters, queue.close)


@pytest.fixture
def small_disk(tmp_path):
    """8 MB, mounted in a private namespace: how to run a command there, and its path from here."""
    mount = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && exec cat'
    command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("a small disk needs user namespaces, which this system does not allow")
        enter = [program("nsenter"), f"--target={holder.pid}", "--user", "--mount", "--wd=."]
        yield [*enter, "--preserve-credentials"], Path(f"/proc/{holder.pid}/root{tmp_path}")


@pytest.mark.once
def test_a_full_disk(small_disk, new_site, tmp_path):
    enter, disk = small_disk
    on_disk = {"FACEMASH_DATA_DIR": str(tmp_path), "TMPDIR": str(tmp_path)}
    site = new_site(command=[*enter, *MANAGE], DATABASE_URL=None, **on_disk)
    admin = site.add_list("race", 100).start("--workers", 2).admin()
    voter = site.visitor("race")

    def upload(padding=0):
        picture = {"pictures": ("new.jpg", jpeg(1) + bytes(padding))}
        return post(admin, "/manage/race/items/add/", picture)

    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(9_000_000))
    saved = 0
    # The write-ahead log may have room left in it for a few.
    while (response := voter.vote()).status_code == 200:
        saved += 1
    for refused in (response, voter.vote()):
        assert_retryable(refused, "disk is full")
    # Django holds the first in memory, and spools the second to disk.
    assert_retryable(upload(), "disk is full")
    assert_retryable(upload(padding=3_000_000), "disk is full")
    for page in ("/c/race/", "/c/race/leaderboard/"):
        assert site.client().get(page).status_code == 200
    backup = site.run("backup", tmp_path / "backup.zip", check=False)
    assert backup.returncode == 1 and "No space" in backup.stderr
    assert not list(disk.glob("*backup*"))

    (disk / "filler").unlink()
    assert result_of(voter.send(voter.last, "left")) == "SAVED"
    assert upload().is_redirect
    assert len(site.export("race", "votes")) == saved + 1
    assert len(list(disk.glob("files/pictures/*/*"))) == 3
    site.verify()


@pytest.fixture
def site_on_small_disk(small_disk, new_site, tmp_path):
    return new_site(
        command=[*small_disk[0], *MANAGE], DATABASE_URL=None, FACEMASH_DATA_DIR=str(tmp_path)
    )


@pytest.mark.once
def test_an_import_too_large_for_the_disk_is_refused_and_voting_goes_on(site_on_small_disk):
    site = site_on_small_disk.add_list("race", 100)
    refused = site.run(
        "import_votes", "race", write_log(site.folder / "votes.csv", 300_000), check=False
    )
    assert refused.returncode == 1 and "disk is nearly full" in refused.stderr
    assert (site.export("race", "votes", "--all"), len(site.export("race"))) == ([], 100)

    # More than the write-ahead log has room for. The page sends a refused vote again.
    with Crowd([site.start("--workers", 1)], "race", 2) as crowd:
        crowd.cast(500)
    crowd.assert_stored_once(site)


@pytest.mark.once
def test_a_large_contests_leaderboard_is_served_from_a_full_disk(site_on_small_disk, small_disk):
    site = site_on_small_disk.add_list("large", 600).start("--workers", 1)
    with pytest.raises(OSError, match="No space"):
        (small_disk[1] / "filler").write_bytes(bytes(9_000_000))
    voter = site.visitor("large")
    wait_until(lambda: voter.vote().status_code == voter.vote().status_code == 503)
    assert "Item 1" in site.client().get("/c/large/leaderboard/").raise_for_status().text
