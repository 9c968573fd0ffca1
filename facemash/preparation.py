"""Makes a data folder and database ready for use. Every step is safe to repeat."""

import os
import pkgutil
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils.crypto import salted_hmac

from ratings.models import Installation

FIRST_ADMIN = "admin"

_MIGRATION_LOCK = 0x_FACE_0001


@contextmanager
def alone() -> Iterator[None]:
    """One transaction, which may change the schema. Others that start meanwhile wait for it."""
    # SQLite changes a schema only with its foreign keys off, and turns them off only out here.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = 0")
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        yield


def migrate() -> None:
    # Comparing names is many times quicker than letting Django load every migration to find out.
    shipped = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path) / "migrations")])
    }
    applied = set(MigrationRecorder(connection).applied_migrations())
    if any(label == "ratings" for label, _ in applied - shipped):
        raise CommandError("This data was written by a newer Facemash. Upgrade to open it.")
    if shipped - applied:
        with alone():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def check_secret_key(*, adopt: bool = False) -> None:
    """A server with another key would refuse the others' ballots, logins and embeds."""
    fingerprint = salted_hmac("facemash.preparation", "", algorithm="sha256").hexdigest()
    site, _ = Installation.objects.get_or_create(pk=1, defaults={"key_fingerprint": fingerprint})
    if site.key_fingerprint == fingerprint:
        return
    if not adopt:
        raise CommandError(
            "This database was set up with another secret key. Set FACEMASH_SECRET_KEY to that "
            "key, which is in the first server's data folder. To change the key on purpose, "
            "start once with --new-secret-key."
        )
    site.key_fingerprint = fingerprint
    site.save(update_fields=["key_fingerprint"])


def make_first_admin() -> str | None:
    """Returns a line about the new login, or None if there are accounts already."""
    if User.objects.exists():
        return None
    given = os.environ.get("FACEMASH_ADMIN_PASSWORD")
    password = given or secrets.token_urlsafe(12)
    admin = User(username=FIRST_ADMIN, is_staff=True, is_superuser=True)
    admin.set_password(password)
    with alone():
        if User.objects.exists():
            return None
        admin.save()
    shown = "the password in FACEMASH_ADMIN_PASSWORD" if given else f"{password}  (shown only once)"
    return f"{FIRST_ADMIN} / {shown}"
