"""Sign-in limits, proxy headers, the content security policy, the log and bad settings."""

import re

import pytest

from tests.factories import make_contest
from tests.sites import ROOT, sign_in

TWO_GUESSES = {"FACEMASH_RATE_FACTOR": "0.2"}


def test_a_stranger_on_the_owners_network_cannot_lock_the_owner_out(new_site):
    site = new_site(**TWO_GUESSES).start("--workers", 1)
    laptop = site.admin()
    laptop.cookies.delete("sessionid")

    # No proxy is configured, so these headers count for nothing.
    guesses = [
        sign_in(site.client(headers={"X-Forwarded-For": f"192.0.2.{n}"}), "a guess", address)
        for n, address in enumerate(["/login/", "/admin/login/", "/login/"])
    ]
    assert [guess.status_code for guess in guesses] == [200, 429, 429]
    assert "Wait 15 minutes" in guesses[-1].text
    assert sign_in(site.client(cookies={"known_browser": "made up"})).status_code == 429
    assert sign_in(laptop).status_code == 302

    # A known browser has no more guesses than any other.
    assert [sign_in(laptop, "a slip").status_code for _ in range(2)] == [200, 429]
    with site.connect() as database:
        attempts = str(database.execute("SELECT * FROM axes_accessattempt").fetchall())
    assert "admin" in attempts and not re.search(r"127\.0\.0\.1|a guess|a slip", attempts)
    site.run("axes_reset")
    site.admin()


@pytest.mark.parametrize(("proxies", "status"), [("127.0.0.0/8", 302), ("192.0.2.200", 429)])
def test_only_a_named_proxy_may_say_who_is_asking(new_site, proxies, status):
    site = new_site(FACEMASH_PROXIES=proxies, **TWO_GUESSES).start("--workers", 1)
    for n in range(2):
        # The proxy appends the true address to whatever the visitor claims.
        sign_in(site.client(headers={"X-Forwarded-For": f"192.0.2.{n}, 192.0.2.50"}), "a guess")
    assert sign_in(site.client(headers={"X-Forwarded-For": "192.0.2.50"})).status_code == 429
    assert sign_in(site.client(headers={"X-Forwarded-For": "192.0.2.51"})).status_code == status


def test_a_fault_reaches_the_log_and_not_the_visitor(new_site):
    site = new_site().add_list("race", 3).start("--workers", 1)
    voter = site.visitor("race")
    voter.vote()
    with site.connect() as database:
        database.execute("UPDATE ratings_voter SET pending_ballots = 'bad'")
    failed = voter.vote()
    assert failed.status_code == 500 and "Traceback" not in failed.text
    assert "ERROR Internal Server Error: /c/race/vote/\nTraceback" in site.log


@pytest.mark.parametrize(
    "address",
    [
        *("/", "/c/test/", "/c/test/leaderboard/", "/c/test/embed/", "/c/absent/", "/lab/"),
        *("/login/", "/manage/", "/manage/test/", "/manage/test/items/add/", "/admin/"),
    ],
)
def test_pages_have_a_strict_policy_and_need_no_inline_script(admin_client, address):
    make_contest(allows_embedding=True)
    page = admin_client.get(address)
    policy = dict(rule.split(" ", 1) for rule in page["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
    assert set(policy.values()) == {"'none'", "'self'"}
    assert ("frame-ancestors" in policy) != address.endswith("/embed/")
    assert "<html" in page.text
    assert not re.search(
        r"<script(?![^>]* (src=|type=\"application/json))|<[^>]* (hx-)?on[\w:-]+=", page.text
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FACEMASH_URL", "vote.example.org"),
        ("FACEMASH_URL", "https://example.org/vote"),
        ("FACEMASH_URL", "https://[oops"),
        ("FACEMASH_PROXIES", "nginx"),
        ("FACEMASH_RATE_FACTOR", "0"),
        ("FACEMASH_SECRET_KEY", "short"),
        ("FACEMASH_DATA_DIR", "/dev/null/data"),
        ("DATABASE_URL", "mysql://127.0.0.1/facemash"),
        ("DATABASE_URL", "postgresql://127.0.0.1:port/facemash"),
    ],
)
@pytest.mark.once
def test_a_bad_setting_is_named(new_site, name, value):
    done = new_site(**{"DATABASE_URL": None, name: value}).run("verify", check=False)
    assert done.returncode == 1 and name in done.stderr and "Traceback" not in done.stderr


def test_every_setting_is_in_the_docs():
    paths = [*ROOT.glob("facemash/**/*.py"), *ROOT.glob("ratings/**/*.py")]
    sources = "".join(path.read_text("utf-8") for path in paths)
    page = (ROOT / "docs" / "deployment.md").read_text("utf-8")
    documented = set(re.findall(r"^\| `(FACEMASH_\w+|DATABASE_URL)`", page, re.MULTILINE))
    assert documented == set(re.findall(r"\b(FACEMASH_\w+|DATABASE_URL)", sources))
