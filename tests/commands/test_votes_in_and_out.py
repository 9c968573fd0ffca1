import csv
import io
import json
import math

import evalica
import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from ratings.editing import items
from ratings.models import Contest, Item, Rating, Vote
from ratings.voting import corrections
from tests.commands.running import board, run
from tests.factories import add_log, make_contest, ratings, reloaded
from tests.shared_data import shared
from tests.voters import Visitor

pytestmark = pytest.mark.django_db


def test_llmfao_reproduces_the_published_elo_and_bradley_terry():
    assert "8,931 votes and 59 items" in run("import_votes", "llm", shared("llmfao.csv"), "--k", 4)
    golden = pd.read_csv(shared("llmfao-golden.csv")).set_index(["algorithm", "item"])["score"]
    rows = board("llm", "--prior", "none")
    strength = {row["title"]: 10 ** (row["bt"] / 400) for row in rows}
    for row in rows:
        assert row["elo"] - 500 == pytest.approx(golden["elo", row["title"]], abs=1e-6)
        share = strength[row["title"]] / sum(strength.values())
        assert share == pytest.approx(golden["bradley_terry", row["title"]], rel=1e-3)
    assert [row["bt"] for row in rows] == sorted((row["bt"] for row in rows), reverse=True)
    contest = Contest.objects.get()
    assert (contest.state, contest.order, contest.voters.count()) == ("draft", "bt", 124)


def test_baseball_reproduces_the_published_abilities(save):
    with shared("baseball.csv").open() as file:
        games = "".join(
            f"{home},{away}\n" * int(won) + f"{away},{home}\n" * int(lost)
            for home, away, won, lost in list(csv.reader(file))[1:]
        )
    run("import_votes", "al", save(f"winner,loser\n{games}"))
    rating = {
        row["title"]: row["bt"] * math.log(10) / 400 for row in board("al", "--prior", "none")
    }
    assert rating["Milwaukee"] - rating["Baltimore"] == pytest.approx(1.5814, abs=1e-4)
    assert rating["Cleveland"] - rating["Baltimore"] == pytest.approx(0.6839, abs=1e-4)


def test_the_plain_fit_says_why_it_does_not_exist(save):
    run("import_votes", "few", save("winner,loser\nChampion,B\nB,C\nC,B\n"))
    with pytest.raises(CommandError, match="“Champion”"):
        board("few", "--prior", "none")
    assert all(math.isfinite(row["bt_high"]) for row in board("few"))


def test_a_bad_log_leaves_no_trace(save):
    with pytest.raises(CommandError, match="Row 3"):
        run("import_votes", "bad", save("left,right,winner\nA,B,left\nA,B,perhaps\n"), "--open")
    assert not Contest.with_deleted.exists()


@pytest.mark.parametrize("k", ["0", "-4", "nan", "inf"])
def test_k_must_be_sensible(save, k):
    with pytest.raises(CommandError, match="--k must be"):
        run("import_votes", "k", save("winner,loser\nA,B\n"), f"--k={k}")


@pytest.fixture
def voted():
    """Awkward titles, two of them the same, with a skip, an undo and an excluded voter."""
    contest = make_contest(
        ["=1+1", "'=1+1", 'Say "hi", É', "1984", "-5", "Twin", "Other"], results="staff"
    )
    items.edit(contest.items.get(title="Other"), {"title": "Twin"})
    voter, cheat = Visitor(Client(), contest.url), Visitor(Client(), contest.url)
    cheat.vote()
    voter.vote()
    voter.undo()
    for choice in ["skip"] + ["left", "right", "tie", "left"] * 5:
        voter.vote(choice)
    corrections.set_excluded(contest, [contest.voters.earliest("pk").pk], True)
    return reloaded(contest)


@pytest.mark.parametrize("options", [[], ["--all"]])
@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_our_export_imports_to_the_same_ratings(voted, save, file_format, options):
    exported = save(run("export", "test", "votes", "--format", file_format, *options), "votes")
    run("import_votes", "copy", exported)
    ours, copy = (sorted((r["title"], r["elo"]) for r in board(slug)) for slug in ("test", "copy"))
    assert ours == copy
    assert "Added 0 votes and 0 items" in run("import_votes", "test", exported)


def test_our_own_export_adds_nothing_even_after_items_are_renamed_or_deleted(voted, save):
    before = save(run("export", "test", "votes"), "before.csv")
    items.edit(voted.items.get(number=1), {"title": "Renamed"})
    items.set_status(voted.items.get(number=2), "deleted")
    for exported in (before, save(run("export", "test", "votes"))):
        assert "Added 0 votes and 0 items" in run("import_votes", "test", exported)


def test_skips_and_void_votes_appear_only_on_request(voted):
    counted = list(csv.DictReader(io.StringIO(run("export", "test", "votes"))))
    everything = list(csv.DictReader(io.StringIO(run("export", "test", "votes", "--all"))))
    assert list(counted[0]) == ["left", "right", "winner", "left_id", "right_id", "voter", "time"]
    assert len(counted) == 20
    assert [(row["winner"], row["void"]) for row in everything[:3]] == [
        ("left", "excluded"),
        ("left", "undone"),
        ("skip", ""),
    ]
    cells = [row[side] for row in everything for side in ("left", "right")]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "-")) for cell in cells)


def test_evalica_reads_our_export_as_it_is():
    contest = make_contest(6)
    corrections.set_k(contest, 4)
    voter = Visitor(Client(), contest.url)
    for choice in ["left", "tie", "right"] * 5:
        voter.vote(choice)
    table = pd.read_csv(io.StringIO(run("export", "test", "votes")))
    winners = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    theirs = evalica.elo(table["left"], table["right"], table["winner"].map(winners), initial=1500)
    assert theirs.scores.to_dict() == pytest.approx(ratings(contest))


def test_a_log_that_cannot_tell_two_namesakes_apart_is_refused(voted):
    with pytest.raises(ValueError, match="2 items titled “Twin”"):
        add_log(voted, "winner,loser\nTwin,1984\n")


def test_an_import_that_fails_half_way_shows_nothing_and_can_be_run_again(save, monkeypatch):
    contest, log = make_contest(2), save("winner,loser\nItem 1,New\nNew,Item 2\n")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(items, "publish_staged", lambda counters: 1 / 0)
        run("import_votes", "test", log)
    assert [row["votes"] for row in board("test")] == [0, 0]
    assert json.loads(run("export", "test", "votes", "--format", "json", "--all")) == []
    assert "match a replay of 0 votes" in run("verify")
    run("import_votes", "test", log)
    assert (Vote.objects.count(), Item.objects.count(), len(ratings(contest))) == (2, 3, 3)


def test_verify_names_the_items_that_differ(save):
    run("import_votes", "check", save("winner,loser\nA,B\n"))
    Rating.objects.filter(competitor=2).update(elo=1400)
    out = io.StringIO()
    with pytest.raises(CommandError) as failure:
        call_command("verify", stdout=out)
    assert failure.value.returncode == 1
    assert "“B” (id 2) is stored as 1400.000000" in out.getvalue()
    assert "“A”" not in out.getvalue()
