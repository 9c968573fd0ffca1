"""A simulated vote log that takes long enough to import to be interrupted."""

import numpy as np

LOG_VOTES = 150_000


def write_log(path, votes=LOG_VOTES):
    rng = np.random.default_rng(2)
    first = rng.integers(120, size=votes)
    second = (first + rng.integers(1, 120, size=votes)) % 120
    pairs = zip((first + 1).tolist(), (second + 1).tolist(), strict=True)
    path.write_text("winner,loser\n" + "".join(f"Item {a},Item {b}\n" for a, b in pairs))
    return path
