"""Visitors' pictures, which are prepared one at a time in a capped process."""

import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from filelock import FileLock
from PIL import Image

from facemash.gateway import POOLS
from ratings import limits
from ratings.errors import InvalidInput
from ratings.imports import entry_pictures
from ratings.media import capped, pictures, prepare_entry
from tests.files.samples import jpeg_claiming, jpeg_in_scans, picture, webp_claiming
from tests.shared_data import shared
from tests.sites import post
from tests.voters import result_of


def entered(data):
    return entry_pictures.prepare_upload(SimpleUploadedFile("entry", data))


@pytest.mark.parametrize("name", ["iphone_13_pro_max.HEIC", "rotating-squares.gif"])
def test_an_entry_comes_out_as_the_owners_picture_would(name):
    data = shared(f"photos/{name}").read_bytes()
    assert entered(data) == pictures.prepare(data)


@pytest.mark.parametrize(
    "data",
    [jpeg_claiming(16320, 12240), jpeg_claiming(8160, 6120, progressive=True)],
    ids=["200 MP", "50 MP progressive"],
)
def test_the_largest_jpegs_of_phones_pass(data):
    assert entered(data).width == 1600


def test_a_heic_of_fifty_megapixels_passes():
    options = {"tile_size": 2048, "enc_params": {"preset": "ultrafast"}}
    assert entered(picture(Image.new("RGB", (8160, 6120)), "HEIF", **options)).width == 1600


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        pytest.param(webp_claiming(8360, 8360), "too large for an entry", id="WebP"),
        pytest.param(jpeg_in_scans(16320, 12240), "too large for an entry", id="JPEG in scans"),
        pytest.param(b"no picture", "not a JPEG", id="text"),
        pytest.param(b"", "empty", id="empty"),
    ],
)
def test_a_refusal_gives_its_reason(data, reason):
    with pytest.raises(InvalidInput, match=reason):
        entered(data)


def test_a_slow_picture_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_SECONDS", 0)
    with pytest.raises(InvalidInput, match="took too long"):
        entered(picture())


def test_a_crash_is_not_taken_for_a_cap():
    crash = [sys.executable, "-c", f"raise SystemExit({capped.TOO_LARGE})"]
    assert capped.run(crash, limits.ENTRY_MEMORY, 60) == capped.FAILED


def test_large_renditions_stay_out_of_the_web_worker(monkeypatch):
    monkeypatch.setattr(limits, "ENTRY_RENDITION_BYTES", 2000)
    noise = Image.frombytes("L", (99, 99), random.Random(0).randbytes(99 * 99))
    assert prepare_entry.prepare(picture()).width == 40
    assert "too large for an entry" in str(prepare_entry.prepare(picture(noise)))


def test_an_entry_that_waits_too_long_gives_up_its_place(monkeypatch, settings):
    monkeypatch.setattr(limits, "ENTRY_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(entry_pictures, "_places", threading.Semaphore(1))
    lock = FileLock(settings.DATA_DIR / entry_pictures.LOCK_FILE)
    with lock, pytest.raises(InvalidInput, match="try again in a minute"):
        entered(picture())
    assert entered(picture()).width == 40


def test_waiting_entries_are_limited_and_hold_up_no_voter(new_site):
    assert sum(pool.size for pool in POOLS.values()) < limits.ENTRIES_WAITING
    site = new_site().add_list("race", 5)
    with site.connect() as database:
        database.execute("UPDATE ratings_contest SET allows_entries = true")
    client = site.start("--workers", 1).client()
    client.get("/c/race/enter/")
    form = {"title": "Entry", "has_right": "on", "has_consent": "on"}
    files = {"picture_file": ("a.png", picture())}
    count = limits.ENTRIES_WAITING + 1
    with FileLock(site.data / entry_pictures.LOCK_FILE), ThreadPoolExecutor(count) as pool:
        try:
            sent = [
                pool.submit(post, client, "/c/race/enter/", files, **form) for _ in range(count)
            ]
            assert "try again in a minute" in next(as_completed(sent)).result().text
            assert result_of(site.visitor("race").vote()) == "SAVED"
            assert sum(reply.done() for reply in sent) == 1
        finally:
            site.stop()
