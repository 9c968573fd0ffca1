"""Many people at once, and an owner at work among them."""

from concurrent.futures import ThreadPoolExecutor

from tests.crowds import Crowd
from tests.sites import post, wait_until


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
    site = new_site()
    (site.folder / "items.txt").write_text("Tea\nCoffee")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda slug: site.run("import_items", slug, "items.txt"), "abc"))
    assert site.run("verify").stdout.count("the ratings match") == 3
