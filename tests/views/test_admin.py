import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType

from ratings.models import Contest, Vote
from ratings.voting.replay import verify
from tests.factories import add_votes, make_contest, reloaded, run_jobs
from tests.forms import form_with


@pytest.fixture
def contest(owner):
    return add_votes(make_contest(3, owner=owner), [("Item 1", "Item 2", "left")])


def test_staff_see_only_their_own_records_with_a_link_to_the_formulas(contest, owner_client):
    theirs = add_votes(make_contest(0, slug="theirs", title="Theirs"), [("X", "Y", "tie")])
    for model in ("contest", "item", "vote"):
        text = owner_client.get(f"/admin/ratings/{model}/").text
        assert ("A test" in text, "Theirs" in text) == (True, False)
    own = owner_client.get(f"/admin/ratings/contest/{contest.pk}/change/")
    assert "/manage/test/formulas/" in own.text
    assert owner_client.get(f"/admin/ratings/contest/{theirs.pk}/change/").status_code == 302
    assert owner_client.get("/admin/auth/user/").status_code == 403


def test_votes_are_read_only_even_for_a_superuser(contest, admin_client):
    vote = f"/admin/ratings/vote/{Vote.objects.get().pk}"
    assert admin_client.get(f"{vote}/change/").status_code == 200
    for address in (f"{vote}/change/", f"{vote}/delete/", "/admin/ratings/vote/add/"):
        assert admin_client.post(address, {"post": "yes"}).status_code == 403


def test_editing_retiring_and_deleting_items_keeps_the_log_whole(contest, admin_client):
    one, two, three = (f"{item.pk}" for item in contest.items.order_by("number"))
    admin_client.post(f"/admin/ratings/item/{one}/delete/", {"post": "yes"})
    admin_client.post("/admin/ratings/item/", {"action": "retire", "_selected_action": two})
    admin_client.post(f"/admin/ratings/item/{three}/change/", {"title": "Renamed"})
    assert list(contest.items.order_by("number").values_list("title", "status")) == [
        ("Deleted item 1", "deleted"),
        ("Item 2", "retired"),
        ("Renamed", "active"),
    ]
    assert (verify(contest).passed, reloaded(contest).counters.active_items) == (True, 1)


def test_a_contest_can_be_added_changed_and_deleted(owner, owner_client):
    fields = {"title": "New", "slug": "new", "question": "?", "state": "open", "access": "public"}
    fields |= {"results": "live", "aim": "random", "order": "elo"}
    assert owner_client.get("/admin/ratings/contest/add/").status_code == 200
    owner_client.post("/admin/ratings/contest/add/", fields)
    made = Contest.objects.get(owner=owner)
    assert owner_client.get("/c/new/").status_code == 200
    owner_client.post(f"/admin/ratings/contest/{made.pk}/change/", fields | {"state": "closed"})
    assert reloaded(made).is_closed
    owner_client.post(f"/admin/ratings/contest/{made.pk}/delete/", {"post": "yes"})
    assert not Contest.objects.exists()


def test_deleting_an_account_keeps_its_contests(contest, owner, admin_client):
    admin_client.post(f"/admin/auth/user/{owner.pk}/delete/", {"post": "yes"})
    assert reloaded(contest).owner is None


def test_view_on_site_does_not_give_away_a_secret_address(owner_client):
    secret = make_contest(access="unlisted")
    kind = ContentType.objects.get_for_model(Contest)
    assert owner_client.get(f"/admin/r/{kind.pk}/{secret.pk}/").status_code == 404


@pytest.mark.parametrize("where", ["admin", "pages"])
def test_the_admin_forgets_the_titles_of_what_is_deleted(contest, admin_client, where):
    item = f"/admin/ratings/item/{contest.items.get(number=1).pk}"
    form_with(admin_client, f"{item}/change/", "Save").send(title="A private name")
    form_with(admin_client, f"/admin/ratings/contest/{contest.pk}/change/", "Save").send(quota=3)
    assert "A private name" in admin_client.get("/admin/").text
    stale = form_with(admin_client, f"{item}/change/", "Save")
    if where == "admin":
        admin_client.post(f"{item}/delete/", {"post": "yes"}, follow=True)
    else:
        admin_client.post("/manage/test/items/1/status/", {"status": "deleted"}, follow=True)
    assert stale.send().status_code == 403
    assert "A private name" not in admin_client.get("/admin/").text
    admin_client.post("/manage/test/delete/", {"confirm": "delete"})
    run_jobs()
    assert not LogEntry.objects.exists()
