"""Simulated voters who click over real HTTP and, as the page does, retry until answered."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import httpx

from tests.sites import wait_until
from tests.voters import result_of

_CALM_VOTES_A_SECOND = 40


class Crowd:
    """Votes for as long as its `with` block lasts. The contest's items must be texts.

    It votes as fast as it can while `cast` waits, and otherwise leaves the cores some time.
    """

    def __init__(self, sites, slug, size, *, repeats=0.0):
        """`repeats` is the share of ballots that are sent twice at the same moment."""
        self.slug, self.repeats = slug, repeats
        self.voters = [sites[n % len(sites)].visitor(slug) for n in range(size)]
        self.acknowledged = []
        """Each vote that a server called saved, as (left, right, winner)."""
        self.failures = []
        """The status of each request that had to be sent again, or None if it got no reply."""
        self._leaving, self._hurrying = threading.Event(), threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(2 * len(self.voters))
        self._running = [self._pool.submit(self._vote, *each) for each in enumerate(self.voters)]
        return self

    def __exit__(self, failure, *_):
        self._leaving.set()
        self._hurrying.set()
        wait(self._running)
        self._pool.shutdown()
        if not failure:
            for voting in self._running:
                voting.result()

    def cast(self, count):
        """Wait for so many more votes."""
        target = len(self.acknowledged) + count

        def reached():
            for voting in self._running:
                if voting.done():
                    voting.result()
            return len(self.acknowledged) >= target

        self._hurrying.set()
        wait_until(reached, 120, f"{count} more votes")
        self._hurrying.clear()

    def assert_stored_once(self, site):
        stored = site.export(self.slug, "votes", "--all")
        assert tally(stored) == Counter(self.acknowledged)
        site.verify()

    def _vote(self, seed, voter):
        rng = random.Random(seed)
        while voter.pending_ballots and not self._leaving.is_set():
            self._hurrying.wait(rng.uniform(0, 2 * len(self.voters) / _CALM_VOTES_A_SECOND))
            ballot, choice = voter.pending_ballots[0], rng.choice(["left", "right", "tie"])
            twin = rng.random() < self.repeats and self._pool.submit(
                self._send, voter, ballot, choice
            )
            results = [self._send(voter, ballot, choice)]
            if twin:
                results.append(twin.result())
            assert results.count("SAVED") <= 1 and set(results) <= {"SAVED", "SAVED_BEFORE"}
            self.acknowledged.append((ballot.left, ballot.right, choice))
            if twin:
                # Two replies that cross may each have dropped a ballot, so ask for all of them.
                assert self._send(voter, ballot, choice) == "SAVED_BEFORE"

    def _send(self, voter, ballot, choice):
        def answer():
            try:
                response = voter.send(ballot, choice)
            except httpx.TransportError:
                self.failures.append(None)
            else:
                if response.status_code == 200:
                    return result_of(response)
                assert response.status_code == 503, response.text
                self.failures.append(503)
            time.sleep(len(self.voters) / _CALM_VOTES_A_SECOND)
            return None

        return wait_until(answer, 60, "an answer to a ballot")


def tally(votes):
    return Counter((vote["left"], vote["right"], vote["winner"]) for vote in votes)
