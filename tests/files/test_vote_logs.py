import csv
import io
import json
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.errors import InvalidInput
from ratings.formats.cells import escape
from ratings.formats.reading import Unclear
from ratings.formats.text import one_line
from ratings.maths.elo import Outcome
from tests.files.samples import damaged, read_log, seeded, workbook
from tests.shared_data import shared

LEFT, TIE, RIGHT = Outcome.LEFT, Outcome.TIE, Outcome.RIGHT
EXPORT = "left,right,winner,left_id,right_id,voter,time"
MOMENT = datetime(2024, 3, 1, 14, 30, tzinfo=UTC).timestamp()


def read(*arguments, **choices):
    return read_log(*arguments, **choices)[0]


def votes(log):
    columns = zip(log.left, log.right, log.outcome, strict=True)
    return [(log.titles[left], log.titles[right], outcome) for left, right, outcome in columns]


@pytest.mark.parametrize(
    "content",
    [
        "left,right,winner\nA,B,left\nB,C,right\nC,A,tie",
        "Our votes\n\nWINNER; Right ;x;Left\r\nLeft;B;;A\r\n;;;\r\n RIGHT ; C;;B \r\nDraw;A;;C\r\n",
        "left\tright\twinner\nA\tB\tA\nB\tC\tc\nC\tA\ttie",
        "model_a,model_b,winner\nA,B,model_a\nB,C,model_b\nC,A,tie (bothbad)",
        "model_1,model_2,winner\nA,B,model_1\nB,C,model_2\nC,A,tie (inconsistent)",
        "left,right,left_won\nA,B,TRUE\nB,C,no\nC,A,0.5",
        "left,right,left_score,right_score\nA,B,10,9\nB,C,-1,0.5\nC,A,2,2.0",
        "left,right,winner,draw\nA,B,A,0\nB,C,C,\nC,A,,1",
        "left,right,label\nA,B,A\nB,C,C\nleft,right,label\nC,A,tie",
        '[{"left":"A","right":"B","winner":"left","more":{"left":[1]}},'
        '{"left":"B","right":"C","winner":"right"},{"Left":"C","right":"A","winner":"tie"}]',
        '{"model_a":"A","model_b":"B","winner":"model_a"}\n\n'
        '{"model_a":"B","model_b":"C","winner":"model_b"}\n'
        '{"model_a":"C","model_b":"A","winner":"both_bad"}',
    ],
)
def test_logs_with_sides(content):
    log = read(content)
    assert votes(log) == [("A", "B", LEFT), ("B", "C", RIGHT), ("C", "A", TIE)]
    assert (log.titles, log.ids, log.voters) == (["A", "B", "C"], ["", "", ""], [""])
    assert log.sides_known
    assert np.isnan(log.time).all()


@pytest.mark.parametrize("names", ["winner,loser", "candidate_chosen,candidate_not_chosen"])
def test_logs_of_winners_and_losers(names):
    log, reading = read_log(f"{names},judge\nA,B,j1\nA,B,j1\nB,A,\nC,C,j2\n")
    assert votes(log) == [("A", "B", LEFT), ("A", "B", LEFT), ("B", "A", LEFT)]
    assert (log.titles, log.voters, log.voter.tolist()) == (["A", "B"], ["j1", ""], [0, 0, 1])
    assert reading.notes == ["Left out 1 row comparing an item with itself."]
    assert not log.sides_known


def test_all_our_ideas():
    log, reading = read_log(
        "Winner ID,Winner Text,Loser ID,Loser Text,Left Choice ID,Session ID,Created at,Valid\n"
        "7,Parks,8,Parks,8,s1,2024-03-01 14:30:00 UTC,TRUE\n"
        "9,Buses,7,Parks,9,s2,2024-03-01 14:30:00 UTC,FALSE\n"
        "7,Parks,8,Parks,7,s1,2024-03-01 14:30:00 UTC,TRUE\n"
    )
    assert (log.titles, log.ids, log.voters) == (["Parks", "Parks"], ["8", "7"], ["s1"])
    assert (log.left.tolist(), log.outcome.tolist()) == ([0, 1], [RIGHT, LEFT])
    assert log.time.tolist() == [MOMENT, MOMENT]
    assert reading.notes == ["Left out 1 row whose “Valid” is not true."]


