import json
import unicodedata
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.errors import InvalidInput
from ratings.formats.item_lists import IsVoteLog, Row
from ratings.formats.reading import Unclear
from tests.files.samples import damaged, open_document, read_list, seeded, workbook

TABLE = 'title,description,link\nCafé,"Hot, strong",https://example.com/a\n1984,A book,\n'
ROWS = [Row("Café", "Hot, strong", "https://example.com/a"), Row("1984", "A book")]


def read(*arguments, **choices):
    return read_list(*arguments, **choices)[0]


def read_pasted(text, **choices):
    return read(text, "pasted", encoding="utf-8", **choices)


def titles(rows):
    return [row.title for row in rows]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Crosby, Stills & Nash", "Mona Lisa", "1984"],
        ["Smith, John", "Doe, Jane"],
        ["1,000 ways", "20,000 Leagues"],
        ['"Heroes" (live)', '12" single'],
        ["Name, rank and number", "Other; things"],
        ["1. FC Köln", "1. FC Nürnberg"],
        ["#1 fan", "-40"],
    ],
)
def test_a_single_column_is_one_item_a_line(name, lines):
    assert titles(read("\n".join(lines), name)) == lines


@pytest.mark.parametrize("above", ["", "sep=,\n", "# Exported today\n", "Our bands\n\n", "```\n"])
def test_a_single_column_may_be_named_and_quoted(above):
    items = read(f'{above}Title\n"Earth, Wind & Fire"\nCrosby, Stills & Nash\n\'=1+1\n')
    assert titles(items) == ["Earth, Wind & Fire", "Crosby, Stills & Nash", "=1+1"]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", ",\r\n") + ",,,\r\n",
        TABLE.replace(",", ";").replace("Hot;", "Hot,"),
        TABLE.replace(",", "\t").replace("Hot\t", "Hot,").encode("utf-16"),
        TABLE.replace("title,", " TITLE , "),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("cp1252"),
        unicodedata.normalize("NFD", TABLE),
        f"Ideas\n\n{TABLE}",
        f"```csv\n{TABLE}```\n",
        TABLE + TABLE.partition("\n")[0],
        "| title | description | link |\n|---|:--|---|\n"
        "| Café | Hot, strong | https://example.com/a |\n| 1984 | A book | |",
        '[{"title": "Café", "description": "Hot, strong", "link": "https://example.com/a"},'
        '{"Title": 1984, "description": "A book", "link": null}]',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert read(content) == ROWS


def test_other_names_for_columns_are_understood_and_the_rest_kept():
    rows, reading = read_list("No,Photographer,File name,Score\n1,A,C:\\club\\pier.jpg,9\n2,B,,\n")
    others = (("No", "1"), ("Score", "9"))
    assert rows == [Row("", author="A", file="C:\\club\\pier.jpg", columns=others)]
    assert reading.notes == [
        "Kept 2 columns that voters do not see: “No” and “Score”.",
        "Left out 1 row with no title, starting at row 3.",
    ]


@pytest.mark.parametrize("name", ["list.csv", "pasted"])
@pytest.mark.parametrize(
    "content",
    [
        "#,Film,Description\n1,Up,Balloons\n",
        "When,Film\n3/4/2024,Up\n",
        "Pupil,Mark\nAnn,100\nBob,250",
        "Item,Description\n1,Benches\n2,A pond",
        "Email,Name,Your wish\na@example.com,Entrant A,A pond",
        "Up\t2009\nJaws\t1975",
    ],
)
def test_no_column_becomes_the_title_by_a_guess(content, name):
    with pytest.raises(Unclear, match="Which column holds the titles"):
        read(content, name)


