"""Data from every released schema opens whole."""

import json
import os
import shutil
import sys

import pytest

from tests.deployment.freeze import FOLDER
from tests.deployment.sample import assert_carries_on, observe
from tests.sites import ROOT

BACKUPS = sorted(FOLDER.glob("*.zip"))

_LATER_MIGRATION = """\
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("ratings", "{after}")]
    operations = [migrations.RunSQL(["UPDATE ratings_contest SET title = 'Migrated'", {more}])]
"""


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_frozen_site_opens_whole(new_site, backup):
    expected = json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))
    site = new_site()
    site.run("restore", backup)
    assert observe(site, site.start("--workers", 1).admin()) == expected
    assert_carries_on(site, expected)


def test_a_later_release_migrates_whole_or_not_at_all_and_is_not_opened_by_this_one(
    new_site, tmp_path
):
    for name in ("facemash", "ratings"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "manage.py", tmp_path)
    later = (sys.executable, os.fspath(tmp_path / "manage.py"))
    migrations = tmp_path / "ratings" / "migrations"
    after = max(migrations.glob("0*.py")).stem

    def release(more):
        (migrations / "9999_later.py").write_text(_LATER_MIGRATION.format(after=after, more=more))

    def titles(site):
        with site.connect() as database:
            return {title for (title,) in database.execute("SELECT title FROM ratings_contest")}

    upgraded = new_site()
    upgraded.run("restore", BACKUPS[0])
    today, upgraded.command = upgraded.command, later
    release('"a broken statement"')
    assert upgraded.run("verify", check=False).returncode == 1
    assert "Migrated" not in titles(upgraded)
    release("")
    upgraded.run("backup", tmp_path / "later.zip")
    restored = new_site(command=later)
    restored.run("restore", BACKUPS[0])
    assert titles(upgraded) == titles(restored) == {"Migrated"}

    upgraded.command = today
    assert "newer Facemash" in upgraded.run("verify", check=False).stderr
    assert "newer Facemash" in new_site().run("restore", tmp_path / "later.zip", check=False).stderr
