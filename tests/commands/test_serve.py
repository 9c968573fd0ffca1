import re
import socket
import stat

from tests.sites import MANAGE, post


def test_a_first_start_makes_a_key_a_login_and_a_demo_that_stays_deleted(new_site):
    site = new_site(template=None, command=MANAGE, FACEMASH_ADMIN_PASSWORD=None)
    site.start("--demo", "--workers", 1)
    assert site.url in site.log
    assert str(site.data) in site.log
    assert stat.S_IMODE((site.data / "secret_key").stat().st_mode) == 0o600
    password = re.search(r"admin / (\S+)", site.log)[1]

    client = site.client()
    assert "Simulated votes" in client.get("/").text
    posters = site.export("posters")
    assert (len(posters), sum(row["votes"] for row in posters)) == (24, 800)
    assert all(row["image"] for row in posters)
    assert "Traceback" not in client.get("/c/nothing/").text

    client.get("/login/")
    post(client, "/login/", username="admin", password=password)
    post(client, "/manage/posters/delete/", confirm="delete")
    site.stop()
    site.start("--demo", "--workers", 1)
    assert site.log.count("First login") == 1
    assert [client.get(f"/c/{slug}/").status_code for slug in ("posters", "inventions")] == [
        404,
        200,
    ]


def test_a_taken_port_is_said_plainly(new_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = new_site().run("serve", "--port", port, check=False)
    assert (done.returncode, f"Port {port} is taken" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr
