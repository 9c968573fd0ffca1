"""Systems: votes on their answers, prompt by prompt, rate the systems."""

import io
import json
import re
from collections import Counter

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test import Client

from ratings.editing import contests, items
from ratings.imports import item_import
from ratings.models import Contest, Item, Status, Vote
from ratings.voting import corrections
from ratings.voting.replay import verify
from tests.commands.running import board, exported, run
from tests.factories import add_log, add_votes, jpeg, make_contest, reloaded, run_jobs, write_files
from tests.forms import form_with
from tests.shared_data import shared
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db

SYSTEMS = ["Bestmodel", "Fairmodel", "Poormodel"]
ANSWERS = [
    *(
        {"system": system, "prompt": f"Why {prompt}?", "text": f"{rank} on {prompt}"}
        for prompt in "abc"
        for rank, system in enumerate(SYSTEMS, 1)
        if (prompt, rank) != ("c", 2)
    ),
    {"system": "bestmodel", "prompt": "Why a?", "text": "1 on a"},
    {"system": "Poormodel", "prompt": "Why b?", "text": ""},
]
PAIRS = 5 + 5 + 1


@pytest.fixture
def answers(tmp_path):
    write_files(tmp_path, {"answers.jsonl": "\n".join(map(json.dumps, ANSWERS))})
    return tmp_path / "answers.jsonl"


@pytest.fixture
def contest(owner, answers):
    contest = make_contest(0, owner=owner, captions=True, offers_both_bad=True)
    assert "Added 10 items of 3 systems for 3 prompts" in run("import_items", "test", answers)
    return reloaded(contest)


def judge_all(contest):
    """Returns the voter, and all that they were sent."""
    voter = Visitor(Client(), contest.url)
    seen = voter.reload().text
    while voter.pending_ballots:
        report = f"{contest.url}report/?ballot={voter.pending_ballots[0].fields['ballot']}"
        seen += voter.client.get(report).text
        reply = voter.prefer(lambda text: -int(text[0]) if text[0].isdigit() else -3)
        assert result_of(reply) == "SAVED"
        seen += reply.text
    return voter, seen


def test_answers_meet_on_their_prompt_and_rate_their_systems(contest):
    voter, seen = judge_all(contest)
    assert "model" not in seen and "Why a?" in seen and "(empty)" in seen
    shown = {item.number: (item.competitor, item.group) for item in Item.objects.all()}
    for vote in Vote.objects.all():
        assert shown[vote.left_item] == (vote.left, vote.group)
        assert shown[vote.right_item] == (vote.right, vote.group)
    rows = [(row["title"], row["wins"], row["losses"]) for row in board("test")]
    assert rows == [("Bestmodel", 8, 0), ("Fairmodel", 3, 3), ("Poormodel", 0, 8)]
    assert {vote["left"] for vote in exported("test", "votes")} <= set(SYSTEMS)

    assert result_of(voter.undo()) == "UNDONE"
    assert verify(contest).passed
    corrections.set_k(contest, 32)
    assert (verify(contest).passed, reloaded(contest).counters.votes) == (True, PAIRS - 1)
    contests.delete(contest)
    run_jobs()
    connection.check_constraints()
    assert not Contest.with_deleted.exists()


def test_the_pages_are_about_systems_but_keep_their_answers_back(contest, owner_client):
    voter, _ = judge_all(contest)
    for address in ("leaderboard/", "head-to-head/", "prompts/", "prompts/1/", "live/"):
        page = voter.client.get(contest.url + address).text
        assert page.index("Bestmodel") < page.index("Fairmodel") and "1 on a" not in page
    table = voter.client.get("/c/test/head-to-head/").text
    assert re.findall(r"(\d+)% <small>(\d+)", table)[:3] == [("100", "3"), ("100", "5"), ("0", "3")]
    assert "Poormodel" in voter.client.get("/c/test/leaderboard/?q=poor").text
    assert "Where it wins most" in voter.client.get("/c/test/items/2/").text
    assert "Bestmodel" in owner_client.get("/manage/test/formulas/").text
    assert "1 on a" in owner_client.get("/c/test/prompts/1/").text
    assert "model" not in voter.client.get("/c/test/mine/").text
    contests.set_state(contest, "closed")
    assert "Bestmodel" in voter.client.get("/c/test/mine/").text
    assert "1 on a" in voter.client.get("/c/test/prompts/1/").text


