"""Every route, against every role, in every state that a contest can be in."""

from dataclasses import dataclass
from itertools import product

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve

from ratings.editing import contests, invitations
from tests.factories import add_votes, make_contest, picture_name, reloaded
from tests.voters import HTMX, Visitor

ROLES = ["visitor", "invited", "revoked", "member", "other staff", "owner", "superuser"]
SIGN_IN = "sign in"


@dataclass
class Case:
    role: str
    state: str
    access: str
    results: str

    @property
    def manages(self):
        return self.role in ("owner", "superuser")

    def entering(self, then=200):
        if self.state == "draft" and not self.manages:
            return 404
        if self.access == "invited" and not self.manages and self.role != "invited":
            return 403
        return then

    def reading(self):
        shown = self.results == "live" or (self.results, self.state) == ("on_closing", "closed")
        return self.entering(200 if shown or self.manages else 403)

    def voting_page(self):
        return self.entering(403 if self.role == "revoked" and self.state != "closed" else 200)

    def voting(self):
        return self.entering(
            400 if self.role == "revoked" else 409 if self.state == "closed" else 200
        )

    def undoing(self):
        return self.voting()

    def leaving(self):
        is_asked = self.role == "invited" or self.access == "invited"
        return 404 if self.entering() == 404 else 200 if is_asked else 302

    def reporting(self):
        return self.entering(302 if self.role == "revoked" else 200)

    def embedding(self, then=200):
        return then if self.access == "public" and self.state != "draft" else 404

    def staff(self, then=200):
        if self.role in ("visitor", "invited", "revoked"):
            return SIGN_IN
        return 403 if self.role == "member" else then

    def managing(self, then=200):
        return self.staff(then if self.manages else 404)


def changing(case):
    return case.managing(302)


# A route with form fields is posted.
ROUTES = [
    ("/c/{slug}/", None, Case.voting_page),
    ("/c/{slug}/vote/", {"choice": "left"}, Case.voting),
    ("/c/{slug}/undo/", {}, Case.undoing),
    ("/c/{slug}/pictures/800/{picture}", None, Case.entering),
    ("/c/{slug}/mine/", None, Case.entering),
    ("/c/{slug}/mine/again/", {"item": "1"}, lambda case: case.entering(302)),
    ("/c/{slug}/picks/1-forged/", None, lambda case: case.entering(404)),
    ("/c/{slug}/leave/", None, Case.leaving),
    ("/appearance/", None, lambda case: case.staff(200 if case.role == "superuser" else 403)),
    ("/c/{slug}/qr.svg", None, Case.entering),
    ("/c/{slug}/report/?ballot={ballot}", None, Case.reporting),
    ("/c/{slug}/enter/", None, lambda case: case.entering(403 if case.state == "closed" else 200)),
    ("/c/{slug}/embed/", None, Case.embedding),
    ("/c/{slug}/embed/vote/", {"choice": "left"}, lambda case: case.embedding(400)),
    ("/c/{slug}/embed/undo/", {}, lambda case: case.embedding(400)),
    ("/c/{slug}/leaderboard/", None, Case.reading),
    ("/c/{slug}/leaderboard.csv", None, Case.reading),
    ("/c/{slug}/leaderboard.json", None, Case.reading),
    ("/c/{slug}/head-to-head/", None, Case.reading),
    ("/c/{slug}/prompts/", None, Case.reading),
    ("/c/{slug}/prompts/1/", None, lambda case: 404 if case.reading() == 200 else case.reading()),
    ("/c/{slug}/media/none/0", None, lambda case: case.entering(404)),
    ("/c/{slug}/live/", None, Case.reading),
    ("/c/{slug}/items/1/", None, Case.reading),
    ("/c/{slug}/items/1/report/", None, Case.reading),
    ("/manage/", None, Case.staff),
    ("/manage/{slug}/", None, Case.managing),
    ("/manage/{slug}/jobs/", None, Case.managing),
    ("/manage/{slug}/settings/", None, Case.managing),
    ("/manage/{slug}/items/", None, Case.managing),
    ("/manage/{slug}/items/add/", None, Case.managing),
    ("/manage/{slug}/items/1/", None, Case.managing),
    ("/manage/{slug}/share/", None, Case.managing),
    ("/manage/{slug}/invitations.csv", None, Case.managing),
    ("/manage/{slug}/voters/", None, Case.managing),
    ("/manage/{slug}/voters.csv", None, Case.managing),
    ("/manage/{slug}/votes/", None, Case.managing),
    ("/manage/{slug}/votes.csv", None, Case.managing),
    ("/manage/{slug}/formulas/", None, Case.managing),
    ("/manage/{slug}/methods/", None, Case.managing),
    ("/manage/{slug}/jobs/dismiss/", {"jobs": "1"}, changing),
    ("/manage/{slug}/state/", {"state": "open"}, changing),
    ("/manage/{slug}/quota/", {"quota": "9"}, changing),
    ("/manage/{slug}/delete/", {"confirm": "delete"}, changing),
    ("/manage/{slug}/items.csv", None, Case.managing),
    ("/manage/{slug}/previews/1/", None, lambda case: case.managing(404)),
    ("/manage/{slug}/systems/1/status/", {}, lambda case: case.managing(404)),
    ("/manage/{slug}/imports/1/", {}, changing),
    ("/manage/{slug}/items/1/status/", {"status": "retired"}, changing),
    ("/manage/{slug}/invitations/{invitee}/", {"action": "revoke"}, changing),
    ("/manage/{slug}/voters/{invitee}/", {"excluded": "yes"}, changing),
    ("/manage/{slug}/voters/all/", {"action": "clear", "last_vote": "1"}, changing),
]


