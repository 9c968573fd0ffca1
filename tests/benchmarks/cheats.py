"""What cheats can do, and how many the voter checks flag, on simulated votes.

python -m tests.benchmarks.cheats [attacks] [flags] [guessers] [--runs N]
"""

from itertools import product

import numpy as np

from ratings.maths import bradley_terry, fair_play
from ratings.maths.elo import Outcome
from tests.benchmarks.tables import heading, print_tables, row, share_of
from tests.simulation import TACTICS, Scene, panel, rank_after_attack, skipping


def attacks(seeds):
    moments = {"before the crowd": 0, "half-way": 1000, "after it": 2000}
    aims, seeds = ("winners", "order"), share_of(seeds, 0.5)
    heading("On other ballots", *(f"{aim}, {moment}" for aim in aims for moment in moments))

    def cell(tactic, votes_before, **options):
        ranks = np.array([rank_after_attack(tactic, votes_before, s, **options) for s in seeds])
        return f"{np.sum(ranks <= 10)}, {np.median(ranks):.0f}"

    row("No attacker", *(c for aim in aims for c in [cell(skipping, 0, requests=0, aim=aim)] * 3))
    for tactic in TACTICS:
        row(
            tactic.__name__.replace("_", " ").capitalize(),
            *(cell(tactic, before, aim=aim) for aim in aims for before in moments.values()),
        )
    print(f"\nEach cell: runs of {len(seeds)} that ended in the top ten, then the median rank.")


def clickers(loyalty):
    def add(scene):
        def judge(left, right):
            return Outcome.LEFT if scene.rng.random() < loyalty else Outcome.RIGHT

        scene.people(10, brief=0, judge=judge, role="cheat")

    return add


def stuffer(cookies, votes_each, address, **options):
    return lambda scene: scene.stuffer(cookies, votes_each, address=address, **options)


HALL, OWN = 0, 1
CHEATS = {
    "None": lambda scene: None,
    "Always the left side": clickers(1),
    "The right side 19 times in 20": clickers(0.05),
    "Fishes, 30 cookies of 1 vote": stuffer(30, (1, 1), OWN),
    "Fishes, 6 cookies of 1 vote": stuffer(6, (1, 1), OWN),
    "Fishes, 30 cookies of 2–5 votes": stuffer(30, (2, 5), OWN),
    "Fishes, 30 cookies of 6–12 votes": stuffer(30, (6, 12), OWN),
    "Takes any ballot, 100 cookies of 1–3 votes": stuffer(100, (1, 3), OWN, fishing=False),
    "Takes any ballot, 50 cookies of 4–10 votes": stuffer(50, (4, 10), OWN, fishing=False),
    "In the hall: fishes, 30 cookies of 1 vote": stuffer(30, (1, 1), HALL),
    "In the hall: fishes, 30 cookies of 2–5 votes": stuffer(30, (2, 5), HALL),
    "In the hall: fishes, 30 cookies of 6–12 votes": stuffer(30, (6, 12), HALL),
    "In the hall: any ballot, 50 cookies of 4–10 votes": stuffer(50, (4, 10), HALL, fishing=False),
    "In the hall: any ballot, 100 cookies of 1–3 votes": stuffer(100, (1, 3), HALL, fishing=False),
}


def flags(seeds):
    heading("Aim", "Cheat", "Cheating voters flagged", "Honest voters flagged")
    for aim, (name, add_cheat) in product(("winners", "order"), CHEATS.items()):
        cheats = honest = 0
        for seed in share_of(seeds, 0.1):
            scene = Scene(seed, aim=aim)
            scene.people(200, address=HALL, within=5)
            scene.people(20)
            add_cheat(scene)
            log, voter, time, address = scene.play()
            ratings = bradley_terry.fit(log).rating
            checks = fair_play.check_voters(log, voter, time, ratings, address)
            cheats += scene.flagged(checks, "cheat")
            honest += scene.flagged(checks, "honest")
        row(aim, name, *(f"{hit / of:.1%} of {of:,}" if of else "" for hit, of in (cheats, honest)))


def guessers(seeds):
    """One judge tosses a coin among five honest ones. Each gives 120 votes."""
    columns = "Tossers flagged", "Honest flagged", "Tossers' infit", "Honest infit"
    heading("Aim", "Items", "Deviation", *columns)
    for aim, size, deviation in [
        *(("order", size, 200) for size in (20, 40, 100, 150)),
        *(("order", 60, deviation) for deviation in (100, 400)),
        *((aim, 60, 200) for aim in ("winners", "random")),
    ]:
        checks = [panel(size, seed, deviation, aim=aim) for seed in seeds]
        flagged = np.array([[who in each.reasons for who in range(6)] for each in checks])
        infit = np.array([each.infit for each in checks])
        shares = f"{flagged[:, 0].mean():.1%}", f"{flagged[:, 1:].mean():.1%}"
        means = f"{infit[:, 0].mean():.2f}", f"{infit[:, 1:].mean():.2f}"
        row(aim, str(size), str(deviation), *shares, *means)


if __name__ == "__main__":
    print_tables(__doc__, attacks, flags, guessers)
