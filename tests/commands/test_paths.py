"""Windows shells pass on `~` and `*` as they were typed, and so does `call_command`."""

import pytest
from django.core.management import CommandError, call_command

from ratings.models import Item, Vote
from tests.factories import jpeg


@pytest.fixture
def home(db, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def test_patterns_in_the_home_folder(home):
    (home / "Photos [1]").mkdir()
    for shade, name in enumerate(["a.jpg", "b.jpg", "c.jpeg"]):
        (home / "Photos [1]" / name).write_bytes(jpeg(shade))
    call_command("import_items", "club", "~/Photos [1]/*.jpg")
    assert [item.title for item in Item.objects.order_by("number")] == ["a", "b"]
    with pytest.raises(CommandError, match="Nothing could be added"):
        call_command("import_items", "club", "~/*.png")


def test_a_name_that_exists_is_no_pattern(home):
    (home / "why?.txt").write_text("Meant")
    (home / "whys.txt").write_text("Not meant")
    call_command("import_items", "club", "~/why?.txt")
    assert Item.objects.get().title == "Meant"


def test_a_pattern_for_one_file_must_match_only_one(home):
    for name in ("a.csv", "b.csv"):
        (home / name).write_text("winner,loser\nTea,Coffee\n")
    with pytest.raises(CommandError, match="matches 2 files"):
        call_command("import_votes", "drinks", "~/*.csv")
    call_command("import_votes", "drinks", "~/a*")
    assert Vote.objects.count() == 1