def test_a_real_log():
    content = shared("llmfao.csv").read_bytes()
    log = read(content)
    assert (len(log), len(log.titles), len(log.voters)) == (8931, 59, 124)
    assert votes(log) == [
        (row["left"], row["right"], Outcome[row["winner"].upper()])
        for row in csv.DictReader(io.StringIO(content.decode()))
    ]


def test_a_workbook():
    rows = [["winner", "loser", "time"], [1984, "'=1", datetime(2024, 3, 1, 14, 30)]]
    log = read(workbook(About=[["Hello"]], Votes=rows), "votes.xlsx")
    assert (votes(log), log.time.tolist()) == ([("1984", "'=1", LEFT)], [MOMENT])


def test_rows_of_a_workbook_keep_their_numbers():
    with pytest.raises(InvalidInput, match="Row 4: "):
        read(workbook(One=[[], [], [None, "winner", "loser"], [None, "A"]]), "votes.xlsx")


def test_skips_and_void_votes_are_counted_and_left_out():
    log, reading = read_log(
        f"{EXPORT},void\nA,B,skip,1,2,,,\nA,C,left,1,3,,,undone\nB,A,tie,2,1,,,\n"
    )
    assert (votes(log), log.ids) == ([("B", "A", TIE)], ["2", "1"])
    assert reading.notes == [
        "Left out 1 row marked void.",
        "Left out 1 row that the voter skipped.",
    ]


def test_spaces_and_accent_forms_do_not_split_an_item_but_capitals_do():
    log, reading = read_log("winner,loser\nLe Café,x\n Le\u00a0Cafe\u0301 ,X\n")
    assert log.titles == ["Le Café", "x", "X"]
    assert "“x” and “X”" in reading.notes[0]


def test_an_id_outweighs_a_title():
    log, reading = read_log(f"{EXPORT}\nA,B,left,1,2\nNew,B,left,1.0,2\nB,C,left\n,A,left,4,1")
    assert (log.titles, log.ids) == (["A", "B", "C", "4"], ["1", "2", "", "4"])
    assert "untitled" in reading.notes[1]
    assert "“A” and “New”" in reading.notes[0]


@pytest.mark.parametrize("word", ["Tie", "Draw", "Skip", "Left"])
def test_an_item_called_like_a_verdict_keeps_its_wins(word):
    won, head = [("B", word, RIGHT)], "left,right,winner\n"
    assert votes(read(f"{head}B,{word},{word}\nB,C,C"))[:1] == won
    assert votes(read(f"{head}B,{word},right\nB,C,left"))[:1] == won
    assert votes(read(f"left,right,label\nB,{word},{word}")) == won
    assert votes(read(f"winner,loser\n{word},B")) == [(word, "B", LEFT)]
    for unclear in (f"{head}B,{word},{word}", f"{head}B,{word},{word}\nB,C,C\nB,C,{word}"):
        with pytest.raises(Unclear, match=r"Row 2: The winner .* is also the title"):
            read(unclear)
        assert votes(read(unclear, winner_is="title"))[:1] == won


def test_among_sides_a_tie_is_a_tie_whatever_the_items_are_called():
    assert read("left,right,winner\nTie,B,tie\nB,C,left").outcome.tolist() == [TIE, LEFT]
    assert read(f"{EXPORT}\nright,left,left,1,2").outcome.tolist() == [LEFT]


def test_arena_and_mt_bench_fields_that_are_not_used_do_no_harm():
    record = (
        '{"question_id":81,"model_a":"A","model_b":"B","winner":"tie (inconsistent)",'
        '"judge":["gpt-4","pair-v2"],"score":NaN,"talk":[{"text":"\\ud83d"}],"id":1%s}\n'
    )
    log, reading = read_log(2 * (record % ("0" * 30)), "votes.jsonl")
    assert (votes(log), log.voters, log.groups) == (
        [("A", "B", TIE)] * 2,
        ["gpt-4, pair-v2"],
        ["81"],
    )
    assert reading.notes == ["Ignored 3 columns: “score”, “talk” and “id”."]


