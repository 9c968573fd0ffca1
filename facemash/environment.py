"""The `FACEMASH_*` variables and `DATABASE_URL`, read once and checked loudly."""

import ipaddress
import math
import os
import secrets
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.conf.locale import LANG_INFO
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

import ratings
from ratings.storage import disk

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "templates").is_dir()
ASSETS = PACKAGE if INSTALLED else PACKAGE.parent
"""The folder that holds `templates/` and `static/`."""


# A checkpoint makes every voter wait, so they come a quarter as often as by default.
# On macOS, only `fullfsync` gets a commit past the drive's cache. Other systems ignore it.
_SQLITE_SETTINGS = """
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=FULL;
    PRAGMA fullfsync=ON;
    PRAGMA checkpoint_fullfsync=ON;
    PRAGMA wal_autocheckpoint=4000;
    PRAGMA journal_size_limit=64000000"""


def data_folder() -> Path:
    if chosen := os.environ.get("FACEMASH_DATA_DIR"):
        folder = Path(chosen).expanduser().resolve()
    elif INSTALLED:
        folder = user_data_path("facemash", appauthor=False)
    else:
        folder = ASSETS / "data"
    try:
        disk.make_folder(folder, mode=0o700)
    except OSError as error:
        raise ImproperlyConfigured(
            f"the data folder {folder} cannot be made ({error.strerror}). Set FACEMASH_DATA_DIR."
        ) from error
    return folder


def secret_key(path: Path) -> str:
    if given := os.environ.get("FACEMASH_SECRET_KEY"):
        if len(given) < 32:
            raise ImproperlyConfigured("FACEMASH_SECRET_KEY needs at least 32 characters.")
        return given
    try:
        if not path.exists():
            disk.write_once(path, secrets.token_urlsafe(48))
        key = path.read_text(errors="replace").strip()
    except OSError as error:
        raise ImproperlyConfigured(f"{path} cannot be used ({error.strerror}).") from error
    if not key:
        raise ImproperlyConfigured(
            f"{path} is empty. Put back the secret_key that is in a backup. "
            "Or delete the file, and run serve once with --new-secret-key."
        )
    return key


def public_url() -> str:
    """`scheme://host[:port]` as browsers send it in an Origin header, or "" if unset."""
    given = os.environ.get("FACEMASH_URL", "").strip()
    if not given:
        return ""
    with suppress(ValueError):
        parts = urlsplit(given.lower())
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/"):
            default_port = ":443" if parts.scheme == "https" else ":80"
            return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"
    raise ImproperlyConfigured(
        f"FACEMASH_URL is {given!r}. It must look like https://vote.example.org, with no path."
    )


def trusted_proxies() -> list[str]:
    proxies = os.environ.get("FACEMASH_PROXIES", "").replace(",", " ").split()
    for proxy in proxies:
        try:
            ipaddress.ip_network(proxy)
        except ValueError as error:
            raise ImproperlyConfigured(f"FACEMASH_PROXIES: {error}.") from error
    return proxies


def positive_number(name: str, default: float) -> float:
    given = os.environ.get(name) or default
    with suppress(ValueError):
        if 0 < float(given) < math.inf:
            return float(given)
    raise ImproperlyConfigured(f"{name} is {given!r}. It must be a number above 0.")


def database(sqlite_file: Path, wait_seconds: float) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL")
    if not url:
        return {
            "ENGINE": "facemash.sqlite",
            "NAME": sqlite_file,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": wait_seconds,
                "init_command": _SQLITE_SETTINGS,
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgresql://.")
    _require("psycopg", extra="postgres", setting="DATABASE_URL")
    try:
        config = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except ValueError as error:
        raise ImproperlyConfigured(f"DATABASE_URL cannot be read. {error}") from error
    if not config["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end with the name of a database.")
    config["ENGINE"] = "facemash.postgresql"
    options: Any = config.get("OPTIONS", {})
    config["OPTIONS"] = {
        # Only the vote path's statements are prepared. The ORM's cursors never are.
        "prepare_threshold": 1,
        "connect_timeout": math.ceil(wait_seconds),
        # Without these, a database host that vanishes is waited for by the hour.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": 20_000,
        **options,
    }
    return config


def file_storage(folder: Path) -> dict[str, Any]:
    bucket = os.environ.get("FACEMASH_S3_BUCKET")
    if not bucket:
        return {
            "BACKEND": "ratings.storage.local.DurableFileStorage",
            "OPTIONS": {"location": folder, "allow_overwrite": True},
        }
    _require("storages", extra="s3", setting="FACEMASH_S3_BUCKET")
    return {
        "BACKEND": "ratings.storage.s3.BucketStorage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": os.environ.get("FACEMASH_S3_ENDPOINT") or None,
        },
    }


def _require(module: str, *, extra: str, setting: str) -> None:
    if find_spec(module) is None:
        raise ImproperlyConfigured(
            f"{setting} needs the '{extra}' extra. In a checkout: pip install '.[{extra}]'"
        )


def languages() -> list[tuple[str, str]]:
    """English, and each language that has a catalogue, under its own name."""
    folders = Path(ratings.__file__).with_name("locale").glob("*/LC_MESSAGES")
    codes = ["en", *sorted(folder.parent.name.lower().replace("_", "-") for folder in folders)]
    known: dict[str, Any] = LANG_INFO
    names = (str(known.get(code, {}).get("name_local", code)) for code in codes)
    return [(code, name[0].upper() + name[1:]) for code, name in zip(codes, names, strict=True)]
