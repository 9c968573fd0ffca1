"""An installation of Facemash that is driven as an operator would: by commands and HTTP."""

import json
import os
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.voters import Visitor

ROOT = Path(__file__).resolve().parents[1]
MANAGE = (sys.executable, str(ROOT / "manage.py"))
PASSWORD = "a password for tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=30, what="a condition"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Site:
    """If the tests run on PostgreSQL, each site gets a database of its own on that server.

    Keyword arguments are environment variables, and None unsets one.
    """

    def __init__(self, folder, command=MANAGE, **variables):
        self.folder, self.data, self.command = folder, folder / "data", command
        self.port, self.process = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self._clients, self._database = [], None
        env = os.environ | {
            "DJANGO_SETTINGS_MODULE": None,
            "FACEMASH_DATA_DIR": str(self.data),
            "FACEMASH_ADMIN_PASSWORD": PASSWORD,
            "FACEMASH_RATE_FACTOR": "1000000",
        }
        if "DATABASE_URL" in os.environ and "DATABASE_URL" not in variables:
            env["DATABASE_URL"] = self._database = new_database(env["DATABASE_URL"])
        self.env = {name: value for name, value in (env | variables).items() if value is not None}

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def spawn(self, *arguments, **options):
        """Start a command in a process group of its own. Its output goes to `log`."""
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(
                [*self.command, *map(str, arguments)],
                env=self.env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self, *arguments, **options):
        self.process = self.spawn("serve", "--port", self.port, *arguments, **options)

        return self.wait_for_answer()

    def wait_for_answer(self):
        def answers():
            assert self.process.poll() is None, self.log
            with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
                try:
                    connection.request("GET", "/healthz")
                    return connection.getresponse().read()
                except (OSError, HTTPException):
                    return False

        wait_until(answers, 60, "the server")
        return self

    def children(self):
        """The ids of the server's living workers."""
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid=,stat="], text=True)
        return sorted(
            int(pid)
            for pid, group, state in map(str.split, table.splitlines())
            if int(group) == self.process.pid != int(pid) and not state.startswith("Z")
        )

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def close(self):
        for client in self._clients:
            client.close()
        self.stop()
        if self._database:
            name = urlsplit(self._database).path.lstrip("/")
            _on_postgres(os.environ["DATABASE_URL"], f"DROP DATABASE {name} WITH (FORCE)")

    def add_list(self, slug, items):
        """An open contest of these titles, or of so many called "Item 1", "Item 2"…"""
        titles = [f"Item {n + 1}" for n in range(items)] if isinstance(items, int) else items
        (self.folder / "items.txt").write_text("\n".join(titles), encoding="utf-8")
        self.run("import_items", slug, "items.txt", "--open")
        return self

    def export(self, slug, what="leaderboard", *options):
        return json.loads(self.run("export", slug, what, "--format", "json", *options).stdout)

    def verify(self):
        assert "the ratings match" in self.run("verify").stdout

    def connect(self):
        """A connection to the site's database, as another program would make."""
        if "DATABASE_URL" not in self.env:
            return closing(sqlite3.connect(self.data / "facemash.sqlite3", isolation_level=None))
        import psycopg

        return psycopg.connect(self.env["DATABASE_URL"], autocommit=True)

    def client(self, **options):
        options = {"base_url": self.url, "timeout": 30, "verify": False, **options}
        self._clients.append(httpx.Client(trust_env=False, **options))
        return self._clients[-1]

    def visitor(self, slug):
        return Visitor(self.client(), f"/c/{slug}/")

    def admin(self, **options):
        client = self.client(**options)
        assert sign_in(client).status_code == 302
        return client


def sign_in(client, password=PASSWORD, address="/login/"):
    client.get(address)
    return post(client, address, username="admin", password=password)


def post(client, address, files=None, **fields):
    """Send a form as a page would, with the CSRF token."""
    fields["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
    return client.post(address, data=fields, files=files)


def new_database(server_url):
    """The address of a new, empty database on a PostgreSQL server."""
    name = f"site_{secrets.token_hex(6)}"
    _on_postgres(server_url, f"CREATE DATABASE {name}")
    return urlsplit(server_url)._replace(path=name).geturl()


def _on_postgres(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)
