"""Clients that stall, or send more than they may."""

import random
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from facemash.turns import TURNS
from tests.factories import jpeg
from tests.faults.slow_requests import SlowRequest, SlowVote
from tests.sites import wait_until
from tests.voters import result_of

STALLED = 2 * max(TURNS.values())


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
    for guests in (100, 9000):
        names = "\n".join(f"Guest {n}" for n in range(guests))
        form = {"csrfmiddlewaretoken": admin.cookies["csrftoken"], "names": names}
        with SlowRequest(site, admin, "/manage/race/share/", data=form):
            site.wait_for_answer()
    with SlowRequest(site, admin, "/c/race/embed/vote/", data={"voter": "anything"}):
        site.wait_for_answer()
    wait_until(lambda: site.log.count("Forbidden") == 2, what="both to be refused")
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
