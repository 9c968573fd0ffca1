"""What must reach the drive before it is confirmed. No test can cut the power, so these listen."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

from facemash import environment
from facemash.sqlite.base import DatabaseWrapper
from ratings.storage import disk
from ratings.storage.local import DurableFileStorage


@pytest.fixture(params=["linux", "darwin", "darwin on a network drive"])
def flushed(request, monkeypatch):
    """Tells whether paths were given the strongest flush that the system has."""
    inodes = set()

    def note(descriptor):
        inodes.add(os.fstat(descriptor).st_ino)

    def full_flush(descriptor, command):
        if request.param != "darwin":
            raise OSError(errno.ENOTSUP, "Operation not supported")
        note(descriptor)

    fcntl = SimpleNamespace(fcntl=full_flush, F_FULLFSYNC=51)
    monkeypatch.setattr(disk, "fcntl", fcntl, raising=False)
    monkeypatch.setattr(sys, "platform", request.param.split()[0])
    if request.param != "darwin":
        monkeypatch.setattr(os, "fsync", note)
    return lambda *paths: all(path.stat().st_ino in inodes for path in paths)


def test_a_picture_and_its_new_folders(flushed, tmp_path):
    DurableFileStorage(tmp_path / "files").save("1/a.jpg", ContentFile(b"a picture"))
    assert flushed(tmp_path / "files/1/a.jpg", tmp_path / "files/1", tmp_path / "files", tmp_path)


def test_the_data_folder_and_its_key(flushed, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEMASH_DATA_DIR", str(tmp_path / "data"))
    environment.secret_key(environment.data_folder() / "secret_key")
    assert flushed(tmp_path / "data/secret_key", tmp_path / "data", tmp_path)


def test_a_backup(flushed, tmp_path):
    with disk.replacing(tmp_path / "site.zip") as file:
        file.write(b"a backup")
    assert flushed(tmp_path / "site.zip", tmp_path)


def test_sqlite_is_told_to_flush_the_drive(db, settings, tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    database = DatabaseWrapper(
        settings.DATABASES["default"] | environment.database(tmp_path / "a.sqlite3", 5)
    )
    names = ("synchronous", "fullfsync", "checkpoint_fullfsync")
    with database.temporary_connection() as cursor:
        assert [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in names] == [2, 1, 1]
