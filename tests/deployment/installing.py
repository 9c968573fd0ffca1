"""Installs Facemash as a user would. It downloads packages, so it runs only when named:

.venv/bin/python -m pytest tests/deployment/installing.py
"""

import re
import subprocess
import sys

import pytest

from tests.services import require
from tests.sites import ROOT
from tests.voters import result_of


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def wheel(folder):
    require("build")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def repository(folder):
    """The last commit."""
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installed_command_serves_the_demo_outside_the_checkout(source, new_site, tmp_path):
    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "pip", "install", "--no-compile", source(tmp_path))
    unset = dict.fromkeys(["FACEMASH_DATA_DIR", "XDG_DATA_HOME", "DATABASE_URL", "PYTHONPATH"])
    site = new_site(command=[programs / "facemash"], HOME=str(tmp_path / "home"), **unset)

    owner = site.start("--demo").admin()
    assert len(list((tmp_path / "home").rglob("facemash.sqlite3"))) == 1
    voter = site.visitor("posters")
    assert owner.get(voter.pending_ballots[0].left).headers["Content-Type"] == "image/jpeg"
    assert result_of(voter.vote()) == "SAVED"
    pages = ["/", "/c/posters/", "/c/posters/leaderboard/", "/lab/", "/manage/posters/", "/admin/"]
    html = "".join(owner.get(page).raise_for_status().text for page in pages)
    assets = set(re.findall(r'"(/static/[^"]+)"', html))
    assert len(assets) > 5 and {owner.get(asset).status_code for asset in assets} == {200}
    site.run("backup", "backup.zip")
    site.verify()

    site.env["DATABASE_URL"] = "postgresql://127.0.0.1/facemash"
    assert "'postgres' extra" in site.run("verify", check=False).stderr
