"""Categories: items that meet only each other, under one link."""

import io
import re
import shutil
from collections import Counter

import pytest
from django.core.management import CommandError
from django.test import Client

from ratings.editing import contests
from ratings.maths import pairing
from ratings.models import Contest, Vote
from ratings.voting.replay import verify
from tests.commands.running import board, exported, run
from tests.factories import jpeg, make_contest, write_files
from tests.forms import form_with
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db

SIZES = {"Birds": 4, "People": 9, "Street": 20}


def number(title):
    return int(title.split()[1])


@pytest.fixture
def contest(owner, tmp_path):
    rows = [f"{name} {n},{name}" for name, size in SIZES.items() for n in range(1, size + 1)]
    contest = make_contest(0, owner=owner)
    run("import_items", "test", write_files(tmp_path, {"a.csv": "\n".join(["title,group", *rows])}))
    return contest


def judge_all(contest):
    voter = Visitor(Client(), contest.url)
    while voter.pending_ballots:
        assert result_of(voter.prefer(lambda title: -number(title))) == "SAVED"


@pytest.mark.parametrize("aim", ["winners", "order", "random"])
def test_pairs_stay_in_their_group_and_one_quota_is_spread_evenly(contest, aim):
    contests.update(contest, {"quota": 15, "aim": aim})
    judge_all(contest)
    votes = exported("test", "votes")
    assert Counter(vote["group"] for vote in votes) == dict.fromkeys(SIZES, 5)
    assert all(vote[side].startswith(vote["group"]) for vote in votes for side in ("left", "right"))


@pytest.mark.parametrize("pool_size", [400, 8])
def test_a_voter_meets_every_pair_of_every_group_once(contest, monkeypatch, pool_size):
    for name, value in {"POOL_SIZE": pool_size, "LEADERS": 2, "_NEWEST": 2}.items():
        monkeypatch.setattr(pairing, name, value)
    judge_all(contest)
    pairs = {frozenset(pair) for pair in Vote.objects.values_list("left", "right")}
    assert len(pairs) == verify(contest).replayed_votes == 6 + 36 + 190


@pytest.mark.parametrize("order", ["elo", "bt"])
def test_each_group_has_its_own_leaderboard_and_podium(contest, order, owner_client):
    judge_all(contest)
    contests.update(contest, {"order": order, "grades": "A=25%, B"})
    rows = board("test")
    assert [(row["group"], row["rank"]) for row in rows] == [
        (name, rank) for name, size in SIZES.items() for rank in range(1, size + 1)
    ]
    assert Counter(row["group"] for row in rows if row["grade"] == "A") == {
        name: size // 4 for name, size in SIZES.items()
    }
    for at, (name, size) in enumerate(SIZES.items(), 1):
        page = Client().get(f"/c/test/leaderboard/?group={at}").text
        assert re.findall(r'dir="auto">(\w+) \d+</a>', page) == [name] * size
        assert "never met" not in page
    assert "<small>of 4</small>" in Client().get("/c/test/items/1/").text
    found = Client().get("/c/test/leaderboard/?group=2&q=1").text
    assert re.findall(r'dir="auto">(\w+ \d+)</a>', found) == ["People 1"]
    assert "of each group" in owner_client.get("/manage/test/").text
    contests.set_state(contest, "closed")
    podium = Client().get(contest.url).text
    firsts = re.findall(r'class="card first".*?<b dir="auto">(.*?)<', podium, re.DOTALL)
    assert firsts == [row["title"] for row in rows if row["rank"] == 1]


def test_an_item_that_is_moved_takes_its_open_ballots_with_it(contest, owner_client):
    voter = Visitor(Client(), contest.url)
    voter.vote()
    ballot = voter.pending_ballots[0]
    other = next(name for name in SIZES if not ballot.left.startswith(name))
    moved = contest.items.get(title=ballot.left).number
    form_with(owner_client, f"/manage/test/items/{moved}/", "Save").send(group=other)
    assert result_of(voter.vote()) == "WITHDRAWN"
    assert ballot.pair not in [held.pair for held in voter.pending_ballots]
    assert [row["group"] for row in board("test") if row["id"] == moved] == [other]


