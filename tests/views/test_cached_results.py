"""Results as the worker stores them for the web processes."""

import dataclasses
import hashlib

import numpy as np
import pytest

from ratings.models import CachedResult
from ratings.results import cache
from ratings.results.audit import AUDIT
from ratings.results.formulas import FORMULAS
from ratings.results.prompts import PROMPTS
from ratings.results.standings import STANDINGS
from tests.factories import add_log, make_contest, reloaded, run_jobs

CACHED = [STANDINGS, AUDIT, FORMULAS, PROMPTS]
RESULTS = pytest.mark.parametrize("result", CACHED, ids=lambda r: r.kind)


@pytest.fixture
def contest(db, monkeypatch):
    """It counts as large, and has a flagged voter."""
    monkeypatch.setattr(cache, "_SMALL_VOTES", 0)
    rows = [f"Item {n % 5 + 1},Item {n % 3 + 6},left,Judge,{1.7e9 + 9 * n}\n" for n in range(40)]
    add_log(contest := make_contest(9), "left,right,winner,voter,time\n" + "".join(rows))
    return reloaded(contest)


def stored(result, contest):
    result.get(contest)
    run_jobs()
    return result.get(contest).value


@RESULTS
def test_a_stored_result_is_the_computed_one(contest, result):
    computed = dataclasses.asdict(result.compute(contest))
    np.testing.assert_equal(dataclasses.asdict(stored(result, contest)), computed)


@RESULTS
def test_another_format_is_computed_again(contest, result):
    stored(result, contest)
    CachedResult.objects.update(format=cache.FORMAT + 1, data=b"of a later release")
    cache._held.clear()
    assert result.get(contest) is None
    assert stored(result, contest)


def test_the_format_is_raised_when_the_fields_change(contest):
    def fields(value):
        if isinstance(value, dict):
            named = {name for name in value if isinstance(name, str)}
            return named.union(*map(fields, value.values()))
        if isinstance(value, list | tuple):
            return set(getattr(value, "_fields", ())).union(*map(fields, value))
        return set()

    results = [dataclasses.asdict(each.compute(contest)) for each in CACHED]
    digest = hashlib.sha256(" ".join(sorted(fields(results))).encode()).hexdigest()[:8]
    assert (cache.FORMAT, digest) == (3, "8f252783")
