"""Public data sets with known answers, kept beside the checkout in `../shared/data`."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared(name):
    if not FOLDER.is_dir():
        pytest.skip("the public test data is not in ../shared/data")
    return FOLDER / name
