"""Long texts, sounds, videos and pages: from a file to the ballot, and until they are erased."""

import io
import json
import re
from html.parser import HTMLParser

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from ratings.editing import contests, items
from ratings.media.texts import as_html
from ratings.models import Item, Status
from ratings.storage import files
from tests.commands.running import exported, run
from tests.factories import make_contest, run_jobs, write_files
from tests.files.recordings import document, sound, video
from tests.voters import Visitor

ESSAY = "First paragraph, by essayist {0}.\n\n\tSecond, and indented."


def test_markdown_keeps_code_tables_and_line_breaks():
    html = as_html("a\n  b\n\n```python\nif x:\n    pass\n```\n|a|\n|-:|\n|1|\n\n# Head")
    assert "<p>a\n  b</p>" in html and '<td class="to-right">1</td>' in html
    assert '<span class="c-k">if</span>' in html and '\n    <span class="c-k">pass' in html
    assert '<p class="h1">Head</p>' in html
    assert as_html(kept := "[1]: Source\n\\(x\\)") == f"<p>{kept}</p>\n"


PIECES = [
    *("<script>", "</div>", "<img src=x onerror=y>", "![a](http://x.test/a.png)", "![][r]"),
    *("[a](javascript:b)", "[r]: http://x.test/", "<http://x.test>", "[a](/b 'c\"d')", "&#60;b>"),
    *(
        "```",
        '```a"b<',
        "```html\n",
        "\n",
        "\n\n",
        "|a|\n|:-:|\n",
        "- ",
        "> ",
        "# ",
        "`",
        "*",
        "\\",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_no_text_becomes_a_script_a_style_or_a_request(pieces):
    class Check(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert re.fullmatch(
                "p|a|em|strong|s|code|pre|span|[uo]l|li|blockquote|hr|br|t[a-z]+", tag
            )
            assert {name for name, _ in attributes} <= {"class", "href", "title", "target", "rel"}
            assert not dict(attributes).get("href", "").startswith("javascript")

    html = as_html("".join(pieces))
    Check().feed(html)
    assert "</div" not in html


@pytest.mark.django_db
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folder_of_essays_is_one_item_each_and_their_names_stay_off_the_ballot(
    tmp_path, encoding
):
    essays = {
        f"Pupil {n}.txt": ESSAY.format(n).replace("\n", "\r\n").encode(encoding) for n in "AÉ"
    }
    said = run("import_items", "test", write_files(tmp_path, essays), "--open")
    assert "Took 2 text files as one item each" in said
    assert [row["text"] for row in exported("test", "items")] == [ESSAY.format(n) for n in "AÉ"]
    run("configure", "test", "captions=true", "results=staff")
    voter = Visitor(Client(), "/c/test/")
    page = voter.reload().text
    assert "essayist É" in page and "<pre>" not in page
    assert not re.search(r"<button(?:(?!</button>).)*essayist", page, re.DOTALL)
    run("configure", "test", "results=live")
    assert "Pupil" not in page + voter.vote().text + voter.client.get("/").text
    assert "Pupil" not in voter.client.get("/c/test/mine/").text

    late = write_files(tmp_path / "late", {"Pupil B.txt": ESSAY.format("A")}) / "Pupil B.txt"
    assert "Added 1 item." in run("import_items", "test", late)


@pytest.mark.django_db
def test_equal_texts_by_two_people_are_two_and_one_with_an_id_is_corrected(tmp_path):
    def imported(slug, text):
        return run("import_items", slug, write_files(tmp_path, {"a.csv": text}))

    assert "Added 2 items" in imported("a", "author,text\nOne,No idea.\nTwo,No idea.\n")
    rows = "id,text\n7,No idea.\n8,No idea.\n9," + "A long start. " * 9
    assert "Added 3 items" in imported("b", rows + "Teh end.")
    assert "Updated 1 item" in imported("b", rows + "The end.")
    assert "The end." in Item.objects.get(source_id="9").html


@pytest.mark.django_db
def test_lists_of_lines_stay_lists_unless_told_otherwise(tmp_path):
    folder = write_files(tmp_path, {"a.txt": "Tea\n\nCoffee\n", "b.txt": "Milk\n\nJuice\n"})
    assert "Added 4 items" in run("import_items", "lines", folder)
    assert "Added 2 items" in run("import_items", "texts", folder, "--read-as", "text")


@pytest.mark.django_db
def test_a_text_may_have_a_hundred_thousand_characters(tmp_path):
    def imported(length):
        rows = [{"text": f"    {letter}".ljust(length, letter)} for letter in "ab"]
        return run(
            "import_items", "test", write_files(tmp_path, {"t.json": json.dumps(rows)}), "--open"
        )

    with pytest.raises(CommandError, match="has 100,001 characters"):
        imported(100_001)
    imported(100_000)
    assert f"<code>{'a' * 99_996}\n</code>" in Client().get("/c/test/").text


@pytest.fixture
def contest(owner, tmp_path):
    contest = make_contest(0, owner=owner)
    made = {
        "1.wav": sound(seconds=7),
        "2.mov": video("mov"),
        "3.pdf": document(),
        "4.tif": document("TIFF"),
    }
    run("import_items", "test", write_files(tmp_path / "given", made))
    return contest


def test_every_kind_is_served_repaired_taken_down_and_erased(contest, tmp_path):
    types = ["audio/wav", "video/mp4", "image/jpeg", "image/jpeg"]
    for item in contest.items.all():
        default_storage.delete(files.part_paths(item.file)[-1])
    assert "Put back" in run("import_items", "test", tmp_path / "given")
    for item, content_type in zip(contest.items.order_by("number"), types, strict=True):
        last = contest.media_url(item.file, item.file.pages or 0)
        assert last in Client().get(f"/c/test/items/{item.number}/").text
        assert Client().get(last)["Content-Type"] == content_type
        assert Client().get(contest.picture_url(item.file, 320)).status_code == 200
        assert Client().get(contest.media_url(item.file, 4)).status_code == 404
        items.set_status(item, Status.RETIRED)
        assert Client().get(last).status_code == 404
        if item.number < 4:
            items.set_status(item, Status.DELETED)
    assert len(list(files.files_of(contest))) == 3 + 3
    contests.delete(contest)
    run_jobs()
    assert not list(files.files_of(contest))


@pytest.mark.parametrize(
    ("header", "status", "part"),
    [
        ("bytes=0-1", 206, slice(2)),
        ("bytes=10-", 206, slice(10, None)),
        ("bytes=-7", 206, slice(-7, None)),
        ("bytes=999990-99999999", 206, slice(999_990, None)),
        ("bytes=99999999-", 416, slice(0)),
        *((odd, 200, slice(None)) for odd in ("", "bytes=5-2", "bytes=0-1,4-5", "bytes=-", "x")),
    ],
)
def test_ranges_are_served(owner, tmp_path, header, status, part):
    contest = make_contest(0)
    run("import_items", "test", write_files(tmp_path / "given", {"1.wav": sound(seconds=7)}))
    file = Item.objects.get().file
    with default_storage.open(files.part_paths(file)[0]) as stored:
        whole = stored.read()
    reply = Client().get(contest.media_url(file), headers={"Range": header})
    assert (reply.status_code, reply.getvalue()) == (status, whole[part])
    if status == 206:
        first, stop, _ = part.indices(len(whole))
        assert reply["Content-Range"] == f"bytes {first}-{stop - 1}/{len(whole)}"


def test_an_uploaded_video_is_converted_in_the_background(owner, owner_client):
    contest = make_contest(0, owner=owner)
    fields = {"pictures": SimpleUploadedFile("cat.mov", video("mov", "libx265"))}
    fields |= {"folder": "Alpha/", "folders": "system"}
    reply = owner_client.post(
        "/manage/test/items/add/", fields, headers={"Accept": "application/json"}
    )
    assert (reply.json()["queued"], contest.items.count()) == (True, 0)
    run_jobs()
    assert (contest.items.get().title, contest.items.get().file.container) == ("Alpha: cat", "mp4")


@pytest.mark.django_db
def test_a_broken_file_is_named_and_leaves_nothing(tmp_path):
    made = {"bad.mp4": video()[:900], "bad.pdf": b"%PDF-1.4", "good.wav": sound()}
    errors = io.StringIO()
    assert "Added 1 item. Could not use 2." in run(
        "import_items", "test", write_files(tmp_path / "given", made), stderr=errors
    )
    assert "bad.mp4: It is damaged" in errors.getvalue()
    assert len(list(files.files_of(Item.objects.get().contest))) == 4
