"""Whether intervals hold for the next prompt, and what that fit costs.

python -m tests.benchmarks.prompts [coverage] [halves] [speed] [--runs N]

The peer in `speed` is measured if ARENA_PYTHON names a Python that has arena-rank installed.
"""

import os
import subprocess
import sys
import timeit

import numpy as np

from ratings.maths import bradley_terry, prompt_effects
from tests.benchmarks.fixtures import measured
from tests.benchmarks.tables import error, heading, print_tables, row, share_of
from tests.maths.logs import by_prompt, llmfao, llmfao_prompts
from tests.shared_data import shared

FITS = {"by prompt": prompt_effects.fit, "plain": lambda log, prompt: bradley_terry.fit(log)}

_PEER = """
import sys, tempfile, timeit, jax, pandas
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset
# Without this cache, it compiles its optimiser again for every fit, and takes six times as long.
cache = tempfile.TemporaryDirectory()
jax.config.update("jax_compilation_cache_dir", cache.name)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
votes = pandas.read_csv(sys.argv[1]).rename(columns={"left": "model_a", "right": "model_b"})
votes["winner"] = votes["winner"].map({"left": "model_a", "right": "model_b", "tie": "tie"})
data = PairDataset.from_pandas(votes)
fit = lambda: BradleyTerry(len(data.competitors)).compute_ratings_and_cis(data)["rating_upper"][0]
float(fit())
print(min(timeit.repeat(lambda: float(fit()), number=1, repeat=10)))
"""
_LARGE = """
from ratings.maths import prompt_effects
from tests.maths.logs import by_prompt
prompt_effects.fit(*by_prompt(200, 20_000, 50, 0, luck=90)[1:])
"""


def held(truth, fit):
    voted = fit.component >= 0
    truth = truth[voted] - truth[voted].mean() + 1500
    return np.mean((fit.low[voted] <= truth) & (truth <= fit.high[voted]))


def coverage(seeds):
    heading("Systems", "Prompts", "Votes on each", "Luck", "Runs", *FITS, "Luck found")
    for systems, prompts, each in [
        *((20, 10, 400), (59, 13, 700), (6, 40, 60), (2, 100, 5)),
        *((20, 100, 40), (10, 500, 10), (20, 2000, 5)),
    ]:
        for luck in (0, 90):
            shares, found = [], []
            for seed in share_of(seeds, min(2, 5 / systems)):
                truth, log, prompt = by_prompt(systems, prompts, each, seed, luck=luck)
                fits = [fit(log, prompt) for fit in FITS.values()]
                shares.append([held(truth, fit) for fit in fits])
                found.append(fits[0].prompt_spread)
            cells = (f"{s.mean():.1%} ± {100 * error(s):.1f}" for s in np.transpose(shares))
            sizes = map(str, (systems, prompts, each, luck, len(shares)))
            row(*sizes, *cells, f"{np.median(found):.0f}")


def agreement_of_halves(fit, seed):
    """The share of llmfao's systems whose intervals from two halves of its prompts agree."""
    (_, log), prompt = llmfao(), llmfao_prompts()
    half = np.isin(prompt, np.random.default_rng(seed).permutation(np.unique(prompt))[:6])
    one, other = (fit(log[part], prompt[part]) for part in (half, ~half))
    margin = np.hypot(one.high - one.rating, other.high - other.rating)
    return np.mean(np.abs(one.rating - other.rating) < margin)


def halves(seeds):
    heading("Fit", "Splits", "Systems that agree", "In the worst split")
    for name, fit in FITS.items():
        shares = [agreement_of_halves(fit, seed) for seed in share_of(seeds, 0.25)]
        row(name, str(len(shares)), f"{np.mean(shares):.1%}", f"{min(shares):.1%}")


def speed(seeds):
    heading("Fit, with intervals", "Time")
    (_, log), prompt = llmfao(), llmfao_prompts()
    ours = min(timeit.repeat(lambda: prompt_effects.fit(log, prompt), number=1, repeat=10))
    row("llmfao", f"{1000 * ours:.1f} ms")
    if python := os.environ.get("ARENA_PYTHON"):
        theirs = float(subprocess.check_output([python, "-c", _PEER, shared("llmfao.csv")]))
        row("llmfao by arena-rank, warm", f"{1000 * theirs:.1f} ms, or {theirs / ours:.1f}× ours")
    seconds, megabytes = measured([sys.executable, "-c", _LARGE])
    row("200 systems, 20,000 prompts, a million votes", f"{seconds:.0f} s in {megabytes:.0f} MB")


if __name__ == "__main__":
    print_tables(__doc__, coverage, halves, speed)
