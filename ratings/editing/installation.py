"""What a site needs once: its secret key on record, and a first account. Safe to repeat."""

import os
import secrets

from django.contrib.auth.models import User
from django.core.management import CommandError
from django.utils.crypto import salted_hmac

from ratings.models import Installation
from ratings.models.schema import schema_transaction

FIRST_ADMIN = "admin"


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
    with schema_transaction():
        if User.objects.exists():
            return None
        admin.save()
    shown = "the password in FACEMASH_ADMIN_PASSWORD" if given else f"{password}  (shown only once)"
    return f"{FIRST_ADMIN} / {shown}"
