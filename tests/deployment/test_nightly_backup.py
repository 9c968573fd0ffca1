"""The manual's settings file, wrapper and cron line, but for their paths and user."""

import os
import re
import shlex
import subprocess

import pytest

from tests.services import from_the_manual
from tests.sites import MANAGE, new_database

pytestmark = pytest.mark.once

CRON = {"PATH": "/usr/bin:/bin", "SHELL": "/bin/sh", "LOGNAME": "root"}


def install_wrapper(folder, command, more_settings):
    settings = from_the_manual("FACEMASH_DATA_DIR=", {"/var/lib/facemash": folder / "data"})
    (folder / "env").write_text(settings + more_settings)
    swaps = {"/etc/facemash.env": folder / "env", "/opt/facemash/bin/facemash": shlex.join(command)}
    if os.geteuid() == 0:
        swaps["-u facemash"] = "-u root"
    else:
        swaps["/usr/sbin/runuser -u facemash -- "] = ""
    wrapper = folder / "facemash"
    wrapper.write_text(from_the_manual("#!/bin/sh", swaps))
    wrapper.chmod(0o755)
    return wrapper


def run_as_cron_would(folder):
    swaps = {"/usr/local/bin": folder, "/var/backups/facemash": folder, "/var/log": folder}
    *variables, job = from_the_manual("* * * root", swaps).splitlines()
    # A bare % ends cron's command.
    command = re.split(r"(?<!\\)%", job.split(maxsplit=6)[6])[0].replace(r"\%", "%")
    env = CRON | dict(line.split("=", 1) for line in variables)
    return subprocess.run(command, shell=True, env=env, cwd="/", capture_output=True, text=True)


def test_it_saves_the_servers_database_and_speaks_only_of_failure(new_site, postgres):
    url = f"{new_database(postgres.url)}?sslmode=disable&application_name=facemash"
    # The SQLite file is left over from before a move to PostgreSQL.
    site = new_site(DATABASE_URL=None).add_list("race", 2)
    site.env["DATABASE_URL"] = url
    site.add_list("race", 5)

    install_wrapper(site.folder, MANAGE, f"DATABASE_URL={url}\n")
    done = run_as_cron_would(site.folder)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "5 items" in (site.folder / "facemash-backup.log").read_text()
    (backup,) = site.folder.glob("???.zip")

    install_wrapper(site.folder, MANAGE, f"DATABASE_URL={new_database(postgres.url)}\n")
    saved, failed = backup.read_bytes(), run_as_cron_would(site.folder)
    assert failed.returncode == 1 and "no site to back up" in failed.stdout
    assert backup.read_bytes() == saved


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("KEY=a&b;c|$HOME`id`*#(d)=\n", "a&b;c|$HOME`id`*#(d)="),
        ("  KEY=10.0.0.1, 10.0.0.2  \n", "10.0.0.1, 10.0.0.2"),
        ('KEY="a&b $c"\n', "a&b $c"),
        ("\n# KEY=a\n; KEY=b\nKEY='c d'", "c d"),
        # systemd has rules of its own for these, so the wrapper refuses them.
        ("KEY=a\\b\n", None),
        ("KEY=a\r\n", None),
        ('KEY="a" "b"\n', None),
        ("KEY= a\n", None),
        ("KEY\n", None),
        ("export KEY=a\n", None),
    ],
)
def test_the_wrapper_reads_a_setting_as_systemd_does_or_not_at_all(tmp_path, written, meant):
    wrapper = install_wrapper(tmp_path, ["printenv"], written)
    env = CRON | {"DATABASE_URL": "the caller's own"}
    done = subprocess.run([wrapper, "KEY", "DATABASE_URL"], env=env, capture_output=True, text=True)
    assert (done.stdout, bool(done.stderr)) == ((f"{meant}\n", False) if meant else ("", True))