def test_hidden_results_name_no_system_anywhere(contest):
    contests.update(contest, {"results": "on_closing"})
    voter, _ = judge_all(contest)
    for address in ("/", "/c/test/mine/", "/c/test/prompts/", "/c/test/items/1/report/"):
        assert "model" not in voter.client.get(address).text


def test_both_bad_rates_as_a_tie_and_stays_distinct_through_export_and_import(contest, tmp_path):
    voter = Visitor(Client(), contest.url)
    for choice in ("both_bad", "tie", "left"):
        assert result_of(voter.vote(choice)) == "SAVED"
    assert sum(row["ties"] for row in board("test")) == 4
    write_files(tmp_path, {"votes.csv": run("export", "test", "votes")})
    run("import_votes", "copy", tmp_path / "votes.csv")
    add_log(
        make_contest(0, slug="arena"),
        "model_a,model_b,winner\nA,B,tie (bothbad)\nA,B,tie\nA,B,model_a",
    )
    for slug in ("test", "copy", "arena"):
        votes = [(vote["winner"], vote["both_bad"]) for vote in exported(slug, "votes")]
        assert votes == [("tie", True), ("tie", False), ("left", False)]
    assert "Added 0 votes" in run("import_votes", "test", tmp_path / "votes.csv")


@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_answers_are_added_once_and_their_export_imports_back(contest, answers, file_format):
    path = answers.with_name(f"items.{file_format}")
    path.write_text(run("export", "test", "items", "--format", file_format), newline="")
    for again in (answers, path):
        assert "Added 0 items. Skipped 10 duplicates." in run("import_items", "test", again)
    run("import_items", "copy", path)
    assert exported("copy", "items") == exported("test", "items")


def test_a_system_leaves_with_its_last_answer_or_all_at_once(contest, owner_client):
    judge_all(contest)
    form_with(owner_client, "/manage/test/items/1/", "Retire its whole").send()
    for item in contest.items.filter(competitor=2):
        items.set_status(item, Status.DELETED)
    assert [row["title"] for row in board("test")] == ["Poormodel"]
    assert not Visitor(Client(), contest.url).pending_ballots
    form_with(owner_client, "/manage/test/items/1/", "Restore its whole").send()
    assert [row["title"] for row in board("test")] == ["Bestmodel", "Poormodel"]
    assert reloaded(contest).counters.active_items == 8


def test_a_log_may_come_before_the_answers_or_after_and_be_taken_back(answers, tmp_path):
    log = "winner,loser,prompt\nBestmodel,Poormodel,Why a?\nOldmodel,Poormodel,Why b?\n"
    steps = [
        ("import_items", answers),
        ("import_votes", write_files(tmp_path, {"v.csv": log}) / "v.csv"),
    ]
    for slug, in_order in {"one": steps, "two": steps[::-1]}.items():
        for command, path in in_order:
            run(command, slug, path, "--open")
        contest = Contest.objects.get(slug=slug)
        votes = {row["title"]: row["votes"] for row in board(slug)}
        assert votes == {"Bestmodel": 1, "Oldmodel": 1, "Poormodel": 2, "Fairmodel": 0}
        assert contest.groups.count() == 3
        run("imports", slug, "--remove", 1)
        assert sorted(row["title"] for row in board(slug)) == SYSTEMS
        assert "Why b?" in judge_all(contest)[1]
        assert verify(contest).replayed_votes == PAIRS


def test_votes_on_plain_items_keep_systems_out(answers):
    add_votes(make_contest(2), [("Item 1", "Item 2", "left")])
    with pytest.raises(CommandError, match="votes on items without systems"):
        run("import_items", "test", answers)


def test_an_import_that_fails_leaves_a_plain_contest_plain(answers, monkeypatch):
    contest = make_contest(3)
    monkeypatch.setattr(item_import.items, "publish_staged", None)
    with pytest.raises(TypeError):
        run("import_items", "test", answers)
    assert [row["title"] for row in board("test")] == ["Item 1", "Item 2", "Item 3"]
    assert result_of(Visitor(Client(), contest.url).vote()) == "SAVED"


