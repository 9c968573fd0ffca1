"""What an owner does in the browser, one action at a time."""

import io
import re
import zipfile
from datetime import UTC, datetime

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from ratings import tasks
from ratings.editing import contests, invitations, items
from ratings.models import Contest, Item, Job, Rating, Vote, Voter
from ratings.storage import files
from ratings.voting.replay import verify
from tests.factories import add_log, add_votes, jpeg, make_contest, ratings, reloaded, run_jobs
from tests.forms import form_with
from tests.voters import Visitor

SETTINGS = {
    "title": "A test",
    "question": "Which?",
    "access": "public",
    "results": "live",
    "aim": "winners",
    "order": "elo",
}


@pytest.fixture
def contest(owner):
    return make_contest(2, pictures=2, owner=owner)


def test_a_new_contest_is_its_makers_draft_at_a_free_address(owner, owner_client):
    for _ in range(2):
        owner_client.post("/manage/", SETTINGS | {"title": "Été à Paris!"})
    made = Contest.objects.order_by("pk").values_list("slug", "state", "owner")
    assert list(made) == [("ete-a-paris", "draft", owner.pk), ("ete-a-paris-2", "draft", owner.pk)]


def test_an_unlisted_contest_moves_to_an_address_that_cannot_be_guessed(contest, owner_client):
    owner_client.post("/manage/test/settings/", SETTINGS | {"access": "unlisted"})
    slug = reloaded(contest).slug
    assert re.fullmatch("test-[0-9a-f]{24}", slug)
    assert (Client().get("/c/test/").status_code, Client().get(f"/c/{slug}/").status_code) == (
        404,
        200,
    )
    owner_client.post(f"/manage/{slug}/settings/", SETTINGS | {"access": "unlisted", "quota": 5})
    assert (reloaded(contest).slug, reloaded(contest).quota) == (slug, 5)


def test_the_closing_time_is_read_in_the_owners_zone(contest, owner_client):
    typed = {"closes_at": "2040-07-01T20:00", "time_zone": "Europe/Paris"}
    owner_client.post("/manage/test/settings/", SETTINGS | typed)
    assert reloaded(contest).closes_at == datetime(2040, 7, 1, 18, tzinfo=UTC)
    refused = owner_client.post("/manage/test/settings/", SETTINGS | typed | {"time_zone": "../x"})
    assert "time zone" in refused.text


def test_changing_k_replays_the_votes(contest, owner_client):
    add_votes(contest, [("Item 1", "Item 2", "left")])
    owner_client.post("/manage/test/settings/", SETTINGS | {"fixed_k": "32"})
    assert ratings(contest) == {"Item 1": 1516, "Item 2": 1484}


def test_a_contest_with_a_fixed_k_pairs_at_random(owner, owner_client):
    contest = make_contest(60, owner=owner)
    owner_client.post("/manage/test/settings/", SETTINGS | {"fixed_k": "32"})
    voter = Visitor(Client(), contest.url)
    for _ in range(20):
        voter.vote()
    assert contest.votes.filter(random=True).count() == 20


def test_each_uploaded_picture_gets_its_own_answer(contest, owner_client):
    def upload(name, data):
        files = {"pictures": SimpleUploadedFile(name, data)}
        headers = {"Accept": "application/json"}
        return owner_client.post("/manage/test/items/add/", files, headers=headers).json()

    assert upload("new.jpg", jpeg(9))["added"] == 1
    assert upload("copy.jpg", jpeg(9))["duplicate"] == "The same picture as “new”."
    assert upload("cut.jpg", jpeg(10)[:300])["problem"]
    assert "RAW" in upload("shot.CR2", b"raw")["problem"]
    assert len(list(files.files_of(contest))) == 3 * 3


def test_a_zip_with_a_list_gives_its_pictures_their_credits(contest, owner_client):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("club/IMG_1.JPG", jpeg(20))
        files.writestr("club/broken.png", b"not a picture")
        files.writestr(
            "club/list.csv", "Picture;Title;Author\nimg_1;Dawn;Member 1\nimg_2;Dusk;Member 2"
        )
    upload = SimpleUploadedFile("club.zip", archive.getvalue())
    owner_client.post("/manage/test/items/add/", {"pictures": upload})
    run_jobs()
    assert contest.items.get(title="Dawn").author == "Member 1"
    text = owner_client.get("/manage/test/items/").text
    assert "club.zip/club/broken.png" in text
    assert "img_2: The contest has no picture with this name" in text
    assert default_storage.listdir("uploads") == ([], [])