def test_the_owner_chooses_columns_and_the_row_that_names_them():
    assert read("#,Film\n1,Up", roles={"film": "title", "#": "id"}) == [
        Row("Up", id="1", columns=(("#", "1"),))
    ]
    unnamed = read("Up,A\nJaws,B", roles={"1": "title", "2": "author"}, header="0")
    assert unnamed == [Row("Up", author="A"), Row("Jaws", author="B")]
    assert titles(read("Film\nUp", header="1")) == titles(read("Film\nUp", roles={"Film": "title"}))
    assert read("name,photo\nUp,yes", roles={"photo": ""}) == [
        Row("Up", columns=(("photo", "yes"),))
    ]
    with pytest.raises(InvalidInput, match=r"no column “Flim”\. The columns are “#” and “Film”"):
        read("#,Film\n1,Up", roles={"Flim": "title"})


@pytest.mark.parametrize(
    "content", ["Film, Year, Maker\nUp, 2009, A\nHeat, 1995, B", "Title,Year\nUp,2009\nItem,Name"]
)
def test_an_unclear_layout_is_asked_about(content):
    with pytest.raises(Unclear, match=r"laid out|Which row"):
        read(content)


def test_pictures_on_other_sites_are_only_kept_as_a_column():
    (row,) = read("name,image\nHat,https://example.com/hat.jpg")
    assert (row.file, row.columns) == ("", (("image", "https://example.com/hat.jpg"),))


def test_the_owner_chooses_the_encoding():
    content = "Café\nThé".encode("mac-roman")
    assert titles(read(content, encoding="mac-roman")) == ["Café", "Thé"]
    for encoding, message in [("utf-8", "not all in utf-8"), ("hex", "no enc"), ("?", "no enc")]:
        with pytest.raises(InvalidInput, match=message):
            read(content, encoding=encoding)


def test_a_pasted_line_with_commas_swallows_no_others():
    ideas = ["Tea", "Cake", "Buns", "Jam", "Name, description, link", "Pie"]
    with pytest.raises(Unclear, match="laid out"):
        read_pasted("\n".join(ideas))
    assert titles(read_pasted("\n".join(ideas), read_as="lines")) == ideas


def test_a_vote_log_is_not_taken_for_items_unless_the_owner_says_so():
    log = "id,name,winner,loser\n0,Round one,A,B\n"
    with pytest.raises(IsVoteLog):
        read(log)
    assert titles(read(log, holds="items")) == titles(read(log, roles={"name": "title"}))


def test_json_keeps_every_key_however_late_or_nested():
    records = [{"title": f"T{n}"} for n in range(2000)] + [{"title": "Z", "tags": {"a": [1]}}]
    rows = read("\n".join(map(json.dumps, records)), "list.jsonl")
    assert (len(rows), rows[-1].columns) == (2001, (("tags", '{"a": [1]}'),))
    assert titles(read('["Tea", "Cake"]', "list.json")) == ["Tea", "Cake"]


def test_only_a_year_is_shown_to_tell_namesakes_apart():
    rows = read("title,Year,Pupil\nDune,1984,A\nDune,2021,B\nUp,2009,C")
    assert [row.description for row in rows] == ["1984", "2021", ""]
    rows, reading = read_list("title,Pupil\nEssay,A\nEssay,B")
    assert [row.description for row in rows] == ["", ""]
    assert "look the same to voters" in reading.notes[-1]


def test_a_refusal_lists_every_bad_row():
    rows = ["A,ftp://a", "B,", f"{'x' * 501},", "C,,extra", *["D,nowhere"] * 60, "E,", "F,no"]
    with pytest.raises(InvalidInput) as refusal:
        read("\n".join(["title,link", *rows]))
    first, *explained, last = str(refusal.value).splitlines()
    assert (first, last) == ("64 rows cannot be used.", "And rows 53–65 and 67.")
    assert [line.partition(":")[0] for line in explained[:3]] == ["Row 2", "Row 4", "Row 5"]


def test_a_heading_is_not_taken_for_the_column_names():
    assert titles(read("Ideas\ntitle,year\nUp,2009\n")) == ["Up"]


def test_a_workbook_gives_cells_as_they_are_shown():
    rows = [[], [None, "Title"], [None, 1984], [None, 0.1 + 0.2], [None, True], [None, "'=1"]]
    assert titles(read(workbook(One=rows), "a.xlsx")) == ["1984", "0.3", "TRUE", "'=1"]


