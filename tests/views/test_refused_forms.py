"""Each way of failing the CSRF check names its own cause."""

import pytest
from django.test import Client

SITE = "https://testserver"


@pytest.mark.parametrize(
    ("headers", "cookie", "message"),
    [
        # A proxy on another port, which is in neither FACEMASH_URL nor the Host that it passes on.
        ({"Origin": f"{SITE}:8443"}, True, f"from {SITE}:8443, but this site is at {SITE}."),
        ({"Referer": f"{SITE}:8443/?invite=x"}, True, f"from {SITE}:8443, but"),
        # Plain HTTP also loses the cookie, which is secure.
        ({"Origin": "http://testserver"}, False, "FACEMASH_URL"),
        ({"Referer": "http://testserver/"}, False, "from http://testserver, but"),
        ({"Origin": "null"}, True, "did not say"),
        ({"Referer": "https://["}, True, "did not say"),
        ({}, True, "did not say"),
        ({"Origin": SITE}, False, "Allow cookies"),
        ({"Origin": SITE}, True, "Reload it"),
    ],
)
def test_the_cause_is_named(db, settings, headers, cookie, message):
    settings.PUBLIC_URL, client = SITE, Client(enforce_csrf_checks=True)
    if cookie:
        client.get("/login/", secure=True)
    reply = client.post("/login/", {"csrfmiddlewaretoken": "a" * 64}, secure=True, headers=headers)
    assert reply.status_code == 403 and message in reply.text
    assert ("Allow cookies" in reply.text) == (message == "Allow cookies")
