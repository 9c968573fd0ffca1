"""Servers with data folders of their own, which share one PostgreSQL and one bucket."""

import io
import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from tests.crowds import Crowd
from tests.factories import jpeg, write_files
from tests.files.recordings import sound
from tests.services import S3
from tests.sites import new_database, post, sign_in, wait_until
from tests.voters import HTMX, result_of

pytestmark = pytest.mark.once

WORKERS = 2


@pytest.fixture
def new_pair(postgres, s3, new_site):
    def make(*arguments, **variables):
        variables |= s3.new_bucket(f"bucket-{secrets.token_hex(4)}") | {
            "DATABASE_URL": new_database(postgres.url),
            "FACEMASH_SECRET_KEY": secrets.token_urlsafe(40),
        }
        sites = [new_site(**variables) for _ in range(2)]
        # At the same moment, on an empty database.
        with ThreadPoolExecutor() as pool:
            return list(pool.map(lambda site: site.start("--workers", WORKERS, *arguments), sites))

    return make


def send_to(site, voter, ballot):
    fields = ballot.fields | {"choice": "left"}
    return voter.client.post(site.url + ballot.action, data=fields, headers=HTMX)


def test_ballots_logins_pictures_and_jobs_are_shared(new_pair):
    one, other = new_pair("--demo")
    assert (one.log + other.log).count("First login") == 1
    assert one.run("verify").stdout.count("the ratings match") == 3

    voter = one.visitor("inventions")
    with ThreadPoolExecutor() as pool:
        for _ in range(10):
            ballot = voter.pending_ballots[0]
            replies = pool.map(send_to, [one, other], [voter] * 2, [ballot] * 2)
            assert sorted(map(result_of, replies)) == ["SAVED", "SAVED_BEFORE"]
            voter.reload()
    assert len(other.export("inventions", "votes")) == 10

    # Workers that are forked after the demo was stored must not share its connection.
    addresses = [site.url + row["image"] for row in one.export("posters") for site in (one, other)]
    with ThreadPoolExecutor(8) as pool:
        pictures = [
            reply.raise_for_status().content for reply in pool.map(voter.client.get, addresses)
        ]
    assert pictures[::2] == pictures[1::2] and len(set(pictures)) == 24

    admin, zipped = one.admin(), io.BytesIO()
    with ZipFile(zipped, "w") as archive:
        archive.writestr("new.jpg", jpeg(1))
    upload = {"pictures": ("more.zip", zipped.getvalue())}
    assert post(admin, f"{other.url}/manage/inventions/items/add/", upload).is_redirect
    other.stop()

    def new_picture():
        rows = admin.get("/c/inventions/leaderboard.json").json()
        return next((row["image"] for row in rows if row["image"]), None)

    assert admin.get(wait_until(new_picture, 60)).headers["Content-Type"] == "image/jpeg"
    assert not list(one.data.iterdir()) + list(other.data.iterdir())
    assert "ERROR" not in one.log + other.log

    other.env["FACEMASH_SECRET_KEY"] = secrets.token_urlsafe(40)
    refused = other.run("serve", "--port", other.port, check=False)
    assert refused.returncode == 1 and "another secret key" in refused.stderr


def test_limits_are_shared(new_pair):
    # Three new voters from one address, one vote at a time, and one guess at the password.
    one, other = new_pair(FACEMASH_RATE_FACTOR="0.005")
    one.add_list("inventions", 20)
    *_, voter = voters = [site.visitor("inventions") for site in (other, one, one)]
    assert [result_of(each.vote()) for each in voters] == ["SAVED"] * 3
    assert send_to(other, voter, voter.pending_ballots[0]).status_code == 429
    assert other.visitor("inventions").vote().status_code == 429
    sign_in(one.client(), "a guess")
    assert sign_in(other.client()).status_code == 429