def test_retiring_hides_an_item_at_once_and_restoring_loses_nothing(contest, owner_client):
    add_votes(contest, [("secret name 1", "Item 1", "left")])
    picture = contest.picture_url(contest.items.get(number=1).file, 800)
    assert Client().get(picture)["Cache-Control"].startswith("private")
    owner_client.post("/manage/test/items/1/status/", {"status": "retired"})
    assert (Client().get(picture).status_code, owner_client.get(picture).status_code) == (404, 200)
    assert "secret name 1" not in Client().get("/c/test/leaderboard/").text
    owner_client.post("/manage/test/items/1/status/", {"status": "active"})
    assert Client().get(picture).status_code == 200
    assert (ratings(contest)["secret name 1"], reloaded(contest).counters.active_items) == (1580, 4)


def test_deleting_an_item_erases_its_content_and_keeps_its_votes(contest, owner_client):
    add_votes(contest, [("secret name 1", "Item 1", "left")])
    owner_client.post("/manage/test/items/1/", {"title": "secret name 1", "author": "Secret"})
    owner_client.post("/manage/test/items/1/status/", {"status": "deleted"})
    assert "secret" not in str(contest.items.filter(number=1).values()).lower()
    assert len(list(files.files_of(contest))) == 3
    assert ratings(contest) == {"Deleted item 1": 1580, "Item 1": 1420}
    assert verify(contest).passed


def test_a_link_must_be_a_web_address(contest, owner_client):
    for link in ("javascript:alert(1)", "ftp://example.org/a"):
        owner_client.post("/manage/test/items/3/", {"title": "T", "link": link})
    assert contest.items.get(number=3).link == ""


def test_deleting_a_contest_erases_all_of_it_and_nothing_else(contest, owner_client):
    other = add_votes(make_contest(2, pictures=1, slug="other"), [("Item 1", "Item 2", "left")])
    Visitor(Client(), contest.url).vote()
    owner_client.post("/manage/test/delete/", {"confirm": "no"})
    assert Client().get("/c/test/").status_code == 200
    owner_client.post("/manage/test/delete/", {"confirm": "Delete"})
    assert Client().get("/c/test/").status_code == 404
    run_jobs()
    for model in (Item, Vote, Voter, Rating):
        assert set(model.objects.values_list("contest", flat=True)) == {other.pk}
    assert (list(files.files_of(contest)), Job.objects.count()) == ([], 0)
    assert len(list(files.files_of(other))) == 3


def test_an_invitation_is_personal_reusable_and_revocable(owner, owner_client):
    contest = make_contest(6, owner=owner, access="invited")
    owner_client.post("/manage/test/share/", {"names": "Member 1\n\n member 1 \n=Member 2"})
    invitee = invitations.current(contest).get(name="Member 1")
    links = b"".join(owner_client.get("/manage/test/invitations.csv").streaming_content).decode()
    assert links.count("?invite=") == 2
    assert "'=Member 2" in links

    phone, laptop = (Visitor(Client(), invitee.link(contest.url)) for _ in range(2))
    assert phone.address == contest.url
    phone.vote()
    assert "You have cast 1 vote" in laptop.reload().text
    assert "1 of 2: =Member 2" in owner_client.get("/manage/test/").text

    owner_client.post(f"/manage/test/invitations/{invitee.pk}/", {"action": "revoke"})
    assert phone.vote().status_code == 403
    owner_client.post(f"/manage/test/invitations/{invitee.pk}/", {"action": "renew"})
    assert Client().get(invitee.link(contest.url)).status_code == 403
    invitee.refresh_from_db()
    assert "You have cast 1 vote" in Visitor(Client(), invitee.link(contest.url)).reload().text


