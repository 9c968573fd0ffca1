"""Adds a backup of the sample site, in today's schema, to those that every release must open.

Run `python -m tests.deployment.freeze` at each release that changes the schema. Once a schema is
released, its two files never change.
"""

import json
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

FOLDER = Path(__file__).with_name("frozen")


def freeze():
    from tests.deployment.sample import populate
    from tests.sites import ROOT, Site

    name = max((ROOT / "ratings" / "migrations").glob("0*.py")).stem
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        with closing(Site(Path(folder), DATABASE_URL=None)) as site:
            sample = populate(site)
        shutil.copyfile(sample.backup, FOLDER / f"{name}.zip")
    expected = json.dumps(sample.seen, indent=1, ensure_ascii=False)
    (FOLDER / f"{name}.json").write_text(f"{expected}\n", encoding="utf-8")
    print(f"Wrote {FOLDER / name}.zip and .json")


if __name__ == "__main__":
    import os

    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    freeze()
