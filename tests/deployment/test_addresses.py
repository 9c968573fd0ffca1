"""Reaching the site: through nginx with TLS, and from a phone on the same network."""

import csv
import re
import socket
import ssl

import httpx
import pytest

from tests.factories import jpeg
from tests.services import Nginx
from tests.sites import MANAGE, post, sign_in
from tests.voters import Visitor, result_of


@pytest.fixture
def proxied(new_site):
    """A site with the settings in docs/deployment.md, its nginx, and a maker of browsers."""
    site = new_site(FACEMASH_PROXIES="127.0.0.1", FACEMASH_RATE_FACTOR="0.2")
    with Nginx(site.port) as nginx:
        site.env["FACEMASH_URL"] = nginx.url
        site.add_list("race", 5).start("--workers", 1)
        trust = ssl.create_default_context(cafile=nginx.certificate)

        def browser(source="127.0.0.1", **headers):
            transport = httpx.HTTPTransport(verify=trust, local_address=source)
            headers["Origin"] = nginx.url
            return site.client(base_url=nginx.url, transport=transport, headers=headers)

        yield site, nginx, browser


def test_voting_signing_in_and_uploading_behind_nginx(proxied):
    site, nginx, browser = proxied
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout

    voter, owner = Visitor(browser(), "/c/race/"), browser()
    assert result_of(voter.vote()) == "SAVED"
    assert sign_in(owner).headers["Location"] == "/manage/"
    assert all(cookie.secure for client in (voter.client, owner) for cookie in client.cookies.jar)
    page = owner.get("/manage/race/share/")
    assert f"{nginx.url}/c/race/" in page.text and page.headers["Strict-Transport-Security"]
    large = {"pictures": ("large.jpg", jpeg(1) + bytes(12_000_000))}
    assert post(owner, "/manage/race/items/add/", large).is_redirect
    assert len(owner.get("/c/race/leaderboard.json").json()) == 6

    voter.client.headers["Origin"] = "https://elsewhere.example"
    assert voter.vote().status_code == 403
    plain = site.client().get(f"http://127.0.0.1:{nginx.plain_port}/c/race/")
    assert plain.status_code == 301 and plain.headers["Location"].startswith("https://")

    # As a load balancer asks: with no TLS, and by an address that is not the public one.
    direct = site.client(headers={"Host": "10.0.0.5:8000"})
    assert (direct.get("/healthz").text, direct.get("/").status_code) == ("ok\n", 400)


def test_nginx_tells_visitors_apart_and_they_cannot_pose_as_others(proxied):
    try:
        socket.create_server(("127.0.0.2", 0)).close()
    except OSError:
        pytest.skip("this system has one loopback address: add 127.0.0.2 as an alias")
    *_, browser = proxied
    for n in range(2):
        sign_in(browser("127.0.0.2", **{"X-Forwarded-For": f"192.0.2.{n}"}), "a guess")
    assert sign_in(browser("127.0.0.2", **{"X-Forwarded-For": "192.0.2.9"})).status_code == 429
    assert sign_in(browser("127.0.0.1")).status_code == 302


def test_invitation_tokens_stay_out_of_logs_and_referrers(proxied):
    site, nginx, browser = proxied
    owner, invitee = browser(), browser()
    sign_in(owner)
    post(owner, "/manage/race/share/", names="Guest 1")
    (row,) = csv.DictReader(owner.get("/manage/race/invitations.csv").text.splitlines())
    link, token = row["link"], row["link"].rpartition("=")[2]

    page = invitee.get(link, follow_redirects=True)
    assert page.url == f"{nginx.url}/c/race/" and token not in page.text
    assert page.headers["Referrer-Policy"] == "same-origin"
    invitee.get("/static/icon.svg", headers={"Referer": link})
    invitee.get(f"http://127.0.0.1:{nginx.plain_port}/c/race/?invite={token}")

    # Errors are where addresses get quoted: first ours, then nginx's.
    with site.connect() as database:
        database.execute("ALTER TABLE ratings_voter RENAME TO elsewhere")
    failed = invitee.get(link)
    assert failed.is_server_error and "Traceback" not in failed.text
    site.stop()
    assert invitee.get(link).status_code == 502
    nginx.stop()
    assert "ratings_voter" in site.log and '/c/race/" 502' in nginx.logs
    assert token not in site.log + nginx.logs


def test_a_phone_on_the_same_network_needs_no_setting(new_site):
    site = new_site().add_list("race", 5).start("--workers", 1, "--host", "0.0.0.0")

    def phone(host):
        # Only the headers name the network's address. The connection is to loopback.
        address = f"{host}:{site.port}"
        return site.client(headers={"Host": address, "Origin": f"http://{address}"})

    for host in ("192.168.1.23", "laptop.local", "[fd00::1]"):
        assert result_of(Visitor(phone(host), "/c/race/").vote()) == "SAVED"
    owner = phone("192.168.1.23")
    assert sign_in(owner).status_code == 302
    assert f"http://192.168.1.23:{site.port}/c/race/" in owner.get("/manage/race/share/").text
    assets = re.findall(r'"(/static/[^"]+)"', owner.get("/c/race/").text)
    assert {owner.get(asset).status_code for asset in assets} == {200}

    stranger = phone("rebinding.example").get("/")
    assert stranger.status_code == 400 and "FACEMASH_URL" in stranger.text


def test_runserver_sets_up_a_fresh_folder_and_hides_tokens_in_its_log(new_site):
    site = new_site(template=None, command=MANAGE, PYTHONUNBUFFERED="1")
    site.process = site.spawn("runserver", site.port)
    owner = site.wait_for_answer().admin()
    site.add_list("race", 3)
    assert owner.get("/c/race/?invite=a-secret-token").status_code == 403
    assert result_of(site.visitor("race").vote()) == "SAVED"
    assert "invite=…" in site.log and "a-secret-token" not in site.log
