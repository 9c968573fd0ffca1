"""Small files in the shapes of real exports give the results that come with them."""

import shlex

import pytest
from django.core.management import CommandError

from ratings.models import Contest, Voter
from tests.commands.running import board, exported, run
from tests.shared_data import shared

pytestmark = pytest.mark.django_db

FRUIT = {"Plum": (65, 2, 0), "Quince": (11, 43, 0), "Rowan": (3, 34, 0)}
LOGS = {
    "draw-column.tsv": ({"Fern": (1, 0, 3)}, 1),
    "count-column.csv": (FRUIT, 1),
    "win-matrix.csv": (FRUIT, 1),
    "not-anonymous.jsonl": ({"otter-7b": (1, 0, 0)}, 1),
    "performer.csv": ({"Kite": (2, 0, 0)}, 3),
    "one-hot.csv": ({"otter-7b": (1, 0, 0), "stoat-mini": (0, 0, 1)}, 1),
    "winner-a-b.csv": ({"otter-7b": (1, 1, 0), "stoat-mini": (1, 0, 1), "heron-2": (0, 1, 1)}, 1),
    "project-a-b.csv": ({"Tool Shed": (1, 0, 0), "Seed Bank": (1, 1, 0), "Bike Hub": (0, 1, 0)}, 1),
    "won-lost.csv": ({"11": (2, 0, 0), "13": (1, 1, 0)}, 2),
    "winner-name.csv": ({"Entrant A": (2, 0, 0)}, 1),
    "gavel-decisions.csv": ({"3": (2, 0, 0)}, 2),
    "scores.csv": ({"Millbrook": (2, 0, 0), "Eastfen": (0, 1, 1), "Harwick": (0, 1, 1)}, 1),
    "is-a-selected.csv": ({"sharp": (2, 0, 0)}, 2),
    "code-fence.csv": ({"Lark": (1, 1, 0)}, 1),
}
LISTS = {
    "same-title-other-year": ["The Ferryman", "The Ferryman", "Paper Moths"],
    "form-with-name": ["Entrant A", "Entrant A", "Entrant B"],
    "idea-text": ["Longer library hours", "More street trees"],
    "item-name": ["Canoe", "Sledge"],
    "hackathon-export": ["Moth Lamp", "Tide Clock"],
    "long-description": ["Slow search", "Crash on save", "Dark mode"],
    "1001-columns": ["Slow search", "Dark mode"],
}


def add(name, *options):
    command = "import_votes" if name.startswith("votes") else "import_items"
    return run(command, "test", shared(f"imports/{name}"), *options)


def column(name):
    return [item[name] for item in exported("test", "items")]


@pytest.mark.parametrize("name", LOGS)
def test_a_log_needs_no_help_and_counts_once(name):
    add(f"votes-{name}")
    assert "Added 0 votes and 0 items" in add(f"votes-{name}")
    records = {row["title"]: (row["wins"], row["losses"], row["ties"]) for row in board("test")}
    assert (LOGS[name][0].items() <= records.items(), Voter.objects.count()) == (
        True,
        LOGS[name][1],
    )


@pytest.mark.parametrize(
    ("name", "time"),
    [("draw-column.tsv", "2024-05-01T10:15"), ("unambiguous-dates.csv", "2024-03-01T14:30")],
)
def test_times_are_kept(name, time):
    add(f"votes-{name}")
    assert exported("test", "votes")[0]["time"] == f"{time}:00+00:00"


def test_what_is_assumed_or_left_out_is_said():
    assert "with the rows as the winners" in add("votes-win-matrix.csv")
    assert "Left out 2 records whose “anony” is not true" in add("votes-not-anonymous.jsonl")
    assert "Ignored 2 columns: “study” and “TimeTaken”" in add("votes-won-lost.csv")


def test_a_table_of_wins_for_each_side():
    assert "273 votes and 7 items" in run("import_votes", "al", shared("baseball.csv"))
    assert board("al")[0]["title"] == "Milwaukee"


@pytest.mark.parametrize("name", LISTS)
def test_a_list_needs_no_help_and_is_added_once(name):
    add(f"items-{name}.csv")
    assert f"Added 0 items. Skipped {len(LISTS[name])} duplicates" in add(f"items-{name}.csv")
    assert column("title") == LISTS[name]


def test_nothing_is_cut_and_namesakes_can_be_told_apart():
    for name in ("same-title-other-year", "item-name", "long-description"):
        add(f"items-{name}.csv")
    texts = column("description")
    assert texts[:5] == ["1974", "2021", None, "A narrow boat", "Runs on snow"]
    assert texts[6] in shared("imports/items-long-description.csv").read_text()
    assert len(texts[6]) > 2000


@pytest.mark.parametrize(
    ("name", "way", "titles"),
    [
        ("form-responses", 0, ["Covered bike racks", "A quiet room"]),
        ("two-headers", 1, ["Paper Moths", "The Ferryman"]),
    ],
)
def test_a_question_comes_with_lines_that_can_be_typed(name, way, titles):
    with pytest.raises(CommandError) as question:
        add(f"items-{name}.csv", "--open")
    assert not Contest.with_deleted.exists()
    lines = [line for line in str(question.value).splitlines() if "import_items" in line]
    run(*shlex.split(lines[way], comments=True)[1:])
    assert (column("title"), Contest.objects.get().state) == (titles, "open")


def test_chosen_columns_overrule_well_known_names():
    add("items-form-with-name.csv", "--column", "title=What is your idea?", "--column=author=name")
    assert column("title")[2] == "Fruit on Mondays"
    assert column("author") == ["Entrant A", "Entrant A", "Entrant B"]


def test_a_vote_log_given_as_items_is_sent_to_the_right_command():
    with pytest.raises(CommandError, match=r"(?s)is a vote log.*import_votes test"):
        run("import_items", "test", shared("llmfao.csv"))