@pytest.mark.parametrize("given", ["photos", "photos.zip", "photos/*", "photos/*/*.jpg"])
def test_folders_are_groups_however_they_are_given(tmp_path, given):
    names = ["Birds/a.jpg", "Birds/b.jpg", "Night sky/a.jpg", "Night sky/c.jpg", "Birds/prompt.jpg"]
    files = {f"photos/{name}": jpeg(shade) for shade, name in enumerate(names)}
    write_files(tmp_path, files | {"photos/Night sky/same.jpg": jpeg(0)})
    shutil.make_archive(tmp_path / "photos", "zip", tmp_path, "photos")
    command = "import_items", "club", tmp_path / given, "--folders", "group", "--open"
    assert "Would add 5 items in 2 groups" in run(*command, "--dry-run")
    said = run(*command)
    assert "Added 5 items in 2 groups. Set 1 prompt." in said and "in the contest twice" in said
    assert "Skipped 5 duplicates" in run(*command)
    assert Counter(row["group"] for row in board("club")) == {"Birds": 2, "Night sky": 3}
    page = Client().get("/c/club/").text
    reference = re.search(r'class="whole-picture" href="(.*?)"', page)[1]
    assert Client().get(reference).status_code == 200 and "<bdi>Night sky</bdi>" in page


def test_pictures_that_are_here_get_their_groups_from_folders_or_a_list(tmp_path):
    write_files(tmp_path, {f"p/{'AB'[n % 2]}/{n}.jpg": jpeg(n) for n in range(4)})
    write_files(tmp_path, {"groups.csv": "file,Group\n0.jpg,A\n1.jpg,B\n2.jpg,a\n3.jpg, b\n"})
    for slug, again in [("one", ["p", "--folders", "group"]), ("two", ["groups.csv"])]:
        run("import_items", slug, tmp_path / "p")
        assert "Updated 4 items" in run("import_items", slug, tmp_path / again[0], *again[1:])
        groups = {row["title"]: row["group"] for row in exported(slug, "items")}
        assert groups == {"0": "A", "1": "B", "2": "A", "3": "B"}


def test_one_title_may_be_in_two_groups_and_a_category_column_changes_nothing(tmp_path):
    rows = "Tea,Hot\nCocoa,Hot\nTea,Cold\nWater,Cold\n"
    write_files(tmp_path, {"a.csv": f"title,group\n{rows}", "b.csv": f"title,category\n{rows}"})
    assert "Added 4 items in 2 groups" in run("import_items", "a", tmp_path / "a.csv")
    assert "Skipped 4" in run("import_items", "a", tmp_path / "a.csv")
    run("import_items", "b", tmp_path / "b.csv")
    assert not Contest.objects.get(slug="b").groups.exists()


def test_an_item_without_a_rival_is_pointed_out(contest, owner_client, tmp_path):
    write_files(tmp_path, {"b.csv": "title,group\nAlone 1,Macro\n"})
    run("import_items", "test", tmp_path / "b.csv")
    assert "1 item cannot be put on a ballot" in owner_client.get("/manage/test/").text


def test_groups_cannot_be_sorted(contest, tmp_path):
    with pytest.raises(CommandError, match="cannot sort groups"):
        run("configure", "test", "aim=sort")
    make_contest(2, slug="sorted", aim="sort")
    with pytest.raises(CommandError, match="cannot sort groups"):
        run("import_items", "sorted", tmp_path / "a.csv")


def test_a_folder_of_texts_may_lie_beside_one_of_pictures(tmp_path):
    files = {"Poems/one.txt": "Rain", "Poems/two.md": "Snow", "Photos/notes.txt": "Shot in May"}
    files |= {"Photos/a.jpg": jpeg(1), "Photos/b.jpg": jpeg(2)}
    errors = io.StringIO()
    run("import_items", "show", write_files(tmp_path, files), "--folders", "group", stderr=errors)
    groups = Counter(item["group"] for item in exported("show", "items"))
    assert groups == {"Poems": 2, "Photos": 2} and "notes.txt" in errors.getvalue()


def test_a_logs_group_says_which_of_two_namesakes_it_means(tmp_path):
    files = {"items.csv": "title,group\na,G1\nb,G1\na,G2\nb,G2\nc,G2\n"}
    write_files(tmp_path, files | {"votes.csv": "winner,loser,group\na,b,G1\nb,a,g2\nb,c,G2\n"})
    run("import_items", "one", tmp_path / "items.csv")
    run("import_votes", "one", tmp_path / "votes.csv")
    firsts = [(row["group"], row["title"], row["wins"]) for row in board("one") if row["rank"] == 1]
    assert firsts == [("G1", "a", 1), ("G2", "b", 2)]
    run("import_votes", "two", tmp_path / "votes.csv")
    with pytest.raises(CommandError, match="took it for one item"):
        run("import_items", "two", tmp_path / "items.csv")


def test_a_column_that_would_leave_most_items_alone_is_only_kept(tmp_path):
    songs = "title,group\nOne,Band A\nTwo,Band B\nThree,Band C\n"
    for _ in range(2):
        said = run("import_items", "songs", write_files(tmp_path, {"a.csv": songs}), "--open")
        assert "--groups yes" in said
    assert [row["group"] for row in exported("songs", "items")] == ["Band A", "Band B", "Band C"]
    assert len(Visitor(Client(), "/c/songs/").pending_ballots) == 3
