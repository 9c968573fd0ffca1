import io
import unicodedata
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.errors import InvalidInput
from ratings.formats.item_lists import Row, read_items, read_pasted
from tests.files.samples import damaged, open_document, seeded, workbook

TABLE = 'title,description,link\nCafé,"Hot, strong",https://example.com/a\n1984,A book,\n'
ROWS = [Row("Café", "Hot, strong", "https://example.com/a"), Row("1984", "A book")]


def read(content, name="list.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    return read_items(name, io.BytesIO(data), **options)


def titles(items):
    return [row.title for row in items.rows]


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
        TABLE.partition("\n")[2],
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    items = read(content)
    assert (items.rows, items.columns) == (ROWS, ["title", "description", "link"])


def test_other_names_for_columns_are_understood_and_the_rest_reported():
    items = read("No,Photographer,File name,Score\n1,A,C:\\club\\old_pier.jpg,9\n2,B,,\n")
    assert items.rows == [Row("", author="A", picture="C:\\club\\old_pier.jpg")]
    assert items.notes == [
        "Ignored 2 columns: “No” and “Score”.",
        "Left out 1 row with no title, starting at row 3.",
    ]


def test_a_spare_column_becomes_the_title():
    items = read("#,Film,Description\n1,Up,Balloons\n")
    assert items.rows == [Row("Up", "Balloons")]
    assert "Took the column “Film” as the titles." in items.notes


def test_a_heading_is_not_taken_for_the_column_names():
    assert titles(read("Ideas\ntitle,year\nUp,2009\n")) == ["Up"]


def test_a_workbook_gives_cells_as_they_are_shown():
    rows = [[], [None, "Title"], [None, 1984], [None, 0.1 + 0.2], [None, True], [None, "'=1"]]
    assert titles(read(workbook(One=rows), "a.xlsx")) == ["1984", "0.3", "TRUE", "'=1"]


def test_the_sheet_with_column_names_is_chosen():
    data = workbook(Cover=[["Hello"]], Empty=[], List=[["title", "by"], ["Up", "A"]])
    items = read(data, "a.xlsx")
    assert items.rows == [Row("Up", author="A")]
    assert items.notes == ["Read the sheet “List”, and not “Cover”."]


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
        ('Tea\t"a\nb\nc\nd"\nCake\t', [Row("Tea", "a\nb\nc\nd"), Row("Cake")]),
        ('"Heroes" live\tLoud', [Row('"Heroes" live', "Loud")]),
        ("Author\tIdea\nA\tTea", [Row("Tea", author="A")]),
        ("title,url\nTea,www.example.com", [Row("Tea", link="https://www.example.com")]),
        ("Te\0a\ud800", [Row("Tea\ufffd")]),
    ],
)
def test_pasted_text(text, rows):
    assert read_pasted(text).rows == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("title,link\n", "no items"),
        ("title,link\nA,\nB,javascript:alert(1)", "Row 3: The link “javascript:alert"),
        ("title,link\nA,http://[", "Row 2: The link"),
        ("title,author\nCrosby, Stills,Nash", "Row 2: “Nash” is beyond the last column"),
        ('title,author\nA,B\n"C,D\nE,F', "Row 3: A quotation mark"),
        ("by,link\nA,,B", "no column of titles"),
        ("title,Title,by\na,b,c", "Two columns are called “title”"),
        ("a\n" + "x" * 501, "Row 2: The title .* has 501 characters"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "neither text nor a spreadsheet"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_errors_name_their_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)


def test_among_pictures_only_a_list_of_pictures_is_read():
    with pytest.raises(InvalidInput, match="no “picture” column"):
        read("Thanks for entering!", "readme.txt", found_among_pictures=True)
    items = read("title,picture\nPier,1.jpg", found_among_pictures=True)
    assert items.rows == [Row("Pier", picture="1.jpg")]


def assert_storable_or_refused(read_it):
    try:
        items = read_it()
    except InvalidInput as error:
        texts = [str(error)]
    else:
        assert all(titles(items))
        texts = [text for row in items.rows for text in astuple(row)]
        assert all(unicodedata.is_normalized("NFC", text) for text in texts)
        texts += items.notes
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
