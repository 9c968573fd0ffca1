"""A simulated vote log that takes long enough to import to be interrupted."""

import random

LOG_VOTES = 150_000


def write_log(path, votes=LOG_VOTES):
    rng = random.Random(2)
    pairs = (rng.sample(range(1, 121), 2) for _ in range(votes))
    path.write_text("winner,loser\n" + "".join(f"Item {a},Item {b}\n" for a, b in pairs))
    return path
