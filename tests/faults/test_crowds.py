"""Many people at once, and an owner at work among them."""

import re
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest

from facemash import gateway
from tests.crowds import Crowd
from tests.forms import form_with
from tests.sites import post, wait_until
from tests.voters import result_of


def test_every_acknowledged_vote_of_64_voters_is_stored_once(new_site):
    site = new_site().add_list("race", 20).start("--workers", 4)
    with Crowd([site], "race", 64, repeats=0.25) as crowd:
        crowd.cast(1500)
    assert not crowd.failures
    crowd.assert_stored_once(site)
    assert "ERROR" not in site.log


def test_excluding_a_voter_during_voting_loses_nothing(site):
    admin = site.start("--workers", 2).admin()

    def set_excluded(answer):
        assert post(admin, "/manage/race/voters/1/", excluded=answer).status_code == 302

    with Crowd([site], "race", 8) as crowd:
        for answer in ("yes", "no", "yes", "no", "yes"):
            crowd.cast(60)
            set_excluded(answer)
        crowd.cast(60)
    crowd.assert_stored_once(site)
    everything = site.export("race", "votes", "--all")
    assert {vote["voter"] for vote in everything if vote["void"]} == {"voter-1"}
    others = [vote for vote in everything if vote["voter"] != "voter-1"]
    assert len(site.export("race", "votes")) == len(others) < len(everything)

    set_excluded("no")
    wait_until(lambda: len(site.export("race", "votes")) == len(everything))
    site.verify()


def test_commands_that_start_together_set_up_one_site(new_site):
    site = new_site(template=None)
    (site.folder / "items.txt").write_text("Tea\nCoffee")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda slug: site.run("import_items", slug, "items.txt"), "abc"))
    assert site.run("verify").stdout.count("the ratings match") == 3


@pytest.mark.parametrize(
    ("request_line", "pool"),
    [
        ("POST /c/a/vote/?", "votes"),
        ("POST /c/a/embed/undo/?", "votes"),
        ("GET /healthz?", "ballots"),
        ("GET /c/a/?", "ballots"),
        ("GET /c/a/pictures/800/0.jpg?", "ballots"),
        ("GET /c/a/leaderboard/?order=bt&q=x", "pages"),
        ("GET /manage/a/votes.csv?", "owners"),
        ("GET /c/a/leaderboard.csv?excel=1", "downloads"),
        ("GET /lab/film/?seed=1", "lessons"),
        ("POST /c/a/enter/?", "forms"),
        ("POST /admin/login/?", "forms"),
        ("POST /manage/a/items/add/?", "owners"),
    ],
)
def test_each_kind_of_request_has_its_lane(request_line, pool):
    parts = re.split("[ ?]", request_line)
    environ = dict(zip(["REQUEST_METHOD", "PATH_INFO", "QUERY_STRING"], parts, strict=True))
    assert gateway.pool_of(environ) is gateway.POOLS[pool]


def test_votes_do_not_queue_behind_a_burst_of_lessons(site):
    voter, reader = site.start("--workers", 1).visitor("race"), site.client()
    lesson = "/lab/film/?votes=8000&items=100&pace=settling&seed={}"
    with ThreadPoolExecutor(80) as pool:
        burst = [pool.submit(reader.get, lesson.format(seed)) for seed in range(1, 81)]
        wait(burst, return_when=FIRST_COMPLETED)
        assert {result_of(voter.vote()) for _ in range(5)} == {"SAVED"}
        assert voter.reload().status_code == 200
        assert sum(each.done() for each in burst) < 40
        site.stop()


def test_two_copies_of_a_form_that_arrive_together_act_once(site):
    admin = site.start("--workers", 2).admin()
    for title in ("One", "Two", "Three"):
        fields = form_with(admin, "/manage/", "Create").fields | {"title": title}
        with ThreadPoolExecutor() as pool:
            replies = pool.map(lambda data: admin.post("/manage/", data=data), [fields] * 3)
        assert {reply.headers["Location"] for reply in replies} == {
            f"/manage/{title.lower()}/items/add/"
        }