def test_each_folder_is_a_system_whose_files_meet_by_name(tmp_path):
    files = {f"s/{name}model/{prompt}.jpg": jpeg(1) for name in "AB" for prompt in ("cat", "p_2")}
    files |= {"s/Cmodel/Cat.jpg": jpeg(2), "s/prompts/cat.txt": "Draw a *cat*", "s/README.md": "Hi"}
    errors = io.StringIO()
    said = run(
        "import_items",
        "art",
        write_files(tmp_path, files) / "s",
        "--folders",
        "system",
        "--open",
        stderr=errors,
    )
    assert "Added 5 items of 3 systems for 2 prompts. Set 1 prompt." in said
    assert "README.md" in errors.getvalue()
    run("configure", "art", "captions=true")
    voter, seen = Visitor(Client(), "/c/art/"), ""
    while voter.pending_ballots:
        seen += voter.reload().text + voter.vote().text
    assert "model" not in seen and "Draw a <em>cat</em>" in seen
    assert Counter(vote["group"] for vote in exported("art", "votes")) == {"cat": 3, "p_2": 1}


def test_llmfao_imports_as_it_stands_and_its_votes_join_it(owner_client):
    contest = make_contest(0, owner=owner_client.get("/manage/").wsgi_request.user)
    for name, roles in {
        "prompts": ["group=id", "prompt=text"],
        "answers": ["group=prompt", "system=name", "text=result"],
    }.items():
        run(
            "import_items",
            "test",
            shared(f"llmfao-{name}.jsonl"),
            *(f"--column={r}" for r in roles),
        )
    assert "Added 8,931 votes and 0 items" in run("import_votes", "test", shared("llmfao.csv"))
    counts = (
        contest.items.count(),
        contest.systems.count(),
        contest.groups.exclude(prompt="").count(),
    )
    assert (counts, contest.groups.count()) == ((1133, 70, 19), 19)
    assert result_of(Visitor(Client(), contest.url).vote("skip")) == "SAVED"

    def margin(*options):
        rows = [row for row in board("test", *options) if row["votes"]]
        return sorted(row["bt_high"] - row["bt"] for row in rows)[len(rows) // 2]

    assert margin() > 1.1 * margin("--prior", "none")
    assert "More prompts would help more" in owner_client.get("/manage/test/").text


def test_another_prompt_under_a_known_id_is_asked_about(tmp_path):
    for name, prompt in {"a": "Write a poem", "b": "Fix my SQL"}.items():
        rows = "".join(f"1,{prompt},{system},{name}\n" for system in "AB")
        write_files(tmp_path, {f"{name}.csv": f"group,prompt,system,text\n{rows}"})
    run("import_items", "test", tmp_path / "a.csv")
    with pytest.raises(CommandError, match="--prompts new"):
        run("import_items", "test", tmp_path / "b.csv")
    for _ in range(2):
        run("import_items", "test", tmp_path / "b.csv", "--prompts", "new")
    prompts = [(row["text"], row["prompt"]) for row in exported("test", "items")]
    assert prompts == 2 * [("a", "Write a poem")] + 2 * [("b", "Fix my SQL")]


@pytest.mark.parametrize("as_folder", [False, True])
def test_an_edited_answer_is_pointed_out_and_may_replace_the_old(tmp_path, as_folder):
    def imported(text, *options):
        files = {
            "s/A/q.md": text,
            "s/B/q.md": "b",
            "l.csv": f"system,group,text\nA,q,{text}\nB,q,b",
        }
        write_files(tmp_path, files)
        given = [tmp_path / "s", "--folders", "system"] if as_folder else [tmp_path / "l.csv"]
        return run("import_items", "test", *given, *options)

    imported("one")
    assert "--answers replace" in imported("two")
    imported("three", "--answers", "replace")
    assert list(Item.objects.filter(status="active").values_list("text", flat=True)) == [
        "b",
        "three",
    ]
    as_folder = not as_folder
    assert "Added 0 items" in imported("three")


def test_a_contest_whose_answers_are_all_deleted_is_plain_again(contest):
    for item in contest.items.all():
        items.set_status(item, Status.DELETED)
    for title in ("Tea", "Coffee"):
        items.add(contest, Item(title=title))
    assert result_of(Visitor(Client(), contest.url).vote()) == "SAVED"
    assert {row["title"] for row in board("test")} == {"Tea", "Coffee"}
