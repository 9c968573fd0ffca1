"""Each vote counts once, and each import can be taken back."""

import random

import pytest
from django.core.management import CommandError
from django.test import Client

from ratings.editing import contests, items
from ratings.models import Contest, Group, Vote, Voter
from ratings.voting import corrections, staging
from tests.commands.running import board, exported, run
from tests.factories import make_contest, reloaded
from tests.shared_data import shared
from tests.voters import Visitor, result_of

pytestmark = pytest.mark.django_db

FIVE = "winner,loser\nA,B\nB,C\nA,B\nC,A\nA,C\n"


def votes_in(slug):
    run("verify", slug)
    return len(exported(slug, "votes"))


def titles(slug):
    return sorted(row["title"] for row in board(slug))


def simulated(count, voter, seed, size=10):
    rng = random.Random(seed)
    pairs = (rng.sample(range(1, size + 1), 2) for _ in range(count))
    rows = ["left,right,winner,left_id,right_id,voter\n"]
    for n, (a, b) in enumerate(pairs):
        winner, name = rng.choice(["left", "right"]), voter and f"{voter}{n % 9}"
        rows.append(f"Item {a},Item {b},{winner},{a},{b},{name}\n")
    return "".join(rows)


def voted(slug, count, size=10):
    contest = make_contest(size, slug=slug)
    voter = Visitor(Client(), contest.url)
    for _ in range(count):
        voter.vote()
    return contest


def test_the_next_days_votes_by_other_voters_are_all_new(save):
    run("import_votes", "week", save(simulated(500, "Monday ", 1)))
    run("import_votes", "week", save(simulated(800, "Tuesday ", 2)))
    assert (votes_in("week"), len(titles("week"))) == (1300, 10)


@pytest.mark.parametrize("row", ["Item 1,Item 2,left,,,,", "Item 1,Item 2,left,1,2,paper,"])
def test_an_export_with_a_paper_ballot_adds_that_ballot(save, row):
    voted("club", 12)
    with_paper = save(run("export", "club", "votes") + row)
    assert "Added 1 vote and 0 items. Skipped 12" in run("import_votes", "club", with_paper)
    run("import_votes", "club", with_paper)
    assert votes_in("club") == 13


def test_a_real_log_with_a_row_deleted_or_a_column_less_adds_nothing(save):
    run("import_votes", "llm", shared("llmfao.csv"))
    lines = shared("llmfao.csv").read_text("utf-8").splitlines()
    run("import_votes", "llm", save("\n".join(lines[:99] + lines[100:])))
    run("import_votes", "llm", shared("llmfao.csv"), "--ignore", "prompt")
    run("import_votes", "llm", save(run("export", "llm", "votes")))
    assert (votes_in("llm"), Group.objects.count()) == (8931, 13)


@pytest.mark.parametrize("source", ["clicks", "a log without voters or times"])
@pytest.mark.parametrize("renamed_in", ["a", "b"])
def test_an_item_renamed_between_two_exports_stays_one_item(save, source, renamed_in):
    if source == "clicks":
        voted("a", 30)
    else:
        run("import_votes", "a", save(simulated(30, "", 1)))
    run("import_votes", "b", save(run("export", "a", "votes")))
    items.edit(Contest.objects.get(slug=renamed_in).items.get(number=3), {"title": "Renamed"})
    before = titles("b")
    run("import_votes", "b", save(run("export", "a", "votes")))
    assert (votes_in("b"), titles("b")) == (30, before)


def test_another_contests_ids_are_other_items_and_a_doubtful_id_is_asked_about(save):
    run("import_votes", "b", save(simulated(40, "Judge ", 1, size=4)))
    other = simulated(40, "Judge ", 1, size=4).replace("Item", "Other")
    assert "Added 40 votes and 4 items" in run("import_votes", "b", save(other))
    later = save(simulated(40, "Guest ", 2, size=4).replace("Item 2", "New"))
    with pytest.raises(CommandError, match="“New” has the id of “Item 2”"):
        run("import_votes", "b", later)
    assert "Added 40 votes and 0 items" in run("import_votes", "b", later, "--renamed", "yes")