def test_nothing_deadlocks_and_both_ride_out_a_crash_of_the_database(new_pair, postgres):
    sites = one, other = new_pair()
    admin = one.add_list("race", 100).admin()

    def manage(site, address, **fields):
        assert post(admin, f"{site.url}/manage/race/{address}", **fields).is_redirect

    with Crowd(sites, "race", 64, repeats=0.1) as crowd:
        crowd.cast(1)
        with one.connect() as database:
            ((last_voter,),) = database.execute("SELECT MAX(id) FROM ratings_voter").fetchall()
            for site, excluded in [(one, "yes"), (other, "no")]:
                crowd.cast(100)
                manage(site, f"voters/{last_voter}/", excluded=excluded)
                manage(site, "share/", names=f"Guest {excluded}")
            sql = "SELECT numbackends, deadlocks FROM pg_stat_database WHERE datname = %s"
            ((connections, deadlocks),) = database.execute(sql, [database.info.dbname]).fetchall()
        # As the manual says.
        assert connections <= 2 * (WORKERS * 10 + 5) + 1
        assert not deadlocks and not crowd.failures

        postgres.stop()
        try:
            for site in sites:
                assert site.client().get("/healthz").status_code == 503
                page = site.client().get("/c/race/")
                assert page.status_code == 503 and "database is not answering" in page.text
            assert admin.get("/manage/").status_code == 503
            assert "Try again" in one.run("verify", check=False).stderr
        finally:
            postgres.start()
        crowd.cast(200)
    assert set(crowd.failures) == {503}
    crowd.assert_stored_once(other)

    # The job workers have found the database again too.
    manage(one, "delete/", confirm="delete")
    with one.connect() as database:
        sql = "SELECT 1 FROM ratings_contest WHERE deleted"
        wait_until(lambda: not database.execute(sql).fetchall(), 60, "the contest to be erased")
    for site in sites:
        assert site.client().get("/healthz").text == "ok\n"
        assert "Traceback" not in site.log and "deadlock" not in site.log


def test_a_bucket_that_is_away_gives_a_clear_error_and_votes_go_on(new_site):
    with S3() as s3:
        site = new_site(**s3.new_bucket("away"))
        (site.folder / "first.jpg").write_bytes(jpeg(1))
        site.add_list("race", 3).run("import_items", "race", "first.jpg")
        (picture,) = [row["image"] for row in site.export("race") if row["image"]]
        admin = site.start("--workers", 1).admin()

        def upload():
            return post(admin, "/manage/race/items/add/", {"pictures": ("new.jpg", jpeg(2))})

        s3.stop()
        for refused in (admin.get(picture), upload()):
            assert refused.status_code == 503 and refused.headers["Retry-After"]
            assert "picture storage is not answering" in refused.text
        assert result_of(site.visitor("race").vote()) == "SAVED"
        backup = site.run("backup", "backup.zip", check=False)
        assert backup.returncode == 1 and "S3 bucket cannot be used" in backup.stderr
        assert "Traceback" not in backup.stderr + site.log

        s3.start()
        s3.new_bucket("away")
        assert upload().is_redirect
        assert len(site.export("race")) == 5


def test_a_sound_in_a_bucket_is_served_in_ranges_and_erased(new_site, s3):
    site = new_site(**s3.new_bucket("sounds"))
    write_files(site.folder, {"long.wav": sound(seconds=7)})
    site.run("import_items", "race", "long.wav", "--open")
    admin = site.start("--workers", 1).admin()
    address = re.search('<audio[^>]* src="(.*?)"', admin.get("/c/race/items/1/").text)[1]
    whole = admin.get(address).content
    assert whole.startswith(b"RIFF") and len(whole) > 7 * 48_000 * 4
    assert admin.get(address, headers={"Range": "bytes=999000-"}).content == whole[999_000:]
    assert admin.head(address).headers["Content-Length"] == str(len(whole))
    post(admin, "/manage/race/items/1/status/", status="deleted")
    assert admin.get(address).status_code == 404
