"""Which of a machine's addresses goes into links, on networks that the tests make themselves."""

import subprocess
import sys

import pytest

from tests.services import program
from tests.sites import MANAGE, ROOT, wait_until

pytestmark = pytest.mark.once

VIRTUAL = {"docker0": "172.17.0.1/16", "vboxnet0": "192.168.56.1/24"}

OWNER = """
import sys, httpx
from tests.sites import sign_in
owner = httpx.Client(base_url=sys.argv[1], headers={"Origin": sys.argv[1]}, trust_env=False)
assert sign_in(owner).status_code == 302
print(owner.get("/manage/race/share/").text)"""


@pytest.fixture
def laptop():
    """Makes a network namespace with these cards. Returns how to run a command in it."""
    ip = program("ip", "/usr/sbin")
    hold = [program("unshare"), "--map-root-user", "--net", "sh", "-c", "echo made && exec cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("a private network needs user namespaces, which this system does not allow")
        enter = [program("nsenter"), f"--target={holder.pid}", "--user", "--net"]
        enter.append("--preserve-credentials")

        def make(cards, router=None):
            steps = ["link set lo up"]
            for card, address in cards.items():
                steps += [f"link add {card} type veth", f"address add {address} dev {card}"]
                steps.append(f"link set {card} up")
            if router:
                steps.append(f"route add default via {router}")
            subprocess.run([*enter, ip, "-batch", "-"], input="\n".join(steps).encode(), check=True)
            return enter

        yield make


def python(enter, code, *arguments):
    command = [*enter, sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("cards", "router", "expected"),
    [
        (VIRTUAL | {"wlan0": "10.1.2.3/24"}, "10.1.2.1", "10.1.2.3 172.17.0.1 192.168.56.1"),
        ({"vpn0": "10.8.0.6/24", "wlan0": "203.0.113.7/24"}, "203.0.113.1", "203.0.113.7 10.8.0.6"),
        (VIRTUAL | {"wlan0": "10.1.2.3/24"}, None, "10.1.2.3 172.17.0.1 192.168.56.1"),
        ({"eth0": "169.254.3.4/16", "wlan0": "10.42.0.1/24"}, None, "10.42.0.1 169.254.3.4"),
        ({}, None, ""),
    ],
    ids=["office", "campus", "no internet", "hotspot", "no network"],
)
def test_the_likeliest_address_comes_first(laptop, cards, router, expected):
    code = "from ratings.views.addresses import own_addresses; print(*own_addresses())"
    assert python(laptop(cards, router), code).stdout == f"{expected}\n"


@pytest.mark.parametrize("chosen", [None, "192.168.56.1"])
def test_the_owner_at_localhost_shares_an_address_that_others_reach(laptop, new_site, chosen):
    enter = laptop(VIRTUAL | {"wlan0": "10.1.2.3/24"}, "10.1.2.1")
    url = f"http://{chosen or '10.1.2.3'}:8000"
    site = new_site(command=[*enter, *MANAGE], DATABASE_URL=None, FACEMASH_URL=chosen and url)
    site.process = site.add_list("race", 3).spawn("serve", "--host", "0.0.0.0", "--workers", 1)
    wait_until(lambda: "First login" in site.log, 60, "the server")
    assert url in site.log
    assert (
        chosen or "FACEMASH_URL to http://172.17.0.1:8000 or http://192.168.56.1:8000" in site.log
    )
    for opened in ("http://localhost:8000", url):
        page = wait_until(lambda at=opened: python(enter, OWNER, at).stdout, 60, "the Share page")
        assert f"{url}/c/race/" in page and "only on this computer" not in page
