"""Vote logs for the tests and benchmarks of the maths: public, simulated and arbitrary."""

import csv

import numpy as np
from hypothesis import strategies as st

from ratings.maths.elo import Outcome
from ratings.maths.log import Log
from tests.shared_data import shared


def _rows(name):
    with shared(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _numbered(votes):
    titles = sorted({title for vote in votes for title in vote[:2]})
    number = {title: place for place, title in enumerate(titles)}
    return titles, Log.of(len(titles), ((number[a], number[b], end) for a, b, end in votes))


def llmfao():
    """The titles, by item number, and the log."""
    rows = _rows("llmfao.csv")
    return _numbered([(row["left"], row["right"], Outcome[row["winner"].upper()]) for row in rows])


def llmfao_golden(algorithm, titles):
    rows = _rows("llmfao-golden.csv")
    scores = {row["item"]: float(row["score"]) for row in rows if row["algorithm"] == algorithm}
    return np.array([scores[title] for title in titles])


def baseball():
    votes = []
    for row in _rows("baseball.csv"):
        teams = row["home.team"], row["away.team"]
        votes += [(*teams, Outcome.LEFT)] * int(row["home.wins"])
        votes += [(*teams, Outcome.RIGHT)] * int(row["away.wins"])
    return _numbered(votes)


def random_pairs(size, votes, seed, *, deviation=200, ties=0.0):
    """True ratings with mean 1500, and simulated votes on pairs drawn at random.

    Ties leave the expected score as Elo's formula gives it. `ties` is their share among equals.
    """
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, deviation, size)
    left = rng.integers(size, size=votes)
    right = (left + rng.integers(1, size, size=votes)) % size
    score = 1 / (1 + 10 ** ((truth[right] - truth[left]) / 400))
    half_tie = ties * np.minimum(score, 1 - score)
    luck = rng.random(votes)
    outcome = (luck < score - half_tie).astype(np.int64) + (luck < score + half_tie)
    return 1500 + truth - truth.mean(), Log(size, left, right, outcome)


def round_robin(size):
    """Every pair once, with the lower number always winning."""
    return Log.of(size, [(a, b, Outcome.LEFT) for a in range(size) for b in range(a + 1, size)])


@st.composite
def logs(draw, min_votes=0):
    """Any small log. Some of its votes are repeated many times."""
    size = draw(st.integers(2, 8))
    vote = st.tuples(
        st.integers(0, size - 1),
        st.integers(1, size - 1),
        st.sampled_from(Outcome),
        st.sampled_from([1, 1, 1, 5, 300]),
    )
    votes = []
    for left, step, outcome, times in draw(st.lists(vote, min_size=min_votes, max_size=25)):
        votes += [(left, (left + step) % size, outcome)] * times
    return Log.of(size, votes)


def llmfao_prompts():
    return np.array([int(row["prompt"]) for row in _rows("llmfao.csv")])


def by_prompt(systems, prompts, each, seed, *, luck=0, deviation=120):
    """True ratings with mean 1500, simulated votes on random pairs, and each vote's prompt.

    On each prompt a system is off its true rating by a normal amount, with deviation `luck`.
    """
    rng, votes = np.random.default_rng(seed), prompts * each
    truth = rng.normal(0, deviation, systems)
    on_prompt = truth + rng.normal(0, luck, (prompts, systems))
    prompt, left = np.arange(votes) // each, rng.integers(systems, size=votes)
    right = (left + rng.integers(1, systems, size=votes)) % systems
    score = 1 / (1 + 10 ** ((on_prompt[prompt, right] - on_prompt[prompt, left]) / 400))
    log = Log(systems, left, right, 2 * (rng.random(votes) < score).astype(np.int64))
    return 1500 + truth - truth.mean(), log, prompt + 1
