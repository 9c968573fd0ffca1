import io
import json
import shutil
import signal
import stat
import subprocess
import sys
from collections import Counter
from zipfile import ZipFile

import pytest

from ratings.backup import saving
from ratings.editing import items
from ratings.errors import InvalidInput
from ratings.models import Contest, Status
from ratings.storage import files
from tests.crowds import Crowd, tally
from tests.deployment.sample import assert_carries_on, observe
from tests.factories import jpeg, make_contest
from tests.sites import ROOT, new_database, post, wait_until
from tests.voters import result_of


def assert_is_the_sample(site, sample):
    """Browsers keep their cookies: the owner stays signed in, and the voter's ballot counts."""
    site.start("--workers", 1)
    assert "First login" not in site.log
    assert observe(site, sample.owner) == sample.seen
    ballot = sample.voter.pending_ballots[0]
    voted = site.client(cookies=sample.voter.client.cookies).post(
        ballot.action, data=ballot.fields | {"choice": "left"}, headers={"HX-Request": "true"}
    )
    assert result_of(voted) == "SAVED"
    assert_carries_on(site, sample.seen)


def refusal(site, *arguments):
    done = site.run(*arguments, check=False)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def tables_in(backup):
    with ZipFile(backup) as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
        rows = {name: archive.read(name) for name in archive.namelist() if "manifest" not in name}
    return tables, rows


def altered(backup, path, member, change):
    with ZipFile(backup) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return path


def test_a_restored_site_is_the_same_and_is_never_overwritten(sample_site, new_site):
    assert stat.S_IMODE(sample_site.backup.stat().st_mode) == 0o600
    site = new_site(template=None)
    # This leaves a key and empty tables, which are no site.
    site.run("verify")
    assert (
        "4 contests, 22 items, 24 votes and 16 files"
        in site.run("restore", sample_site.backup).stdout
    )
    assert stat.S_IMODE((site.data / "secret_key").stat().st_mode) == 0o600
    assert_is_the_sample(site, sample_site)
    site.admin()

    before = site.export("photos", "votes")
    assert "holds a site already" in refusal(site, "restore", sample_site.backup)
    assert site.export("photos", "votes") == before


@pytest.mark.once
def test_a_site_moves_to_postgresql_and_s3_and_back(sample_site, new_site, postgres, s3):
    site = new_site(DATABASE_URL=new_database(postgres.url), **s3.new_bucket("moved"))
    site.run("restore", sample_site.backup)
    site.run("backup", "moved.zip")
    assert [path.name for path in site.data.iterdir()] == ["secret_key"]
    assert_is_the_sample(site, sample_site)

    back = new_site(DATABASE_URL=None)
    back.run("restore", site.folder / "moved.zip")
    back.run("backup", "back.zip")
    assert tables_in(back.folder / "back.zip") == tables_in(sample_site.backup)


@pytest.mark.once
def test_a_site_moves_to_postgresql_within_its_own_folder(sample_site, new_site, postgres):
    site = new_site(DATABASE_URL=new_database(postgres.url))
    shutil.copytree(sample_site.site.data, site.data)
    pictures = set(site.data.glob("files/**/*.jpg"))
    broken = altered(
        sample_site.backup, site.folder / "b.zip", "tables/ratings.vote.jsonl", bytes.upper
    )
    assert "damaged" in refusal(site, "restore", broken)
    assert set(site.data.glob("files/**/*.jpg")) == pictures

    key = (site.data / "secret_key").read_text()
    (site.data / "secret_key").write_text(key[::-1])
    assert "another site's files and key" in refusal(site, "restore", sample_site.backup)
    (site.data / "secret_key").write_text(key)
    site.run("restore", sample_site.backup)
    assert_is_the_sample(site, sample_site)


def test_a_backup_during_voting_is_one_moment(new_site):
    site = new_site().add_list("race", 100).start("--workers", 2)
    with Crowd([site], "race", 8) as crowd:
        crowd.cast(100)
        before = Counter(crowd.acknowledged[:])
        site.run("backup", "backup.zip")
        crowd.cast(50)
    assert not crowd.failures
    crowd.assert_stored_once(site)

    restored = new_site()
    restored.run("restore", site.folder / "backup.zip")
    restored.verify()
    votes = restored.export("race", "votes")
    assert votes == site.export("race", "votes")[: len(votes)]
    assert before <= tally(votes) < Counter(crowd.acknowledged)


def test_a_restore_that_fails_or_is_killed_leaves_no_site(sample_site, new_site, tmp_path):
    site = new_site(template=None)
    (tmp_path / "cut.zip").write_bytes(sample_site.backup.read_bytes()[:-100])
    for member, change, message in [
        ("manifest.json", lambda _: b"[]", "not a Facemash backup"),
        ("manifest.json", lambda old: old.replace(b'"format": 1', b'"format": 2'), "newer"),
        ("tables/ratings.vote.jsonl", lambda _: b"", "has 0 of its 24 rows"),
        ("tables/ratings.contest.jsonl", lambda old: old.replace(b"[[1,", b"[[7,"), "damaged"),
    ]:
        broken = altered(sample_site.backup, tmp_path / "broken.zip", member, change)
        assert message in refusal(site, "restore", broken)
    assert "damaged" in refusal(site, "restore", tmp_path / "cut.zip")
    assert "No such file" in refusal(site, "restore", tmp_path / "absent.zip")
    assert not list(site.data.glob("files/**/*.jpg"))

    # Lines with no rows keep it busy in the middle of the votes.
    slow = altered(
        sample_site.backup,
        tmp_path / "slow.zip",
        "tables/ratings.vote.jsonl",
        lambda old: old + b"[]\n" * 2_000_000,
    )
    restoring = site.spawn("restore", slow)
    try:
        wait_until(lambda: "Restoring rows" in site.log, 60)
    finally:
        restoring.kill()
    assert restoring.wait() == -signal.SIGKILL
    assert "no site to back up" in refusal(site, "backup", "backup.zip")

    site.run("restore", sample_site.backup)
    assert_is_the_sample(site, sample_site)


