"""Data from every released schema opens whole."""

import json
import os
import shutil
import signal
import sys
from collections import Counter

import pytest

from tests.deployment.freeze import FOLDER
from tests.deployment.sample import assert_carries_on, observe
from tests.forms import form_with
from tests.sites import ROOT, post
from tests.voters import Visitor, result_of

BACKUPS = sorted(FOLDER.glob("*.zip"))

_RESTORE_WITHOUT_UPGRADING = """
from pathlib import Path
from ratings.backup import restoring
restoring.schema.migrate = lambda: None
restoring.restore(Path("{}"))"""

_DIE_WHILE_UPGRADING = """
import os, signal
from django.db import connection
from ratings.models import schema
def die_after_converting_votes(execute, sql, *rest):
    result = execute(sql, *rest)
    if sql.startswith('UPDATE "ratings_vote"'):
        os.kill(os.getpid(), signal.SIGKILL)
    return result
with connection.execute_wrapper(die_after_converting_votes):
    schema.migrate()"""

# Django makes up the names of some constraints from a table's name, and keeps them at a rename.
_PRINT_SCHEMA = """
from django.apps import apps
from django.db import connection
look, cursor = connection.introspection, connection.cursor()
metas = [model._meta for model in apps.get_models()]
ours = {each.name for meta in metas for each in [*meta.indexes, *meta.constraints]}
for table in [meta.db_table for meta in metas]:
    for c in sorted(look.get_table_description(cursor, table)):
        print(table, c.name, c.type_code, c.display_size, c.null_ok, c.default)
    found = look.get_constraints(cursor, table).items()
    for _, about in found:
        about["columns"].sort(key=str if about["primary_key"] else bool)
    print(*sorted(f"{table} {name in ours and name} {about}" for name, about in found), sep="\\n")
for table in ("django_migrations", "auth_permission"):
    print(cursor.execute(f"SELECT COUNT(*) FROM {table}").fetchone())"""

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
    assert "\naim=winners\n" in site.run("configure", "photos").stdout


def test_an_upgrade_that_is_killed_half_way_leaves_the_old_data_and_is_done_again(new_site):
    site = new_site()
    site.run("shell", "--no-imports", "--command", _RESTORE_WITHOUT_UPGRADING.format(BACKUPS[0]))
    killed = site.run("shell", "--no-imports", "--command", _DIE_WHILE_UPGRADING, check=False)
    assert killed.returncode == -signal.SIGKILL
    with site.connect() as database:
        applied = database.execute("SELECT name FROM django_migrations WHERE app = 'ratings'")
        assert applied.fetchall() == [("0001_initial",)]
        assert database.execute("SELECT COUNT(hand) FROM ratings_voter").fetchall() == [(6,)]
    expected = json.loads(BACKUPS[0].with_suffix(".json").read_text(encoding="utf-8"))
    assert observe(site, site.start("--workers", 1).admin()) == expected
    assert_carries_on(site, expected)


def test_a_new_database_has_the_schema_that_the_migrations_give(new_site):
    new, migrated = new_site(template=None), new_site(template=None)
    new.run("verify")
    migrated.run("migrate")
    schemas = [
        site.run("shell", "--no-imports", "--command", _PRINT_SCHEMA).stdout.splitlines()
        for site in (new, migrated)
    ]
    assert schemas[0] == schemas[1] and "vote_by_pair" in "".join(schemas[0])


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


def test_imports_and_edits_from_before_they_were_recorded_carry_on(new_site):
    """In "separate", logs of 3 and 2 votes came before one click. In "continued", a log of 10 came
    again with 2 more. In "list", Tea's description was edited from Hot to Iced."""
    site = new_site()
    site.run("restore", FOLDER / "imports" / "0005_competitors_groups_and_files.zip")

    def imports(slug):
        return [line.split("\t")[2] for line in site.run("imports", slug).stdout.splitlines()]

    assert (imports("separate"), imports("continued")) == (["3 votes", "2 votes"], ["12 votes"])
    before = site.export("separate", "votes")
    site.run("imports", "separate", "--remove", 1)
    assert len(before) == 6 and site.export("separate", "votes") == before[3:]
    site.verify()

    (site.folder / "list.csv").write_text("title,description\nTea,Hot\nJuice,Fresh\n")
    site.run("import_items", "list", "list.csv", "--same-title", "same")
    assert [item["description"] for item in site.export("list", "items")] == ["Iced", "Fresh"]
