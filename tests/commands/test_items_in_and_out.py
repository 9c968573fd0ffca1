"""A list that is added again changes what it should, and all of it comes out again."""

import csv
import io
import json

import pytest
from django.core.management import CommandError
from django.test import Client

from ratings.editing import items
from ratings.models import Contest, File, Item
from tests.commands.running import board, exported, run
from tests.factories import jpeg

pytestmark = pytest.mark.django_db

ESSAYS = (
    "id,title,author,Class,Empty,=Sum,votes,Note,Note\n"
    'P-7,Rivers,Pupil 1,,,=1+1,3,"a\nb",c\n'
    "P-8,Rivers,Pupil 2,4B,,,,,\n"
    "P-9,Hills,Pupil 3,4C,,,,,\n"
)


@pytest.fixture
def club(tmp_path):
    (folder := tmp_path / "club").mkdir()
    for shade, name in enumerate(["IMG_1.jpeg", "IMG_2.jpeg"]):
        (folder / name).write_bytes(jpeg(shade))
    credits = folder / "credits.csv"
    credits.write_text("file,title,author\nIMG_1.HEIC,Dawn,Membr 1\nimg_2.heic,Dusk,Member 2")
    return credits


def test_a_dry_run_of_pictures_with_their_list_tells_all_and_stores_nothing(club):
    message = run("import_items", "club", club.parent, "--dry-run", "--open")
    assert "“IMG 1”: title from “IMG 1” to “Dawn”" in message
    assert "Would add 2 items" in message
    assert (Contest.with_deleted.count(), File.objects.count()) == (0, 0)


def test_corrections_by_hand_win_unless_the_owner_says_otherwise(club):
    def authors():
        return [item["author"] for item in exported("club", "items")]

    run("import_items", "club", club.parent)
    items.edit(Item.objects.get(title="Dawn"), {"author": "Member 1"})
    club.write_text(club.read_text().replace("Member 2", "Member 3"))
    message = run("import_items", "club", club)
    assert "author stays “Member 1”, as corrected, and not “Membr 1”" in message
    assert "author from “Member 2” to “Member 3”" in message
    assert authors() == ["Member 1", "Member 3"]
    run("import_items", "club", club, "--corrections", "replace")
    assert authors() == ["Membr 1", "Member 3"]
    club.write_text(club.read_text().replace("Membr", "Guest"))
    run("import_items", "club", club)
    assert authors() == ["Guest 1", "Member 3"]


def test_a_newer_copy_updates_and_a_lone_namesake_is_asked_about(save):
    run("import_items", "bugs", save("title,Status\nSlow,Open\nDark,Open", "list.csv"))
    newer = run("import_items", "bugs", save("title,Status\nSlow,Open\nDark,Done", "list.csv"))
    assert "“Dark”: Status from “Open” to “Done”" in newer
    other = save("title,Status\nSlow,Closed", "list.csv")
    with pytest.raises(CommandError, match="Status of “Slow” is “Closed” there, and “Open” here"):
        run("import_items", "bugs", other)
    run("import_items", "bugs", other, "--same-title", "new")
    assert [item["Status"] for item in exported("bugs", "items")] == ["Open", "Done", "Closed"]


def test_a_namesake_is_not_lost_behind_a_correction_or_other_capitals_in_a_column(save):
    run("import_items", "a", save("title,author,Class\nRain,Ann,4a", "list.csv"))
    items.edit(Item.objects.get(), {"author": "Ann Lee"})
    for other in ("title,author\nRain,Zoe", "title,class\nRain,4b"):
        with pytest.raises(CommandError, match="an item's title but other details"):
            run("import_items", "a", save(other, "list.csv"))


def test_the_row_with_a_pictures_folder_describes_it_and_a_log_may_name_its_file(club, save):
    club.write_text("file,title\nother/IMG_1.jpg,Wrong\nclub/IMG_1.jpg,Right")
    run("import_items", "a", club.parent)
    assert "1 vote and 0 items" in run("import_votes", "a", save("won,lost\nIMG_1.jpg,IMG_2.heic"))
    assert [row["title"] for row in board("a")] == ["Right", "IMG 2"]


def test_a_deleted_item_that_a_list_brings_back_is_named(save):
    run("import_items", "a", ideas := save("Fine\nRude", "list.txt"))
    items.set_status(Item.objects.get(title="Rude"), "deleted")
    assert "added afresh: “Rude”" in run("import_items", "a", ideas)


