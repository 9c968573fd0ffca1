"""Confirms the simulations through a running site: winners found, cheating and flags.

The voters are simulated, and rate limits are lifted, which is the best case for a cheat.
"""

import argparse
import random
import re
from collections import Counter
from itertools import count
from statistics import mean, stdev

import httpx

from ratings.maths import elo
from tests.benchmarks.fixtures import Fixtures, heading, row
from tests.voters import Visitor

ITEMS, VOTES, REQUESTS = 100, 2000, 500
_slugs = count()


class Contest:
    def __init__(self, site, seed):
        self.site, self.slug, self.rng = site, f"run-{next(_slugs)}", random.Random(seed)
        self.truth = {f"Item {n + 1}": self.rng.gauss(1500, 200) for n in range(ITEMS)}
        self.best_first = sorted(self.truth, key=self.truth.get, reverse=True)
        self.favourite = self.best_first[ITEMS // 2 - 1]
        # Every simulated browser shares one connection, and has cookies of its own.
        self.transport = httpx.HTTPTransport()
        site.add_list(self.slug, ITEMS)

    def arrive(self):
        client = httpx.Client(base_url=self.site.url, transport=self.transport, trust_env=False)
        return Visitor(client, f"/c/{self.slug}/")

    def honestly(self, ballot):
        chance = elo.expected(self.truth[ballot.left], self.truth[ballot.right])
        return "left" if self.rng.random() < chance else "right"

    def backing(self, ballot, otherwise):
        sides = {ballot.left: "left", ballot.right: "right"}
        return sides.get(self.favourite) or otherwise(ballot)

    def crowd(self, votes):
        """Six voters at a time, who each give 20 to 60 votes."""
        present = {}
        for _ in range(votes):
            while len(present) < 6:
                present[self.arrive()] = self.rng.randint(20, 60)
            voter = self.rng.choice(list(present))
            voter.vote(self.honestly(voter.pending_ballots[0]))
            present[voter] -= 1
            if not present[voter]:
                del present[voter]

    def leaderboard(self):
        rows = self.site.client().get(f"/c/{self.slug}/leaderboard.json").json()
        return [each["title"] for each in rows]


def winners(site, runs):
    found = []
    for seed in range(runs):
        contest = Contest(site, f"winners {seed}")
        contest.crowd(VOTES)
        found.append(len(set(contest.leaderboard()[:10]) & set(contest.best_first[:10])) / 10)
    heading(f"{ITEMS} items, {VOTES:,} votes", "Runs", "True top ten found", "Standard error")
    row(runs, f"{mean(found):.3f}", f"{stdev(found) / runs**0.5:.3f}")


def cheats(site, runs):
    heading(
        f"One voter backs the true 50th with {REQUESTS} requests",
        *("On other pairs they", "Runs", "Its mean rank", "Its best rank", "Runs in the top ten"),
    )
    for tactic in ("skip", "reload", "click at random", "vote honestly"):
        ranks = []
        for seed in range(runs):
            contest = Contest(site, f"{tactic} {seed}")
            otherwise = {
                "skip": lambda ballot: "skip",
                "reload": lambda ballot: None,
                "click at random": lambda ballot, rng=contest.rng: rng.choice(["left", "right"]),
                "vote honestly": contest.honestly,
            }[tactic]
            contest.crowd(VOTES)
            cheat = contest.arrive()
            for _ in range(REQUESTS - 1):
                choice = cheat.pending_ballots and contest.backing(
                    cheat.pending_ballots[0], otherwise
                )
                cheat.vote(choice) if choice else cheat.reload()
            ranks.append(contest.leaderboard().index(contest.favourite) + 1)
        row(tactic, runs, f"{mean(ranks):.0f}", min(ranks), sum(rank <= 10 for rank in ranks))


def flags(site, runs):
    """200 honest voters, ten same-side clickers and one stuffer, all behind one address."""
    seen, flagged, owner = Counter(), Counter(), site.admin()
    for seed in range(runs):
        contest = Contest(site, f"flags {seed}")
        rng, kinds, turns = contest.rng, {}, []
        for _ in range(200):
            kinds[voter := contest.arrive()] = "Honest voters"
            turns += [(voter, None)] * rng.choice([2, 5, 10, 15, 20])
        for _ in range(10):
            kinds[voter := contest.arrive()] = "Same-side clickers"
            turns += [(voter, rng.choice(["left", "right"]))] * rng.randint(15, 40)
        turns += [(None, None)] * REQUESTS
        rng.shuffle(turns)
        for voter, side in turns:
            if voter:
                voter.vote(side or contest.honestly(voter.pending_ballots[0]))
                continue
            fresh = contest.arrive()
            for ballot in fresh.pending_ballots:
                if contest.favourite in ballot.pair:
                    fresh.send(ballot, contest.backing(ballot, None))
                    kinds[fresh] = "A stuffer's cookies"

        pages = (owner.get(f"/manage/{contest.slug}/voters/?page={n}").text for n in (1, 2, 3))
        accused = set(re.findall(r'Voter (\d+)<br><span class="badge warning">', "".join(pages)))
        with site.connect() as database:
            ids = dict(database.execute("SELECT key, id FROM ratings_voter").fetchall())
        for voter, kind in kinds.items():
            seen[kind] += 1
            flagged[kind] += str(ids[voter.client.cookies["voter"]]) in accused
    heading(f"Flags in {runs} contests, everyone behind one address", "Who", "How many", "Flagged")
    for kind, total in seen.items():
        row(kind, f"{total:,}", f"{flagged[kind] / total:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="winners get four times as many")
    runs = parser.parse_args().runs
    with Fixtures() as fixtures:
        site = fixtures.site().start()
        winners(site, 4 * runs)
        cheats(site, runs)
        flags(site, runs)


if __name__ == "__main__":
    main()