def test_a_table_of_wins_as_a_spreadsheet_saves_it_either_way_round():
    table = ",A,B,Total,\nA,x,2,2,\n,,,\n \nB,-,x,0,\nTotal,0,2"
    assert votes(read(table)) == [("A", "B", LEFT)] * 2
    assert votes(read(table, winners="columns")) == [("B", "A", LEFT)] * 2


def test_no_more_marking():
    log = read("chosen,notChosen,judgeId\nX1,X2,j7")
    assert (votes(log), log.voters) == ([("X1", "X2", LEFT)], ["j7"])


def test_a_flag_that_first_appears_late_in_json_is_used():
    plain = '{"winner":"A","loser":"B"}\n' * 3000
    assert read(plain + '{"winner":"A","loser":"B","tie":true}').outcome[-2:].tolist() == [
        LEFT,
        TIE,
    ]


@pytest.mark.parametrize(
    "name",
    ["weight", "n", "is_invalid", "Skipped", "Number of votes", "Was it a draw", "wins", "drawn"],
)
def test_a_column_that_could_change_the_result_is_asked_about(name):
    content = f"winner,loser,{name}\nA,B,3\nB,C,0"
    with pytest.raises(Unclear, match=f"“{name}” could change the result"):
        read(content)
    assert [len(read(content, roles={name: role})) for role in ("", "count", "void")] == [2, 3, 1]


def test_long_prompts_stay_apart_as_groups():
    log = read("winner,loser,prompt\n" + "".join(f"A,B,{'x' * 900}{n % 2}\n" for n in range(4)))
    assert (log.group.tolist(), max(map(len, log.groups)) <= 500) == ([0, 1, 0, 1], True)


def test_days_and_months_are_told_by_the_whole_column_or_by_the_owner():
    def first_time(*dates, **choices):
        return read(
            "winner,loser,time\n" + "".join(f"A,B,{d} 14:30\n" for d in dates), **choices
        ).time[0]

    assert first_time("1.3.2024", "13.3.2024") == first_time("3/1/24", "3/13/24") == MOMENT
    assert first_time("01/03/2024", dates="day-first") == MOMENT
    assert np.isnan(first_time("01/03/2024", dates="none"))
    with pytest.raises(Unclear, match="Which day is 01/02"):
        first_time("01/03/2024")


def test_a_column_of_outcomes_is_asked_about_and_is_not_taken_for_the_header():
    content = "winner,loser,result\nA,B,draw\nA,C,win\nWinner,Loser,Result"
    with pytest.raises(Unclear, match="“result” could change"):
        read(content)
    assert read(content, roles={"result": "tie"}).outcome.tolist() == [TIE, LEFT]


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-01T14:30:00Z",
        "2024-03-01 20:00:00 +0530",
        "2024-03-01 14:30",
        "2024/3/1 14:30:00",
        "1 Mar 2024 14:30:00",
        '"March 1, 2024 2:30 PM"',
        "2024/03/01 3:30:00 PM GMT+1",
        "2024/03/01 9:30:00 AM EST",
        "1709303400",
        "1709303400000",
    ],
)
def test_times(time):
    log = read(f"winner,loser,time\nA,B,{time}\nB,A,\n")
    assert log.time[0] == MOMENT
    assert np.isnan(log.time[1])


