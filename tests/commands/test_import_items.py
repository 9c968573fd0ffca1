import hashlib
import io
import json

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from PIL import Image

from ratings import limits
from ratings.editing import items
from ratings.models import Contest, Item
from ratings.storage import files
from tests.factories import jpeg, picture_name
from tests.shared_data import shared

pytestmark = pytest.mark.django_db


def run(*arguments):
    out = io.StringIO()
    call_command("import_items", *map(str, arguments), stdout=out, stderr=out)
    return out.getvalue()


def test_every_public_photo_is_served_with_nothing_given_away(client):
    def digests():
        return [hashlib.sha256(path.read_bytes()).digest() for path in shared("photos").iterdir()]

    before = digests()
    assert "Added 10 items" in run("photos", shared("photos"), "--open")
    assert "Added 0 items. Skipped 10 duplicates" in run("photos", shared("photos"))
    assert digests() == before
    rows = json.loads(b"".join(client.get("/c/photos/leaderboard.json").streaming_content))
    served = {
        row["title"]: Image.open(io.BytesIO(client.get(row["image"]).content)) for row in rows
    }
    assert not any(row["title"].split()[0].lower() in row["image"].lower() for row in rows)
    assert not any(image.getexif() or "xmp" in image.info for image in served.values())
    assert served["Landscape 6"].size == served["Landscape 1"].size == (1600, 1067)
    assert served["iphone 13 pro max"].size == (1200, 1600)
    assert served["rotating-squares"].is_animated


def test_each_file_that_cannot_be_used_is_named_and_the_rest_are_added(tmp_path):
    folder = tmp_path / "club"
    folder.mkdir()
    for name, data in {"a.jpg": jpeg(1), "b.jpg": jpeg(1), "cut.jpg": jpeg(2)[:200]}.items():
        (folder / name).write_bytes(data)
    (folder / "readme.txt").write_text("These are our photos")
    message = run("club", folder)
    assert "Added 1 item. Skipped 1 duplicate. Could not use 2." in message
    assert "cut.jpg" in message
    assert "readme.txt" in message
    assert Contest.objects.get().is_draft


def test_a_missing_path_fails_and_leaves_no_empty_contest(tmp_path):
    with pytest.raises(CommandError, match="Nothing could be added"):
        run("typo", tmp_path / "missing")
    assert not Contest.with_deleted.exists()
    with pytest.raises(CommandError, match="cannot be an address"):
        run("not a slug", tmp_path)


def test_a_list_run_again_adds_only_what_is_new_even_after_edits(tmp_path):
    ideas = tmp_path / "ideas.csv"
    ideas.write_text("title\nOne\nTwo\n")
    run("ideas", ideas)
    items.edit(Item.objects.get(title="One"), {"title": "Uno"})
    ideas.write_text("title,description\nOne,\nTwo,Now explained\nThree,A\nThree,B\n")
    assert "Added 2 items. Updated 1 item. Kept 1 correction" in run("ideas", ideas)
    assert "Added 0 items. Kept 1 correction made by hand. Skipped 3" in run("ideas", ideas)
    assert list(Item.objects.order_by("number").values_list("title", "description")) == [
        ("Uno", ""),
        ("Two", "Now explained"),
        ("Three", "A"),
        ("Three", "B"),
    ]


def test_a_list_that_would_overfill_the_contest_adds_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", 3)
    (tmp_path / "first.txt").write_text("A\nB")
    (tmp_path / "second.txt").write_text("C\nD")
    run("full", tmp_path / "first.txt")
    with pytest.raises(CommandError):
        run("full", tmp_path / "second.txt")
    assert Item.objects.count() == 2


def test_folders_tell_apart_pictures_of_one_name(tmp_path):
    for number, member in enumerate(["one", "two"]):
        (tmp_path / member).mkdir()
        (tmp_path / member / "IMG_1.jpg").write_bytes(jpeg(number))
    rows = "C:\\Club\\Two\\IMG_1.jpg,Member 2\none/img_1,Member 1\nIMG_1.jpg,Unclear\n"
    (tmp_path / "credits.csv").write_text(f"picture,author\n{rows}")
    assert "2 pictures have this file name" in run("club", tmp_path)
    assert [item.author for item in Item.objects.order_by("number")] == ["Member 1", "Member 2"]


@pytest.mark.parametrize(
    "rows", ["picture,author\na.jpg,Member 1", "picture,title,author\na,,Member 1"]
)
def test_an_absent_or_empty_cell_changes_nothing(tmp_path, rows):
    (tmp_path / "a.jpg").write_bytes(jpeg(1))
    (tmp_path / "list.csv").write_text("picture,title,description\na.jpg,Dawn,Over the bay")
    run("club", tmp_path)
    (tmp_path / "list.csv").write_text(rows)
    assert "Updated 1 item" in run("club", tmp_path / "list.csv")
    text = Item.objects.values_list("title", "description", "author").get()
    assert text == ("Dawn", "Over the bay", "Member 1")


def test_file_names_that_a_search_would_take_for_one_stay_apart(tmp_path):
    for shade, name in enumerate(["son", "søn"]):
        (tmp_path / f"{name}.jpg").write_bytes(jpeg(shade))
    (tmp_path / "list.csv").write_text("picture,author\nsøn.jpg,Member 1", encoding="utf-8")
    run("club", tmp_path)
    assert Item.objects.get(author="Member 1").title == "søn"


def test_importing_a_picture_again_puts_back_its_missing_file(tmp_path, client):
    (tmp_path / "a.jpg").write_bytes(jpeg(1))
    run("club", tmp_path / "a.jpg", "--open")
    item = Item.objects.get()
    address = item.contest.picture_url(item.file, 800)
    served = client.get(address).content
    default_storage.delete(files.picture_path(item.contest_id, picture_name(item), 800))
    assert "Put back the missing files of 1 picture" in run("club", tmp_path / "a.jpg")
    assert (client.get(address).content, Item.objects.count()) == (served, 1)