def test_an_invited_author_never_judges_their_own_item(db):
    contest = make_contest(6, access="invited")
    invitations.invite(contest, ["Mémber  One"])
    author = Visitor(Client(), invitations.current(contest).get().link(contest.url))
    own = contest.items.get(title=author.pending_ballots[0].left)
    items.edit(own, {"author": "member one"})
    while author.pending_ballots:
        author.vote()
    met = {number for pair in contest.votes.values_list("left", "right") for number in pair}
    assert (contest.votes.count(), own.number in met) == (10, False)


def test_a_same_side_clicker_is_flagged_and_can_be_excluded_and_counted_again(owner, owner_client):
    contest = make_contest(20, owner=owner)
    honest = Visitor(Client(), contest.url)
    for choice in ("left", "right", "tie"):
        honest.vote(choice)
    fair = ratings(contest)
    clicker = Visitor(Client(), contest.url)
    for _ in range(30):
        clicker.vote("left")
    skewed = ratings(contest)
    assert "left side in 30 of 30" in owner_client.get("/manage/test/voters/").text

    form_with(owner_client, "/manage/test/voters/", "Exclude the 1 flagged").send()
    assert ratings(contest) == fair
    form_with(owner_client, "/manage/test/voters/", "Count the 1 excluded again").send()
    assert ratings(contest) == skewed


def test_the_dashboard_measures_engagement(owner, owner_client):
    contest = make_contest(8, owner=owner)
    voters = [Visitor(Client(), contest.url) for _ in range(4)]
    for choice in ("left", "right", "tie", "skip"):
        voters[0].vote(choice)
    text = " ".join(re.sub(r"<[^>]+>", " ", owner_client.get("/manage/test/").text).split())
    for figure in (
        "Voters 1",
        "vote 25% of 4 visitors",
        "per voter 3",
        "Skip rate 25%",
        "Enough votes?",
    ):
        assert figure in text


def test_winners_and_losers_are_not_taken_for_left_clicks(owner, owner_client):
    make_contest(0, owner=owner)
    rows = "".join(f"{n % 7},{n % 7 + 1 + n % 3},judge {n % 2}\n" for n in range(200))
    add_log(Contest.objects.get(), f"winner,loser,judge\n{rows}")
    text = owner_client.get("/manage/test/voters/").text
    assert ("judge 1" in text, "Flagged" in text) == (True, False)
    assert "To the left" not in owner_client.get("/manage/test/").text


def test_an_erasure_that_gave_up_is_taken_up_again(contest, owner_client):
    owner_client.post("/manage/test/delete/", {"confirm": "delete"})
    Job.objects.all().delete()
    tasks.tidy()
    run_jobs()
    assert (Contest.with_deleted.count(), list(files.files_of(contest))) == (0, [])


def test_the_closing_time_neither_closes_by_a_slip_nor_reopens_unasked(contest, owner_client):
    def save(closes_at, zone="UTC"):
        typed = {"closes_at": closes_at, "time_zone": zone}
        return owner_client.post("/manage/test/settings/", SETTINGS | typed)

    assert "That time has passed" in save("2020-01-01T10:00").text
    save("2040-01-01T10:00")
    save("2040-01-01T10:00", "Asia/Tokyo")
    assert reloaded(contest).closes_at == datetime(2040, 1, 1, 1, tzinfo=UTC)
    Contest.objects.update(closes_at=datetime(2020, 1, 1, tzinfo=UTC))
    save("")
    assert (reloaded(contest).closes_at, reloaded(contest).is_closed) == (None, True)


@pytest.mark.parametrize("access", ["public", "invited"])
def test_a_browser_forgets_an_invitation_only_once_that_is_confirmed(contest, client, access):
    contests.update(contest, {"access": access})
    invitations.invite(contest, ["Member 1"])
    client.get(invitations.current(contest).get().link(contest.url))
    sign_out = form_with(client, "/c/test/leave/", "Sign out")
    assert "Member 1" in client.get("/c/test/").text
    assert 'href="/c/test/">Back to the contest' in client.get("/c/test/nothing/").text
    after = sign_out.send()
    assert (after.status_code, "Member 1" in after.text) == (200, False)
    assert ("You are signed out" in after.text, "A test" in after.text) == (
        access == "invited",
        access == "public",
    )