def test_rows_that_differ_in_any_column_are_different_items(save):
    message = run("import_items", "t", save("title,Room\nTalk,1\nTalk,2\ntalk ,1", "list.csv"))
    assert "Added 2 items. Skipped 1 duplicate" in message


@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_exported_items_have_every_column_and_import_back(save, file_format):
    run("import_items", "a", save(ESSAYS, "list.csv"))
    items.set_status(Item.objects.get(number=3), "retired")
    ours = exported("a", "items")
    assert ours[0] == {
        **{"id": 1, "title": "Rivers", "description": None, "link": None, "author": "Pupil 1"},
        **{"file": None, "source_id": "P-7", "Class": None, "Empty": None, "=Sum": "=1+1"},
        **{"votes": "3", "Note": "a\nb", "Note (2)": "c", "retired_from_contest": False},
    }
    file = save(run("export", "a", "items", "--format", file_format), f"items.{file_format}")
    run("import_items", "b", file)
    assert "Added 0 items. Skipped 3 duplicates" in run("import_items", "a", file)
    assert "1 vote and 0 items" in run("import_votes", "b", save("winner,loser\nP-7,P-8"))
    assert (
        json.dumps(exported("b", "items")) == json.dumps(exported("a", "items")) == json.dumps(ours)
    )


def test_an_export_that_was_edited_renames_only_when_told_to(save):
    run("import_items", "a", save("Tea\nCoffe\nMilk", "list.txt"))
    edited = save(run("export", "a", "items").replace("Coffe", "Coffee"), "items.csv")
    with pytest.raises(CommandError, match="“Coffee” has the id of “Coffe”"):
        run("import_items", "a", edited)
    run("import_items", "a", edited, "--renamed", "yes")
    assert [item["title"] for item in exported("a", "items")] == ["Tea", "Coffee", "Milk"]
    assert "Added 2 items" in run("import_items", "a", save("id,title\n1,Oak\n2,Elm", "list.csv"))


def test_pictures_and_their_export_make_the_same_contest(club, save):
    run("import_items", "a", club.parent)
    club.write_text(run("export", "a", "items"))
    run("import_items", "b", club.parent)
    assert exported("b", "items") == exported("a", "items")
    assert exported("a", "items")[0]["file"].endswith(f"{club.parent.name}/IMG_1.jpeg")


def test_only_the_owners_leaderboard_names_authors_and_other_columns(save, owner, owner_client):
    run("import_items", "test", save(ESSAYS, "list.csv"), "--open")
    Contest.objects.update(owner=owner)
    assert list(board("test")[0])[15:] == [
        *("liquidity", "author", "description", "link", "file", "source_id"),
        *("Class", "Empty", "=Sum", "votes (2)", "Note", "Note (2)"),
    ]
    ours, theirs = (
        b"".join(client.get("/c/test/leaderboard.csv").streaming_content).decode()
        for client in (owner_client, Client())
    )
    first = next(csv.DictReader(io.StringIO(ours)))
    assert (first["author"], first["'=Sum"]) == ("Pupil 1", "'=1+1")
    assert not any(secret in theirs for secret in ("Pupil", "P-7", "4B"))
    assert "P-7" not in Client().get("/c/test/").text + Client().get("/c/test/items/1/").text


def test_a_log_of_ids_finds_the_items_of_a_list(save):
    run("import_items", "a", save("id,title\n3,Lamp\n7,Clock", "list.csv"))
    assert "“3” as “Lamp”" in run("import_votes", "a", save("Winner ID,Loser ID\n3,7"))
    assert [(row["title"], row["wins"]) for row in board("a")] == [("Lamp", 1), ("Clock", 0)]


def test_exported_votes_say_what_stays_behind(save):
    run("import_votes", "a", save("winner,loser\nA,B\nB,C"), "--k", 12)
    items.set_status(Item.objects.get(title="C"), "retired")
    votes = run("export", "a", "votes", stderr=(said := io.StringIO()))
    assert "--k 12" in said.getvalue()
    assert "1 item is retired" in said.getvalue()
    run("import_items", "b", save(run("export", "a", "items"), "items.csv"))
    run("import_votes", "b", save(votes), "--k", 12)
    assert {r["title"]: r["elo"] for r in board("b")} == {r["title"]: r["elo"] for r in board("a")}