@pytest.mark.once
def test_the_wrong_key_is_neither_saved_nor_restored_under(sample_site, new_site):
    site = new_site(DATABASE_URL=None, FACEMASH_SECRET_KEY="another key, " * 4)
    assert "not the backup's key" in refusal(site, "restore", sample_site.backup)
    shutil.copytree(sample_site.site.data, site.data, dirs_exist_ok=True)
    assert "another secret key" in refusal(site, "backup", "backup.zip")


@pytest.fixture
def copy(sample_site, new_site):
    site = new_site(template=None, DATABASE_URL=None)
    shutil.copytree(sample_site.site.data, site.data)
    return site


@pytest.mark.once
def test_a_backup_replaces_only_an_earlier_one(copy, sample_site):
    with ZipFile(copy.folder / "photos.zip", "w") as archive:
        archive.writestr("manifest.json", "{}")
    photos = (copy.folder / "photos.zip").read_bytes()
    for other in (copy.data / "facemash.sqlite3", "photos.zip"):
        assert "not an earlier backup" in refusal(copy, "backup", other)
    assert (copy.folder / "photos.zip").read_bytes() == photos
    assert "no folder" in refusal(copy, "backup", "absent/backup.zip")
    shutil.copy(sample_site.backup, copy.folder / "backup.zip")
    assert "16 files" in copy.run("backup", "backup.zip").stdout


@pytest.mark.once
def test_a_backup_that_would_lack_pictures_must_be_asked_for(copy, sample_site):
    earlier = shutil.copyfile(sample_site.backup, copy.folder / "backup.zip")
    lost = next(copy.data.glob("files/**/*.jpg"))
    lost.unlink()
    message = refusal(copy, "backup", earlier)
    assert "lacks 1 picture" in message and lost.name in message and "--allow-missing" in message
    assert "choose a new name" in refusal(copy, "backup", earlier, "--allow-missing")
    assert earlier.read_bytes() == sample_site.backup.read_bytes()
    done = copy.run("backup", "rest.zip", "--allow-missing")
    assert lost.name in done.stderr and "15 files" in done.stdout


@pytest.mark.django_db(transaction=True)
def test_a_picture_that_is_being_deleted_is_not_lost(tmp_path, monkeypatch):
    contest, erasing = make_contest(0, pictures=2), make_contest(0, pictures=1, slug="erasing")
    Contest.objects.filter(pk=erasing.pk).update(deleted=True)
    files.erase_stored(erasing.items.get().file)
    item = contest.items.first()
    files.erase_stored(item.file)
    with pytest.raises(InvalidInput, match="lacks 1 picture"):
        saving.back_up(tmp_path / "backup.zip")

    def delete_after_the_snapshot(*arguments):
        if copies:
            items.set_status(item, Status.DELETED)
        copies.append(copy_files(*arguments))
        return copies[-1]

    copies, copy_files = [], saving._copy_files
    monkeypatch.setattr(saving, "_copy_files", delete_after_the_snapshot)
    assert len(saving.back_up(tmp_path / "backup.zip").files) == 3


def test_an_upload_that_is_waiting_for_its_job_is_added_after_a_restore(copy, new_site):
    copy.env["FACEMASH_LEASE_SECONDS"] = "3600"
    owner, zipped = copy.start("--workers", 1).admin(), io.BytesIO()
    with copy.connect() as database:
        # An earlier job that seems to be running keeps the upload waiting.
        database.execute("UPDATE ratings_job SET stage = 'running'")
    with ZipFile(zipped, "w") as archive:
        archive.writestr("late.jpg", jpeg(9))
    post(owner, "/manage/photos/items/add/", {"pictures": ("late.zip", zipped.getvalue())})
    assert "22 items, 24 votes and 17 files" in copy.run("backup", "backup.zip").stdout

    site = new_site()
    site.run("restore", copy.folder / "backup.zip")
    with site.connect() as database:
        database.execute("UPDATE ratings_job SET stage = 'done' WHERE stage = 'running'")
    site.start("--workers", 1)
    wait_until(lambda: "late" in [row["title"] for row in site.export("photos")], 60)


def test_ids_are_not_given_out_again_after_a_restore(copy, new_site):
    with copy.connect() as database:
        database.execute("UPDATE sqlite_sequence SET seq = 500 WHERE name = 'ratings_vote'")
    copy.run("backup", "backup.zip")
    site = new_site()
    site.run("restore", copy.folder / "backup.zip")
    site.start("--workers", 1).visitor("drinks").vote()
    with site.connect() as database:
        assert database.execute("SELECT MAX(id) FROM ratings_vote").fetchall() == [(501,)]


@pytest.mark.once
def test_the_drafts_of_killed_backups_do_not_pile_up(copy):
    write = (
        "import pathlib, sys; from ratings.storage.disk import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"cwd": ROOT, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    (copy.folder / ".another-programs.partial").touch()
    with subprocess.Popen([sys.executable, "-c", write, copy.folder / "a.zip"], **pipes) as writer:
        writer.stdout.readline()
        copy.run("backup", "b.zip")
        assert len(list(copy.folder.glob(".a.zip*"))) == 1, "a draft under way must stay"
        writer.kill()
    copy.run("backup", "b.zip")
    assert [path.name for path in copy.folder.glob(".*")] == [".another-programs.partial"]
