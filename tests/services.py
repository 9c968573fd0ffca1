"""Throwaway PostgreSQL, PgBouncer, S3 and nginx servers on free loopback ports.

`python -m tests.services COMMAND…` runs a command with DATABASE_URL set to such a PostgreSQL.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest

from tests.sites import ROOT, free_port, wait_until


def program(name, *folders):
    search = os.pathsep.join([os.environ.get("PATH", ""), *map(str, folders)])
    return shutil.which(name, path=search) or pytest.skip(
        f"{name} is missing: install it with your package manager"
    )


def require(*modules):
    if missing := [module for module in modules if not find_spec(module)]:
        pytest.skip(f"{missing[0]} is missing: .venv/bin/pip install -r .ci/requirements.txt")


def from_the_manual(words, swaps):
    """The one snippet of docs/deployment.md that holds these words, with some text swapped."""
    page = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
    (snippet,) = [text for text in re.findall(r"```\w*\n(.*?)```", page, re.S) if words in text]
    for theirs, ours in swaps.items():
        assert theirs in snippet
        snippet = snippet.replace(theirs, str(ours))
    return snippet


class Service:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port, self.process = free_port(), None
        # Not pytest's folder, which an unprivileged user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="facemash-service-"))
        self.user = {}
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            self.user = {"user": "nobody", "extra_groups": []}

    def __enter__(self):
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, **self.user)
        assert done.returncode == 0, done.stderr

    def start(self):
        log = self.folder / "output"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                list(map(str, self.command())),
                cwd=self.folder,
                stdout=output,
                stderr=output,
                **self.user,
            )

        def is_up():
            assert self.process.poll() is None, log.read_text()
            return self.answers()

        wait_until(is_up, 60, type(self).__name__)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 1):
            return True
        return False

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)
            self.process = None


class Postgres(Service):
    # The "immediate" shutdown, which is a crash in all but name: the next start must recover.
    stop_signal = signal.SIGQUIT

    def __init__(self, *options):
        super().__init__()
        self.options = options

    @property
    def url(self):
        return f"postgresql://facemash@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        require("psycopg")
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.programs = Path(program("postgres", *debian)).resolve().parent
        self.run(
            *(self.programs / "initdb", "--pgdata=data", "--username=facemash", "--auth=trust"),
            *("--encoding=UTF8", "--locale=C", "--no-sync"),
        )

    def command(self):
        listen = ("-h", "127.0.0.1", "-p", self.port, "-k", "")
        return [self.programs / "postgres", "-D", "data", *listen, *self.options]

    def answers(self):
        import psycopg

        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False


class PgBouncer(Service):
    """In front of a `Postgres`, with its default settings, which pool whole sessions."""

    # Newer releases take SIGTERM to mean "once every client has left".
    stop_signal = signal.SIGQUIT

    def __init__(self, postgres):
        super().__init__()
        self.postgres = postgres

    def prepare(self):
        (self.folder / "users").write_text('"facemash" ""\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = trust\nauth_file = users\n"
        )

    def command(self):
        return [program("pgbouncer", "/usr/sbin"), "pgbouncer.ini"]


class S3(Service):
    """moto's server, which forgets its objects when it stops."""

    def prepare(self):
        require("moto", "storages")
        # It needs no other user, and another user may not be able to reach this Python.
        self.user = {}

    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port]

    def new_bucket(self, name):
        """The environment of a site that keeps its files in it."""
        endpoint = f"http://127.0.0.1:{self.port}"
        httpx.put(f"{endpoint}/{name}", trust_env=False, timeout=60).raise_for_status()
        return {
            "FACEMASH_S3_BUCKET": name,
            "FACEMASH_S3_ENDPOINT": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }


class Nginx(Service):
    """nginx with the configuration that docs/deployment.md gives, but for its ports and paths."""

    def __init__(self, upstream_port):
        super().__init__()
        self.upstream_port, self.plain_port = upstream_port, free_port()
        self.url = f"https://localhost:{self.port}"
        self.certificate = self.folder / "fullchain.pem"

    def prepare(self):
        self.nginx = program("nginx", "/usr/sbin")
        self.run(
            *(program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"),
            *("-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"),
            *("-keyout", "privkey.pem", "-out", self.certificate),
        )
        swaps = {
            "/etc/letsencrypt/live/vote.example.org": self.folder,
            "/var/log/nginx": self.folder,
            "vote.example.org": "localhost",
            "127.0.0.1:8000": f"127.0.0.1:{self.upstream_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
        }
        site = re.sub(r" *listen \[::\].*\n", "", from_the_manual("upstream facemash", swaps))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {self.folder / kind};" for kind in kinds)
        http = f"access_log access.log; {temporary} {site}"
        whole = f"daemon off; pid nginx.pid; events {{}} http {{ {http} }}"
        (self.folder / "nginx.conf").write_text(whole)

    def command(self):
        return [self.nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"]

    @property
    def logs(self):
        return "".join(log.read_text() for log in self.folder.glob("*.log"))


if __name__ == "__main__":
    # Several tests use it at once, and none of them cuts the power.
    with Postgres("--max-connections=400", "--fsync=off") as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url}))
