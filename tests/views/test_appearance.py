"""The site's own name, logo and colour."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from ratings.media import accent
from ratings.views import appearance
from tests.factories import jpeg, make_contest
from tests.files.samples import seeded
from tests.forms import form_with
from tests.sites import ROOT


@pytest.fixture
def superuser(db, monkeypatch):
    monkeypatch.setattr(appearance, "_latest", appearance._latest)
    client = Client()
    client.force_login(User.objects.create_superuser("root"))
    return client


def test_name_logo_and_colour_show_on_every_page_and_the_lab_can_go(superuser, client):
    make_contest()
    logo = SimpleUploadedFile("logo.jpg", jpeg(3))
    form = form_with(superuser, "/appearance/", "Save")
    form.send(name="Pets <3", accent="#1A6B8F", shows_lab=None, logo_file=logo)
    for address in ("/", "/c/test/", "/c/test/leaderboard/", "/nothing/"):
        page = client.get(address).text
        assert ("Pets &lt;3" in page, "Facemash" in page, "/lab/" in page) == (True, False, False)
    assert "--accent: #" in client.get(re.search(r"/static/accent/[^\"]+", page)[0]).text
    assert client.get(re.search(r"/static/logo/[^\"]+", page)[0])["Content-Type"] == "image/jpeg"
    assert "/manage/test/formulas/" in superuser.get("/manage/test/").text
    form_with(superuser, "/appearance/", "Save").send(without_logo="on")
    assert "/static/logo/" not in client.get("/").text


@pytest.mark.parametrize(
    "wrong",
    [{"accent": "red;}"}, {"name": "\0"}, {"logo_file": SimpleUploadedFile("a.png", b"no")}],
)
def test_a_refused_form_changes_nothing(superuser, wrong):
    assert "not saved" in form_with(superuser, "/appearance/", "Save").send(**wrong).text
    assert appearance.look(fresh=True) == appearance._DEFAULT


@seeded(200)
@given(st.binary(min_size=3, max_size=3), st.booleans())
def test_any_accent_is_readable_on_the_sites_own_grounds(colour, dark):
    sheet = (ROOT / "static/css/site.css").read_text("utf-8").replace("#fff;", "#ffffff;")
    grounds = re.findall(r"--(?:paper|surface|sunken): (#\w+)", sheet)
    shades = accent.shades(colour.hex(), dark=dark)
    for ground in (
        *(grounds[3:] if dark else grounds[:3]),
        shades["on-accent"],
        shades["accent-wash"],
    ):
        assert accent.contrast(accent.parsed(shades["accent"]), accent.parsed(ground)) >= 4.5
