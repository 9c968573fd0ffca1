"""All that a visitor reads is marked for translation.

The test makes a catalogue that turns each marked text into signs. Any Latin letter that is then
left on a page was not marked.
"""

import io
import re
from html.parser import HTMLParser

import pytest
from babel.messages import Catalog, extract
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from ratings.editing import contests, invitations
from ratings.views import languages
from tests.catalogues import DOMAINS, compiled, marked
from tests.factories import make_contest
from tests.sites import ROOT
from tests.voters import Visitor

# Django's own texts, such as a form's errors, have no Latin letters in it.
LANGUAGE = "ko"
UNTRANSLATED = {"Facemash", "CSV", "JSON", "URL", "T", "S", "U", "testserver", "c", "test"}
KEPT = r"%\(\w+\)s|%s|%%|<.*?>"


@pytest.fixture(scope="module")
def catalogues(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locale")
    (messages := folder / LANGUAGE / "LC_MESSAGES").mkdir(parents=True)
    for domain in DOMAINS:
        catalogue = Catalog(LANGUAGE, fuzzy=False)
        for message in filter(lambda message: message.id, marked(domain)):
            english = message.id[0] if message.pluralizable else message.id
            signs = "§".join(["", *re.findall(KEPT, english), ""])
            catalogue.add(message.id, (signs,) if message.pluralizable else signs)
        (messages / f"{domain}.mo").write_bytes(compiled(catalogue))
    return folder


@pytest.fixture(autouse=True)
def in_signs(db, catalogues, settings, monkeypatch):
    settings.LOCALE_PATHS = [catalogues]
    settings.LANGUAGES = [*settings.LANGUAGES, (LANGUAGE, "Signs")]
    monkeypatch.setattr(languages, "of_browser", lambda path, accepted: LANGUAGE)


class Words(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.texts = []
        self.feed(re.sub("<time.*?</time>", "", html))

    def handle_starttag(self, tag, attributes):
        read = ("alt", "aria-label", "placeholder", "title")
        self.texts += [value for name, value in attributes if name in read]

    def handle_data(self, text):
        self.texts.append(text)


def assert_translated(response):
    assert "§" in response.text
    words = set(re.findall("[A-Za-z]+", " ".join(Words(response.text).texts)))
    assert words <= UNTRANSLATED, response.request["PATH_INFO"]


def numbered_contest(items=4, **fields):
    titles = [str(n) * 100 for n in range(items)]
    contest = make_contest(titles, pictures=2, title="1", question="?", **fields)
    contest.items.filter(file__isnull=False).update(title="7", author="8")
    contest.items.filter(file=None).update(link="https://0")
    return contest


def test_voting_to_the_end(client):
    contest = numbered_contest(quota=4, closes_at="2999-01-01T00:00Z", allows_embedding=True)
    invitations.invite(contest, ["9"])
    voter = Visitor(Client(), invitations.current(contest).get().link(contest.url))
    assert_translated(voter.reload())
    ballot = voter.pending_ballots[0].fields["ballot"]
    assert_translated(voter.client.get(f"/c/test/report/?ballot={ballot}"))
    for choice in ("left", "skip", "tie"):
        assert_translated(voter.vote(choice))
    assert_translated(voter.undo())
    assert_translated(voter.send(voter.last, "left"))
    while voter.pending_ballots:
        assert_translated(voter.vote())
    for page in ("embed/", "mine/", "leave/", "report/?sent"):
        assert_translated(voter.client.get(f"/c/test/{page}"))


@pytest.mark.parametrize("votes", [0, 2, 12])
def test_results(client, votes):
    contest = numbered_contest(simulated=True)
    contest.items.update(link="")
    voter = Visitor(Client(), contest.url)
    for choice in (["left", "tie", "right"] * 4)[:votes]:
        voter.vote(choice)
    pages = ["leaderboard/", "leaderboard/?q=7", "leaderboard/?q=99", "live/", "items/1/"]
    pages += ["leaderboard/?statistics", "mine/"]
    for address in ["/", *(contest.url + page for page in pages)]:
        assert_translated(voter.client.get(address))
    for results in ("live", "staff"):
        contests.update(contest, {"state": "closed", "results": results})
        assert_translated(client.get(contest.url))


def test_forms_and_refusals(client):
    assert_translated(client.get("/"))
    contest = numbered_contest(allows_entries=True, results="on_closing")
    for address in ("/c/test/enter/", "/c/test/leaderboard/", "/c/test/?invite=0", "/nothing/"):
        assert_translated(client.get(address))
    empty = {"picture_file": SimpleUploadedFile("0", b"\xff\xd8\xff"), "link": "ftp://0.org"}
    assert_translated(client.post("/c/test/enter/", empty))
    entry = {"title": "5", "has_right": "on", "has_consent": "on"}
    for _ in ("sent", "refused as sent before"):
        assert_translated(client.post("/c/test/enter/", entry, follow=True))
    assert_translated(Client(enforce_csrf_checks=True).post("/c/test/vote/"))
    assert_translated(client.post("/c/test/vote/", {"choice": "left"}))
    contests.update(contest, {"access": "invited"})
    assert_translated(client.get(contest.url))


def test_scripts_take_their_texts_from_the_catalogue(client):
    assert '"No connection.": "\\u00a7"' in client.get(f"/static/messages/{LANGUAGE}.js").text
    scripts = ["closed", "embed", "keys", "outbox", "pictures", "sender", "uncounted", "vote"]
    scripts += ["zoom"]
    code = "".join((ROOT / f"static/js/{name}.js").read_text("utf-8") for name in scripts)
    found = set()
    for _, ids, *_ in extract.extract("javascript", io.BytesIO(code.encode())):
        found |= {ids} if isinstance(ids, str) else set(ids)
    strings = re.findall(r'"(.*?)"|`(.*?)`', re.sub(r"//.*|/\*[\s\S]*?\*/", "", code))
    # Selectors and storage keys have spaces too, but not between two words.
    worded = {text for text in map("".join, strings) if re.search(r"(^| )\w+:? [a-z%]{2}", text)}
    assert len(worded) > 10 and {text for text in worded - found if "facemash" not in text} == set()
