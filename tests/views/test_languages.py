"""The translations are whole, and each visitor gets the right one."""

import re

import pytest
from django.conf import settings
from django.test import Client

from tests.catalogues import DOMAINS, LOCALES, compiled, is_translated, marked, read
from tests.commands.running import run
from tests.factories import add_votes, make_contest
from tests.voters import Visitor

pytestmark = pytest.mark.django_db

FIXED_PARTS = re.compile(r"%\(\w+\)s|%s|%%|<.*?>")


@pytest.fixture(scope="module")
def texts():
    return {domain: {message.id for message in marked(domain)} for domain in DOMAINS}


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("locale", sorted(folder.name for folder in LOCALES.iterdir()))
def test_every_text_is_translated_with_its_values_and_compiled(texts, locale, domain):
    path = LOCALES / locale / "LC_MESSAGES" / f"{domain}.po"
    catalogue = read(path)
    assert {message.id for message in catalogue} == texts[domain], "run `make translations`"
    for message in filter(lambda message: message.id, catalogue):
        assert is_translated(message), message.id
        english = message.id[0] if message.pluralizable else message.id
        for text in message.string if message.pluralizable else [message.string]:
            assert sorted(FIXED_PARTS.findall(text)) == sorted(FIXED_PARTS.findall(english))
            assert "%" not in FIXED_PARTS.sub("", text) or "%(" not in english
    assert path.with_suffix(".mo").read_bytes() == compiled(catalogue), "run `make translations`"


@pytest.mark.parametrize(
    ("accepted", "language", "votes", "share"),
    [
        ("", "en", "1,200 votes", "93%"),
        ("de-AT,de;q=0.9", "de", "1.200 Stimmen", "93\xa0%"),
        ("ca,es;q=0.8,en;q=0.5", "es", "1\xa0200 votos", "93\xa0%"),
        ("fr-CA", "fr", "1\xa0200 votes", "93\xa0%"),
        ("zh-CN,zh;q=0.9", "zh-hans", "1200 票", "93%"),
        ("ja,\x7f;q=x", "en", "1,200 votes", "93%"),
    ],
)
def test_the_browser_chooses_words_and_numbers(accepted, language, votes, share):
    assert language in dict(settings.LANGUAGES)
    add_votes(make_contest(2), [("Item 1", "Item 2", "left")] * 1200)
    page = Client(headers={"Accept-Language": accepted}).get("/c/test/leaderboard/")
    assert f'<html lang="{language}">' in page.text
    assert votes in page.text
    assert re.search(share.replace("93", r"\d\d"), page.text)
    assert "Accept-Language" in page["Vary"]


def test_plurals_follow_the_language():
    contest = make_contest()
    for accepted, none in (("fr", "0 vote ·"), ("de", "0 Stimmen ·")):
        client = Client(headers={"Accept-Language": accepted})
        assert none in " ".join(client.get(f"{contest.url}leaderboard/").text.split())


def test_a_contests_language_overrules_the_browser_for_visitors_only(owner, owner_client):
    contest = make_contest(owner=owner, results="staff", allows_embedding=True)
    assert "language=zh-hans" in run("configure", "test", "language=zh")
    client = Client(headers={"Accept-Language": "de"})
    voter = Visitor(client, contest.url)
    assert "已保存" in voter.vote().text
    script = re.search(r"/static/messages/[^\"]+", voter.reload().text)[0]
    assert "\\u65e0\\u7f51" in client.get(script).text
    assert "只有主办方" in client.get("/c/test/leaderboard/").text
    assert "开始投票" in client.get("/c/test/embed/").text
    assert "Wettbewerbe" in client.get("/").text
    for address in ("/manage/test/", "/lab/"):
        assert 'lang="en"' in owner_client.get(address, headers={"Accept-Language": "de"}).text
    assert "language=\n" in run("configure", "test", "language=")
