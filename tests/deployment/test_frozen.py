"""Data from every released schema opens whole."""

import json
import os
import shutil
import sys
from collections import Counter

import pytest

from tests.deployment.freeze import FOLDER
from tests.deployment.sample import assert_carries_on, observe
from tests.forms import form_with
from tests.sites import ROOT, post
from tests.voters import Visitor, result_of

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


def test_clearings_ballots_and_names_of_the_first_release_carry_on(new_site):
    """Guest 3 cast a vote, and skipped once while it was cleared and brought back. Guest 1 cast 5
    before the next clearing. Before the last, Guest 1 cast 3, Guest 2 cast 4 and a stranger 2.
    Then Guest 2 cast one, and a visitor took ballots."""
    backup = FOLDER / "clearings" / "0001_initial.zip"
    before = json.loads(backup.with_suffix(".json").read_text(encoding="utf-8"))
    site = new_site()
    site.run("restore", backup)
    assert site.export("test", "votes", "--all") == before["votes"]
    owner = site.start("--workers", 1).admin()
    assert "A private name" not in owner.get("/admin/").text

    def bring_back():
        fields = form_with(owner, "/manage/test/voters/", "Bring back").fields
        assert owner.post("/manage/test/voters/all/", data=fields).is_redirect
        return Counter(vote["voter"][:7] for vote in site.export("test", "votes"))

    counts = bring_back()
    assert ([counts[f"Guest {n}"] for n in (1, 2, 3)], counts.total()) == ([3, 4, 1], 10)
    assert "5 votes of 1 voter" in owner.get("/manage/test/voters/").text
    assert "cast 3 votes" in Visitor(site.client(), before["invitations"]["Guest 1"]).reload().text

    visitor = Visitor(site.client(cookies={"voter": before["voter"]}), "/c/test/")
    assert visitor.pending_ballots[0].fields["ballot"] == before["ballot"]
    assert [visitor.pending_ballots[0].left, visitor.pending_ballots[0].right] == before["pair"]
    assert result_of(visitor.vote()) == "SAVED"
    site.verify()

    post(owner, "/manage/test/share/", names="O'Neil\nD´Arcy")
    assert owner.get("/manage/test/share/").text.count("· an author") == 2
    assert owner.get("/manage/test/invitations.csv").text.count("Guest") == 3
    (site.folder / "list.csv").write_text("picture,author\nØdegård’s.jpg,Guest 1", encoding="utf-8")
    assert "Updated 1 item" in site.run("import_items", "test", "list.csv").stdout
