"""Clients that stall, or send more than they may."""

import random
import resource
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from facemash.gateway import POOLS
from facemash.server import THREADS
from tests.factories import jpeg
from tests.faults.slow_requests import SlowRequest, SlowVote
from tests.sites import wait_until
from tests.voters import result_of

STALLED = 2 * sum(pool.size for pool in POOLS.values())


def test_stalled_uploads_and_votes_do_not_block_voters(site):
    admin = site.start("--workers", 1).admin()
    upload = {
        "data": {"csrfmiddlewaretoken": admin.cookies["csrftoken"]},
        "files": {"pictures": ("big.jpg", jpeg(1) + random.Random(1).randbytes(300_000))},
    }
    dawdler = site.visitor("race")
    with ExitStack() as stalled:
        for _ in range(STALLED):
            vote = stalled.enter_context(SlowVote(site, dawdler))
            picture = stalled.enter_context(
                SlowRequest(site, admin, "/manage/race/items/add/", **upload)
            )
        voter = site.visitor("race")
        assert {result_of(voter.vote()) for _ in range(20)} == {"SAVED"}

        # Those that do get through in the end are whole. The rest hang up, and change nothing.
        assert 'data-result="SAVED"' in vote.finish()
        picture.finish()
    assert result_of(voter.vote()) == "SAVED"
    assert len(site.export("race", "votes")) == 22
    assert [row["title"] for row in site.export("race") if row["image"]] == ["big"]
    site.verify()
    assert "Traceback" not in site.log


def test_half_a_form_is_not_acted_on(site):
    admin = site.start("--workers", 1).admin()
    # One that is read at once, and one that is read as it comes.
    for invitees in (100, 9000):
        names = "\n".join(f"Guest {n}" for n in range(invitees))
        form = {"csrfmiddlewaretoken": admin.cookies["csrftoken"], "names": names}
        with SlowRequest(site, admin, "/manage/race/share/", data=form):
            site.wait_for_answer()
    with SlowRequest(site, admin, "/c/race/embed/vote/", data={"voter": "anything"}):
        site.wait_for_answer()
    wait_until(lambda: "Forbidden" in site.log, what="the long one to be refused")
    assert "Guest" not in admin.get("/manage/race/invitations.csv").text
    assert "Traceback" not in site.log


def test_a_body_that_is_too_large_or_has_no_length_is_refused_unread(site):
    site.start("--workers", 1)

    def status(address, **headers):
        with closing(HTTPConnection("127.0.0.1", site.port, timeout=30)) as connection:
            connection.putrequest("POST", address)
            connection.putheader("Content-Type", "multipart/form-data; boundary=x")
            for name, value in headers.items():
                connection.putheader(name.replace("_", "-"), value)
            connection.endheaders()
            return connection.getresponse().status

    assert status("/c/race/enter/", Content_Length=100_000_001) == 413
    assert status("/c/race/vote/", Content_Length=10_000_001) == 413
    assert status("/manage/race/items/add/", Content_Length=10_000_001) == 413
    assert status("/c/race/enter/", Transfer_Encoding="chunked") == 411


def test_a_body_that_stalls_is_given_up(new_site):
    site = new_site(FACEMASH_STALL_SECONDS="0.5").add_list("race", 5)
    voter = site.start("--workers", 1).visitor("race")
    large = {"data": {"reason": "x" * 200_000}}
    with (
        SlowVote(site, voter) as vote,
        SlowRequest(site, voter.client, "/c/race/items/1/report/", **large) as report,
    ):
        assert (vote.status_of_refusal(), report.status_of_refusal()) == (408, 403)
    assert result_of(voter.vote()) == "SAVED"


def test_more_stalled_requests_than_threads_hold_up_nobody(new_site):
    site = new_site(FACEMASH_STALL_SECONDS="3600").add_list("race", 100)
    voter = site.start("--workers", 1).visitor("race")
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stalled:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, 2 * THREADS), most))
        stalled.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (allowed, most))
        first, *_ = (stalled.enter_context(SlowVote(site, voter)) for _ in range(THREADS + 200))
        assert first.status_of_refusal() == 408
        site.wait_for_answer()
        assert {result_of(voter.vote()) for _ in range(20)} == {"SAVED"}