def test_a_log_that_starts_with_earlier_imports_continues_them_in_any_format(save):
    run("import_votes", "few", save(FIVE))
    run("import_votes", "few", save(FIVE + "A,B\n"))
    turned = "".join(
        f'{{"left":"{r[2]}","right":"{r[0]}","winner":"right"}}' for r in FIVE.split()[1:]
    )
    assert "Added 0 votes" in run("import_votes", "few", save(turned, "again.json"))
    run("import_votes", "few", save(FIVE + "A,B\nB,D\n"))
    assert votes_in("few") == 7


@pytest.mark.parametrize(("answer", "total"), [("skip", 6), ("add", 8)])
def test_an_overlap_without_voters_or_times_is_asked_about(save, answer, total):
    run("import_votes", "few", save(FIVE))
    other = save("winner,loser\nC,A\nC,B\nA,B\n")
    with pytest.raises(CommandError, match=f"(?s)2 votes in this log are like.*--repeats {answer}"):
        run("import_votes", "few", other)
    run("import_votes", "few", other, "--repeats", answer)
    assert votes_in("few") == total


def test_a_log_that_a_spreadsheet_has_saved_again_is_known(save):
    first = "winner,loser,judge,time\nA,B,Ann,2024-03-01 10:15:23\nB,C,Ann,2024-03-01 10:16:41"
    run("import_votes", "test", save(first))
    again = "winner,loser,judge,time\nB,C,ann,3/1/2024 10:16\nA,B,ann,3/15/2024 10:15"
    assert "Added 1 vote" in run("import_votes", "test", save(again))


def test_one_unreadable_time_does_not_make_another_days_votes_look_old(save):
    log = "winner,loser,judge,time\nA,B,J,2024-03-01 10:00\nB,C,J,2024-03-01 10:01\n"
    run("import_votes", "test", save(log))
    run("import_votes", "test", save(log.replace("-03-", "-04-") + "A,C,J,paper ballot"))
    assert votes_in("test") == 5


def test_a_title_that_was_corrected_in_a_log_without_ids_is_asked_about(save):
    run("import_votes", "test", save(FIVE))
    corrected = save(FIVE.replace("A", "Alpha") + "B,Alpha")
    with pytest.raises(CommandError, match="“Alpha” has the votes of “A”"):
        run("import_votes", "test", corrected)
    run("import_votes", "test", corrected, "--renamed", "yes")
    assert (votes_in("test"), titles("test")) == (6, ["A", "B", "C"])


def test_one_judges_votes_on_other_prompts_are_new(save):
    for prompt in (1, 2, 2):
        run("import_votes", "llm", save(f"winner,loser,judge,question_id\nA,B,model,{prompt}"))
    assert [vote["group"] for vote in exported("llm", "votes")] == ["1", "2"]


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_parts_in_any_order_add_up_to_the_whole(save, seed):
    rng = random.Random(seed)
    head, *rows = simulated(120, "Voter ", seed, size=4).splitlines()
    rows = [f"{row},{1_700_000_000 + n // 7}" for n, row in enumerate(rows)]
    for part in (rng.sample(rows, 50), rng.sample(rows, 90), rng.sample(rows, 120)):
        run("import_votes", "parts", save("\n".join([f"{head},time", *part])))
    run("import_votes", "whole", save("\n".join([f"{head},time", *rows])))
    parts, whole = (
        sorted((row["title"], row["wins"], row["losses"]) for row in board(slug))
        for slug in ("parts", "whole")
    )
    assert (parts, votes_in("parts")) == (whole, 120)