def test_the_sheet_with_column_names_is_chosen():
    data = workbook(Cover=[["Hello"]], Empty=[], List=[["title", "by"], ["Up", "A"]])
    rows, reading = read_list(data, "a.xlsx")
    assert rows == [Row("Up", author="A")]
    assert reading.notes == ["Read the sheet “List”, and not “Cover”."]
    assert titles(read(data, "a.xlsx", sheet="cover")) == ["Hello"]
    with pytest.raises(InvalidInput, match="no sheet “Other”, only “Cover” and “List”"):
        read(data, "a.xlsx", sheet="Other")


def test_open_document():
    cell = '<table:table-cell office:value-type="float" office:value="1984"/>'
    data = open_document(f"<table:table-row>{cell}</table:table-row>")
    assert titles(read(data, "a.ods")) == ["1984"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Tea\r\n\r\n \tCake\n", [Row("Tea"), Row("Cake")]),
        ("- Tea\n- Cake", [Row("Tea"), Row("Cake")]),
        ("1.\tTea\n2.\tCake", [Row("Tea"), Row("Cake")]),
        ('"Less is more"\na,b', [Row('"Less is more"'), Row("a,b")]),
        ('title\tdetails\nTea\t"a\nb\nc\nd"\nCake\t', [Row("Tea", "a\nb\nc\nd"), Row("Cake")]),
        ('title\tdetails\n"Heroes" live\tLoud', [Row('"Heroes" live', "Loud")]),
        ("Author\tIdea\nA\tTea", [Row("Tea", author="A")]),
        ("title,url\nTea,www.example.com", [Row("Tea", link="https://www.example.com")]),
        ("Te\0a", [Row("Tea")]),
    ],
)
def test_pasted_text(text, rows):
    assert read_pasted(text) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("title,link\n", "no items"),
        ("title,link\nA,\nB,javascript:alert(1)", "Row 3: The link “javascript:alert"),
        ("title,link\nA,http://[", "Row 2: The link"),
        ("title,author\nCrosby, Stills,Nash", "Row 2: “Nash” is beyond the last column"),
        ('title,author\nA,B\n"C,D\nE,F', "Row 3: A quotation mark"),
        ("by,link\nA,,B", "Which column holds the titles"),
        ("title,Title,by\na,b,c", "Two columns are called “title”"),
        ("a\n" + "x" * 501, "Row 2: The title .* has 501 characters"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "neither text nor a spreadsheet"),
        ('{"name": "Ours", "items": [{"title": "A"}]}', "list that is under “items”"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_errors_name_their_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)


def test_among_pictures_only_a_list_of_pictures_is_read():
    with pytest.raises(InvalidInput, match="no “file” column"):
        read("Thanks for entering!", "readme.txt", found_among_pictures=True)
    items = read("title,picture\nPier,1.jpg", found_among_pictures=True)
    assert items == [Row("Pier", file="1.jpg")]


def assert_storable_or_refused(read_it):
    try:
        items = read_it()
    except InvalidInput as error:
        texts = [str(error)]
    else:
        assert all(row.title or row.file for row in items)
        texts = [text for row in items for text in astuple(row)[:6] + sum(row.columns, ())]
        assert all(unicodedata.is_normalized("NFC", text) for text in texts)
    assert b"\0" not in "".join(texts).encode()


@seeded(400)
@given(damaged([TABLE.encode(), TABLE.encode("utf-16"), b"a\tb\nc\td"]), st.booleans())
def test_damaged_text(data, is_csv):
    assert_storable_or_refused(lambda: read(data, "a.csv" if is_csv else "a.txt"))


@seeded(12)
@given(damaged([workbook(One=[["title"], ["a"]])]))
def test_damaged_workbooks(data):
    assert_storable_or_refused(lambda: read(data, "a.xlsx"))


@seeded(400)
@given(
    st.lists(st.sampled_from(["title", "link", "by", "file", *'e\u0301\0\ud800\x1f",\t\n\r -1.']))
)
def test_any_pasted_text(parts):
    assert_storable_or_refused(lambda: read_pasted("".join(parts)))