@pytest.mark.parametrize("time", ["3.5", "soon", "9999-01-01T00:00Z"])
def test_a_time_that_cannot_be_read_costs_no_vote_and_no_other_time(time):
    log, reading = read_log(f"winner,loser,time\nA,B,2024-03-01T14:30Z\nB,A,{time}\n")
    assert (log.time[0], np.isnan(log.time[1])) == (MOMENT, True)
    assert f"“{time}”" in reading.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_long_log_reports_progress_and_keeps_a_late_accent(encoding):
    seen = []
    content = "winner,loser\n" + '"A\r\nA",B\r\n' * 50_000 + "Crème brûlée,B"
    log = read(content.encode(encoding), progress=seen.append)
    assert log.titles == ["A A", "B", "Crème brûlée"]
    assert len(seen) > 1
    assert seen == sorted(seen)
    assert seen[-1] == len(log) == 50_001


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a;b\n1;2", "Which columns say who won"),
        ("winner,loser\n", "no votes"),
        ("winner,loser\nA,A", "no votes. Left out 1 row"),
        ("left,right,winner\n" + "A,B,left\n" * 9000 + "A,B,C", "Row 9,002: The winner is “C”"),
        ("left,right,winner\n\nA,B,", "Row 3: The winner is missing"),
        ("left,right,winner\n,,left", "Row 2: A vote needs two items"),
        ("winner,loser\nCrosby, Stills,B", "Row 2: “B” is beyond"),
        ("winner,loser\nA,B\nA," + "x" * 501, "Row 3: The loser .* longer than 500"),
        ("winner,loser,Winner\nA,B,C", "Two columns"),
        (f"{EXPORT}\nA,A,left,1,2\nA,B,left", "Several items are called “A”"),
        ('[{"winner":"A","loser":"B"},{"winner":"A"}]', "Record 2: A vote needs two"),
        ('[{"winner":"A","loser":"B"},{"winner":', "Record 2 is not valid JSON"),
        ('[{"winner":"A","loser":"B"},7]', "Record 2 is not an object"),
        ("winner,loser,count\nA,B,1.5\nA,B,\nA,B,-1", "3 rows cannot be used"),
        ("left,right,left_wins,right_wins,count\nA,B,3,1,4", "“count” could change"),
        ('left,right,left_score,right_score\nA,B,"1,200",950', "Row 2: A score"),
        ("winner;loser;count\nA;B;1.000", "Row 2: The count is “1.000”"),
        ("winner,loser,draw\nA,B,perhaps", "Row 2: The tie is “perhaps”"),
        ("left,right,left_won\nA,B,", "Row 2: The left_won is"),
        ("left,right,left_score,right_score\nA,B,1,", "Row 2: A score is missing"),
        (",A,B\nA,-,0.6\nB,0.4,-", "Row 2: The count is “0.6”"),
        ('[{"winner":"A","loser":"B"}', "cut short"),
        ('{"votes":[{"winner":"A","loser":"B"}]}', "must be a list of objects"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_name_their_row_and_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)


@seeded(100)
@given(st.lists(st.text("aAé'=-\",;\t\n 1").map(one_line).filter(bool), min_size=2, max_size=6))
def test_an_export_comes_back_exactly(titles):
    rows = [
        [titles[i], titles[i + 1], "tie", str(i), str(i + 1), "=v", "2024-03-01T14:30:00+00:00"]
        for i in range(len(titles) - 1)
    ]
    names = EXPORT.split(",")
    as_csv = io.StringIO()
    csv.writer(as_csv).writerows(map(escape, row) for row in [names, *rows])
    as_json = json.dumps([dict(zip(names, row, strict=True)) for row in rows])
    for log in (read(as_csv.getvalue()), read(as_json, "votes.json")):
        assert (log.titles, log.voters, len(log)) == (titles, ["=v"], len(rows))
        assert set(log.time) == {MOMENT}


@seeded(600)
@given(
    damaged(
        [
            f'{EXPORT}\n"A, a",Bé,left,1,2,v,2024-03-01T14:30Z\nBé,C,tie,2,3,,\n'.encode(),
            b"winner text,loser text,winner id,loser id,left choice id,valid\nA,B,1,2,2,TRUE",
            b'[{"left":"A\\ud83d\\ude00","right":1e5,"label":1e5,"time":1709303400,"x":[{}]}]',
        ]
    )
)
def test_a_damaged_log_is_sound_or_refused(data):
    try:
        log = read(data)
    except InvalidInput:
        return
    assert {*log.left, *log.right} == set(range(len(log.titles)))
    assert (log.left != log.right).all()
    assert set(log.outcome) <= set(Outcome)
    assert b"\0" not in "".join(log.titles + log.voters + log.groups).encode()
