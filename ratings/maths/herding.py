"""What happens when voters can see how others voted."""

from dataclasses import dataclass

import numpy as np

from ratings.maths import agreement, elo, replays, simulated
from ratings.maths.averages import laplace
from ratings.maths.elo import Outcome
from ratings.maths.log import Flags, Floats

_STAGES = 10


@dataclass(frozen=True)
class Branch:
    """A fork of the decision tree: how many took each way, and how the next visitor will lean."""

    first: int
    second: int

    @property
    def total(self) -> int:
        return self.first + self.second

    @property
    def chance(self) -> float:
        """Of the first way, by Laplace's rule."""
        return float(laplace(self.first, self.total))


@dataclass(frozen=True)
class Tree:
    """One run of the two-stage model on two identical items."""

    engagement: Branch
    """Visitors who responded, and those who did not."""
    items: Branch
    votes: tuple[Branch, Branch]
    """Each item's up-votes and down-votes."""
    shares: Floats
    """Item 1's share of the responses after each visit; NaN until there is one."""


def tree(visits: int, silent: float, seed: int) -> Tree:
    """A share `silent` of visitors do not respond. More visits carry on the same run."""
    to_respond, to_pick, to_vote = np.random.default_rng(seed).random((visits, 3)).T
    responds = to_respond >= silent
    # Silent visitors use up no luck, so they slow a run without changing its course.
    responses = responds.sum()
    picks_first, to_vote = _urn(to_pick[:responses]), to_vote[:responses]
    return Tree(
        _branch(responds),
        _branch(picks_first),
        (_branch(_urn(to_vote[picks_first])), _branch(_urn(to_vote[~picks_first]))),
        _shares(responds[:, np.newaxis], picks_first[:, np.newaxis])[:, 0],
    )


def many_runs(runs: int, visits: int, silent: float, seed: int, *, sighted: bool) -> Floats:
    """Item 1's share of the responses, with a row for each visit and a column for each run."""
    rng = np.random.default_rng(seed)
    responds = rng.random((visits, runs)) >= silent
    to_pick = rng.random((visits, runs))
    return _shares(responds, _urn(to_pick) if sighted else to_pick < 0.5)


def _urn(draws: Floats) -> Flags:
    """Pólya's urn down the first axis: each draw succeeds with Laplace's chance from the last."""
    successes = np.zeros(draws.shape[1:])
    succeeded = np.empty(draws.shape, dtype=np.bool_)
    for trials, draw in enumerate(draws):
        succeeded[trials] = draw < laplace(successes, trials)
        successes = successes + succeeded[trials]
    return succeeded


def _branch(took_first: Flags) -> Branch:
    first = int(took_first.sum())
    return Branch(first, len(took_first) - first)


def _shares(responds: Flags, picks_first: Flags) -> Floats:
    """`responds` has a row for each visit, and `picks_first` one for each response."""
    responses = np.cumsum(responds, axis=0, dtype=np.int64)
    counts = np.pad(np.cumsum(picks_first, axis=0), ((1, 0), (0, 0)))
    first = np.take_along_axis(counts, responses, axis=0)
    shares: Floats = first / np.where(responses > 0, responses, np.nan)
    return shares


def follow_the_leader(
    contest: simulated.Contest, following: float, seed: int
) -> simulated.Recovery:
    """The contest again, with a share `following` of votes going to the higher rating on show."""
    rng = np.random.default_rng([seed, 1])
    table = elo.Table(contest.log.size)
    shown = table.elo
    votes, right = [0], [agreement.pairs_right(contest.truth, shown)]
    for stage in replays.stages(contest.log, _STAGES):
        follows = (rng.random(len(stage)) < following).tolist()
        for (left, other, outcome), follower in zip(stage, follows, strict=True):
            if follower and shown[left] != shown[other]:
                outcome = Outcome.LEFT if shown[left] > shown[other] else Outcome.RIGHT
            table.play([(left, other, outcome)])
        votes.append(votes[-1] + len(stage))
        right.append(agreement.pairs_right(contest.truth, shown))
    return simulated.Recovery(tuple(votes), tuple(right), tuple(shown))
