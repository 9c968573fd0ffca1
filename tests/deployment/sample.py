"""A small site with something of every kind in it, made as an owner and voters would make it."""

import csv
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.factories import jpeg, write_files
from tests.files.recordings import sound
from tests.sites import Site, post
from tests.voters import Visitor, result_of

_SLUGS = ("photos", "drinks")
# The other columns are worked out afresh, in ways that later releases may improve.
_STORED = ("id", "title", "image", "elo", "votes", "wins", "losses", "ties")
_LOG = """\
left,right,winner,voter
Tea,Café crème,left,Simulated voter 1
Café crème,"Milk, ""warm"" 🥛",tie,Simulated voter 1
Tea,Back\\slash,right,Simulated voter 2
Tea,Café crème,left,Simulated voter 2
"""


@dataclass(frozen=True)
class Sample:
    site: Site
    backup: Path
    seen: dict
    owner: httpx.Client
    voter: Visitor
    """Holds ballots in "drinks" that were issued before the backup."""


def populate(site):
    for shade in range(4):
        (site.folder / f"photo_{shade}.jpg").write_bytes(jpeg(shade))
    (site.folder / "votes.csv").write_text(_LOG, encoding="utf-8")
    site.run(
        "import_items", "photos", *sorted(path.name for path in site.folder.glob("*.jpg")), "--open"
    )
    site.run("import_votes", "drinks", "votes.csv", "--k", 24, "--open")
    owner = site.start("--workers", 1).admin()

    def manage(address, **fields):
        assert post(owner, f"/manage/{address}", **fields).is_redirect

    manage(
        "photos/settings/",
        **{"title": "Photos", "question": "Which?", "access": "invited", "results": "live"},
        **{"aim": "winners", "order": "elo", "closes_at": "2999-01-02T03:04"},
    )
    manage("photos/share/", names="Guest 1\nGuest 2\nGuest 3")
    invitees = [Visitor(site.client(), link) for link in _invitations(owner).values()]
    for invitee in invitees[:2]:
        assert {result_of(invitee.vote(choice)) for choice in ("left", "tie", "skip")} == {"SAVED"}
    with site.connect() as database:
        query = "SELECT id FROM ratings_voter WHERE name = 'Guest 2'"
        ((excluded,),) = database.execute(query).fetchall()
    manage(f"photos/voters/{excluded}/", excluded="yes")
    invitees[0].vote("right")
    invitees[0].vote("left")
    assert result_of(invitees[0].undo()) == "UNDONE"

    voter = site.visitor("drinks")
    assert result_of(voter.vote()) == "SAVED"
    site.add_list("films", 12).run("configure", "films", "aim=sort")
    sorter = site.visitor("films")
    # Ties take the same number of clicks whatever the draw.
    for _ in range(11):
        sorter.vote("tie")
    voices = {"One/hi.wav": sound(seconds=0.1), "Two/hi.md": "*Hi*", "prompts/hi.txt": "Say hi"}
    site.run(
        "import_items", "voices", write_files(site.folder / "v", voices), "--folders", "system"
    )
    site.run("backup", "backup.zip")
    seen = observe(site, owner)
    site.stop()
    return Sample(site, site.folder / "backup.zip", seen, owner, voter)


def observe(site, owner):
    """All that a restored site must show as the first did. `owner` is a signed-in client."""

    def get(address):
        return owner.get(site.url + address).raise_for_status()

    seen = {"invitations": _invitations(owner, site.url)}
    for slug in _SLUGS:
        rows = get(f"/c/{slug}/leaderboard.json").json()
        pictures = [
            row["image"].replace("/1600/", f"/{size}/")
            for row in rows
            if row["image"]
            for size in (320, 800, 1600)
        ]
        seen[slug] = {
            "leaderboard": [{name: row[name] for name in _STORED} for row in rows],
            "votes": get(f"/manage/{slug}/votes.json?all").json(),
            "pictures": {at: hashlib.sha256(get(at).content).hexdigest() for at in pictures},
        }
    # The earliest samples have neither of these contests.
    if (films := owner.get(f"{site.url}/c/films/leaderboard.json")).status_code != 404:
        seen["films"] = {row["title"]: row["average_place"] for row in films.json()}
        address = re.search('<audio[^>]* src="(.*?)"', get("/manage/voices/items/1/").text)[1]
        seen["voices"] = [get("/manage/voices/items.json").json(), get(address).content.hex()[-99:]]
    return seen


def assert_carries_on(site, seen):
    """The invitations still admit their invitees, and new votes follow the old ones."""
    assert site.client().get("/c/photos/").status_code == 403
    invitee = Visitor(site.client(), seen["invitations"]["Guest 3"])
    assert result_of(invitee.vote()) == result_of(invitee.vote("tie")) == "SAVED"
    assert result_of(invitee.undo()) == "UNDONE"
    *old, first, second = site.export("photos", "votes", "--all")
    assert old == seen["photos"]["votes"]
    assert (first["voter"], second["void"]) == ("Guest 3", "undone")
    site.verify()


def _invitations(owner, url=""):
    rows = csv.DictReader(owner.get(f"{url}/manage/photos/invitations.csv").text.splitlines())
    return {row["name"]: "{0.path}?{0.query}".format(urlsplit(row["link"])) for row in rows}
