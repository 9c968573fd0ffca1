"""Paths as arguments. Windows shells leave `~`, `*` and `?` for the program to expand."""

import glob
import os
from argparse import ArgumentTypeError
from pathlib import Path


def matching_paths(text: str) -> list[Path]:
    """A pattern that matches nothing is kept, so that the command names it as missing."""
    for name in (text, expanded := os.path.expanduser(text)):  # noqa: PTH111
        if os.path.lexists(name):
            return [Path(name)]
    # Brackets are common in folders' names, and are no wildcard on Windows.
    matches = glob.glob(expanded.replace("[", "[[]"))  # noqa: PTH207
    return [Path(name) for name in sorted(matches) or [expanded]]


def one_path(text: str) -> Path:
    paths = matching_paths(text)
    if len(paths) > 1:
        raise ArgumentTypeError(f"{text} matches {len(paths):,} files. Name one.")
    return paths[0]