def seated(contest, owner):
    """A client for each role, each of whom took a ballot while the contest was public."""
    accounts = {
        "member": User.objects.create_user("member"),
        "other staff": User.objects.create_user("other", is_staff=True),
        "owner": owner,
        "superuser": User.objects.create_superuser("root"),
    }
    invitations.invite(contest, ["invited", "revoked"])
    invitees = {invitee.name: invitee for invitee in invitations.current(contest)}
    people = {}
    for role in ROLES:
        client = Client()
        if role in accounts:
            client.force_login(accounts[role])
        people[role] = Visitor(
            client, invitees[role].link(contest.url) if role in invitees else contest.url
        )
    invitations.revoke(invitees["revoked"])
    return people, invitees["invited"]


@pytest.mark.parametrize(
    ("state", "access", "results"),
    list(
        product(
            ["draft", "open", "closed"],
            ["public", "unlisted", "invited"],
            ["live", "on_closing", "staff"],
        )
    ),
)
def test_who_may_do_what(owner, state, access, results):
    contest = make_contest(2, pictures=2, owner=owner, allows_entries=True, allows_embedding=True)
    add_votes(contest, [("Item 1", "Item 2", "left")])
    people, invitee = seated(contest, owner)
    contests.update(contest, {"state": state, "access": access, "results": results})
    names = {"slug": reloaded(contest).slug, "picture": picture_name(contest.items.get(number=1))}

    wrong = []
    for (role, person), (pattern, fields, rule) in product(people.items(), ROUTES):
        ballot = person.pending_ballots[0].fields["ballot"]
        address = pattern.format(ballot=ballot, invitee=invitee.pk, **names)
        with transaction.atomic():
            cookies = person.client.cookies.copy()
            if fields is None:
                response = person.client.get(address)
            else:
                response = person.client.post(address, fields | {"ballot": ballot}, headers=HTMX)
            person.client.cookies.update(cookies)
            transaction.set_rollback(True)
        got = SIGN_IN if "/login/" in response.get("Location", "") else response.status_code
        if got != (expected := rule(Case(role, state, access, results))):
            wrong.append((role, pattern, got, expected))
        is_frameable = "frame-ancestors 'none'" not in response["Content-Security-Policy"]
        assert is_frameable == ("/embed/" in pattern)
        assert is_frameable == ("X-Frame-Options" not in response)
    assert not wrong
    assert ("A test" in Client().get("/").text) == (access == "public" and state != "draft")


def test_the_table_holds_every_route():
    def routes(resolver, prefix=""):
        for entry in resolver.url_patterns:
            if hasattr(entry, "url_patterns"):
                yield from routes(entry, prefix + str(entry.pattern))
            else:
                yield prefix + str(entry.pattern)

    starts = ("c/", "manage/", "appearance/")
    guarded = {route for route in routes(get_resolver()) if route.startswith(starts)}
    names = {"slug": "a", "picture": "0.jpg", "ballot": "", "invitee": 1}
    tested = {resolve(pattern.format(**names).split("?")[0]).route for pattern, _, _ in ROUTES}
    assert tested == guarded


@pytest.mark.parametrize(
    "path",
    [
        "/c/missing/",
        "/c/test/items/99/",
        "/c/test/items/99999999999999999999/",
        "/c/test/pictures/800/abc.jpg",
        "/c/test/pictures/800/../../secret_key",
        "/admin/r/1/1/",
        "/manage/test/items/99/",
        "/static/missing.css",
    ],
)
def test_what_is_not_there_gets_the_404_page(owner, owner_client, path):
    make_contest(owner=owner)
    response = owner_client.get(path)
    assert (response.status_code, "Nothing here" in response.text) == (404, True)


@pytest.mark.parametrize("value", ["", "-1", "abc", "9" * 5000, "%00", "%ff", "1e9", "٣"])
def test_no_query_string_breaks_a_page(owner, owner_client, value):
    add_votes(make_contest(2, owner=owner), [("Item 1", "Item 2", "left")])
    query = "&".join(
        f"{name}={value}" for name in ("page", "q", "order", "status", "message", "voter")
    )
    for pattern, fields, _ in ROUTES:
        if fields is None and "{picture}" not in pattern and "?" not in pattern:
            assert owner_client.get(f"{pattern.format(slug='test')}?{query}").status_code < 500
    assert owner_client.get(f"/c/test/?invite={value}").status_code == 403