def test_a_deleted_item_and_an_excluded_voter_stay_so_when_their_log_grows(save):
    log = "winner,loser,voter\nA,B,Honest\nJunk,B,Honest\nB,A,Cheat\n"
    run("import_votes", "test", save(log))
    contest = reloaded(Contest.objects.get())
    items.set_status(contest.items.get(title="Junk"), "deleted")
    corrections.set_excluded(contest, [contest.voters.get(name="Cheat").pk], True)
    assert "Added 1 vote and 0 items" in run("import_votes", "test", save(log + "B,A,Cheat"))
    assert (votes_in("test"), titles("test")) == (2, ["A", "B"])
    corrections.set_excluded(contest, [contest.voters.filter(name="Cheat").first().pk], False)
    assert votes_in("test") == 4


def test_a_dry_run_changes_nothing_and_a_closed_contest_is_warned_of(save):
    message = run("import_votes", "new", save(FIVE), "--dry-run", "--open", "--k", 8)
    assert ("Would add 5 votes and 3 items" in message, Contest.with_deleted.count()) == (True, 0)
    contests.set_state(make_contest(["A"]), "closed")
    assert "to its published results" in run("import_votes", "test", save(FIVE), "--dry-run")
    assert Vote.objects.count() == 0
    assert "to its published results" in run("import_votes", "test", save(FIVE))


def everything(slug):
    run("verify", slug)
    return (
        board(slug),
        exported(slug, "votes", "--all"),
        exported(slug, "items"),
        run("configure", slug),
    )


def test_taking_an_import_back_restores_all_that_it_changed(save):
    voted("club", 8)
    before = everything("club")
    log = save("winner,loser,voter,group\nItem 1,New,Judge,Round 1\nNewer,Item 2,Judge,Round 2")
    run("import_votes", "club", log, "--k", 10)
    assert run("imports", "club").startswith("1\t")
    assert run("imports", "club").endswith("\t2 votes\tvotes.csv\n")
    assert "Took back 2 votes and 2 items" in run("imports", "club", "--remove", 1)
    assert (everything("club"), run("imports", "club"), Voter.objects.count()) == (before, "", 1)
    with pytest.raises(CommandError, match="no import 1"):
        run("imports", "club", "--remove", 1)
    assert "Added 2 votes and 2 items" in run("import_votes", "club", log)


def test_taking_back_keeps_other_votes_and_the_items_that_they_or_a_list_need(save):
    run("import_votes", "test", save("winner,loser\nA,B\nC,D\nE,F"), "--open")
    run("import_votes", "test", save("winner,loser\nB,G"))
    run("import_items", "test", save("C", "list.txt"))
    run("imports", "test", "--remove", 1)
    assert (votes_in("test"), titles("test")) == (1, ["B", "C", "G"])
    run("imports", "test", "--remove", 2)
    assert (votes_in("test"), titles("test")) == (0, ["C"])


def test_a_voter_who_holds_ballots_of_items_taken_back_goes_on(save):
    contest = make_contest(3)
    run("import_votes", "test", save(simulated(200, "", 1, size=30).replace("Item", "Other")))
    voter = Visitor(Client(), contest.url)
    voter.vote()
    run("imports", "test", "--remove", 1)
    assert result_of(voter.vote()) in ("SAVED", "WITHDRAWN")
    assert result_of(voter.vote()) == "SAVED"
    assert 2 <= votes_in("test") <= 3


def test_a_taking_back_that_is_cut_short_after_its_switch_shows_nothing(save, monkeypatch):
    make_contest(["A", "B"])
    before = everything("test")
    run("import_votes", "test", save(FIVE))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(staging.StagedChange, "discard_unpublished", _interrupt)
        run("imports", "test", "--remove", 1)
    assert (everything("test"), Vote.objects.count()) == (before, 5)
    run("import_votes", "test", save(FIVE))
    assert Vote.objects.count() == votes_in("test") == 5


def _interrupt(change):
    raise KeyboardInterrupt
