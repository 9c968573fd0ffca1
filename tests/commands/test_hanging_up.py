"""Closing the terminal sends SIGHUP to the server and all its workers."""

import os
import signal

from tests.faults.slow_requests import SlowVote
from tests.sites import MANAGE, wait_until
from tests.voters import result_of


def test_it_stops_the_site_once_the_requests_under_way_are_answered(new_site):
    site = new_site(command=MANAGE).add_list("race", 5)
    # The tests themselves may be running under nohup.
    site.start("--workers", 1, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    wait_until(lambda: len(site.children()) == 2)
    with SlowVote(site, site.visitor("race")) as vote:
        # Answered after the slow vote's first half, so the server has that in hand.
        site.visitor("race")
        os.killpg(site.process.pid, signal.SIGHUP)
        wait_until(lambda: not site.is_listening(), what="the server to begin stopping")
        assert 'data-result="SAVED"' in vote.finish()
    assert site.process.wait(15) == 0
    assert not site.children() and "Traceback" not in site.log


def test_under_nohup_nothing_happens(new_site):
    site = new_site(command=["nohup", *MANAGE]).add_list("race", 5).start("--workers", 1)
    wait_until(lambda: len(site.children()) == 2)
    workers = site.children()
    os.killpg(site.process.pid, signal.SIGHUP)
    assert result_of(site.visitor("race").vote()) == "SAVED"
    site.verify()
    assert site.children() == workers
