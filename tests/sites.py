"""An installation of Facemash that is driven as an operator would: by commands and HTTP."""

import json
import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import httpx
import psutil

from tests import warm
from tests.voters import Visitor

ROOT = Path(__file__).resolve().parents[1]
MANAGE = (sys.executable, str(ROOT / "manage.py"))
PASSWORD = "a password for tests"

_first_port = 10_000 + os.getpid() % 100 * 200
_ports = cycle(range(_first_port, _first_port + 200))


def free_port():
    """From this process's own range. A port that the system chose could be given to another."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_ports))):
            return port


def wait_until(condition, seconds=30, what="a condition"):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Site:
    """If the tests run on PostgreSQL, each site gets a database of its own on that server.

    Without a `command`, it runs through `tests.warm`. With a `template`, which is another site, it
    starts from a copy of that one's database. Other keyword arguments are environment variables,
    and None unsets one.
    """

    def __init__(self, folder, command=None, template=None, **variables):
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
            copied = template and template._database
            env["DATABASE_URL"] = self._database = new_database(env["DATABASE_URL"], copied)
        self.env = {name: value for name, value in (env | variables).items() if value is not None}
        if template and "DATABASE_URL" not in self.env and not template._database:
            self.data.mkdir()
            shutil.copy(template.data / "facemash.sqlite3", self.data)

    def run(self, *arguments, check=True):
        with TemporaryDirectory() as folder:
            outputs = Path(folder, "stdout"), Path(folder, "stderr")
            process = self._launch(arguments, *outputs)
            try:
                status = process.wait(300)
            finally:
                process.kill()
            texts = [path.read_text(encoding="utf-8") for path in outputs]
        assert not check or status == 0, "".join(texts)
        return subprocess.CompletedProcess(arguments, status, *texts)

    def spawn(self, *arguments, **options):
        """Start a command in a process group of its own. Its output goes to `log`."""
        log = self.folder / "log"
        log.touch()
        return self._launch(arguments, log, log, **options)

    def _launch(self, arguments, stdout, stderr, **options):
        arguments = list(map(str, arguments))
        options |= {"env": self.env, "cwd": self.folder}
        if self.command is None:
            return warm.Process(arguments, stdout=stdout, stderr=stderr, **options)
        with stdout.open("a") as out, stderr.open("a") as err:
            return subprocess.Popen(
                [*self.command, *arguments],
                stdout=out,
                stderr=err,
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

    def is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True
        return False

    def children(self):
        """The ids of the server's living workers."""
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self.process.pid != pid:
                    # A zombie has no command line. The tracker is `multiprocessing`'s own helper.
                    line = " ".join(psutil.Process(pid).cmdline())
                    found += [pid] if line and "resource_tracker" not in line else []
        return found

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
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


def new_database(server_url, template_url=None):
    """The address of a new database on a PostgreSQL server: empty, or a copy of another."""
    name = f"site_{secrets.token_hex(6)}"
    template = urlsplit(template_url).path.lstrip("/") if template_url else "template0"
    _on_postgres(server_url, f"CREATE DATABASE {name} TEMPLATE {template}")
    return urlsplit(server_url)._replace(path=name).geturl()


def _on_postgres(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)
