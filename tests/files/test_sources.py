import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given

from ratings.errors import InvalidInput
from ratings.formats.sources import gather
from ratings.formats.text import last_part
from tests.files.samples import damaged, seeded, zipped


def upload(name, data):
    return gather([(name, io.BytesIO(data))])


def contents(source):
    with source.open() as file:
        return file.read()


def test_a_folder_is_read_in_natural_order_without_its_clutter(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "back").symlink_to(tmp_path)
    for name in ["img10.jpg", "IMG2.JPG", "more/a.heic", ".DS_Store", "Thumbs.db", "IMG2.AAE"]:
        (tmp_path / name).write_text(name)
    (tmp_path / "z.zip").write_bytes(zipped({"b.png": "zipped"}))
    with gather([tmp_path]) as (sources, problems):
        assert [last_part(s.name) for s in sources] == ["IMG2.JPG", "img10.jpg", "a.heic", "b.png"]
        assert {source.kind for source in sources} == {"picture"}
        assert contents(sources[-1]) == b"zipped"
        assert problems == []


def test_a_missing_path_and_an_empty_folder_are_named(tmp_path):
    with gather([tmp_path / "gone", tmp_path]) as (sources, problems):
        assert sources == []
        assert [(problem.name, problem.reason) for problem in problems] == [
            (str(tmp_path / "gone"), "There is no such file or folder."),
            (str(tmp_path), "It holds no pictures or lists."),
        ]


def test_a_file_that_vanishes_is_a_bad_file(tmp_path):
    (path := tmp_path / "a.jpg").write_text("x")
    with gather([path]) as ([source], _):
        path.unlink()
        with pytest.raises(InvalidInput, match="no such file"):
            source.open()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.CR3", b"x", "RAW"),
        ("a.exe", b"x", "does not end like"),
        ("a.jpg", b"", "empty"),
        ("a.zip", b"not a zip", "damaged"),
        ("a.zip", zipped({"inner.zip": "x"}), "inside a zip"),
        ("a.zip", zipped({"a.jpg": "x"}, zipfile.ZIP_BZIP2), "unusual method"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_say_why(name, data, reason):
    with upload(name, data) as (sources, [problem]):
        assert sources == []
        assert reason in problem.reason


def test_a_zip_from_a_mac_keeps_its_accents_and_loses_its_clutter():
    data = zipped({"./cafe##.jpg": "x", "__MACOSX/._cafe.jpg": "x", "folder/": ""})
    with upload("a.zip", data.replace(b"##", "\u0301".encode())) as ([source], problems):
        assert (last_part(source.name), problems) == ("café.jpg", [])


def test_only_lists_beside_pictures_are_flagged():
    with upload("a.zip", zipped({"readme.txt": "x", "photos/a.jpg": "x"})) as (sources, _):
        assert [source.found_among_pictures for source in sources] == [False, True]
    with upload("a.zip", zipped({"ideas.txt": "x"})) as ([source], _):
        assert (source.kind, source.found_among_pictures) == ("list", False)


def test_zip_members_can_be_read_from_several_threads():
    members = {f"{number}.jpg": bytes([number]) * 50_000 for number in range(100)}
    with upload("a.zip", zipped(members, zipfile.ZIP_STORED)) as (sources, _):
        with ThreadPoolExecutor(8) as pool:
            read = list(pool.map(contents, sources))
        assert read == list(members.values())


def test_an_upload_can_be_opened_twice():
    with upload("a.jpg", b"data") as ([source], _):
        assert contents(source) == contents(source) == b"data"


@seeded(300)
@given(damaged([zipped({"a.jpg": "one" * 9, "é/b.txt": "two"})]))
def test_a_damaged_zip_gives_true_contents_or_a_reason(data):
    with upload("a.zip", data) as (sources, problems):
        assert sources or problems
        for source in sources:
            try:
                assert contents(source) in (b"one" * 9, b"two")
            except InvalidInput as error:
                assert "damaged" in str(error)
