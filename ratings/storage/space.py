"""Keeps the last of the data folder's disk for votes."""

import shutil

from django.conf import settings
from django.db import connection

from ratings.errors import N_, Refusal

RESERVE_BYTES = 50_000_000
"""Or a tenth of the disk, if that is less. It holds about a quarter of a million votes."""


class DiskNearlyFull(Refusal):
    def __init__(self) -> None:
        super().__init__(
            N_(
                "The server's disk is nearly full, and what is left is kept for votes. "
                "Free some space, and try again."
            )
        )


def spare_bytes() -> int:
    usage = shutil.disk_usage(settings.DATA_DIR)
    return usage.free - min(RESERVE_BYTES, usage.total // 10)


def make_room_for_rows() -> bool:
    """Whether bulk work may add to the database. Call it outside any transaction.

    SQLite needs room to copy its write-ahead log into its file. Without that it can write nothing
    at all, not even the deletions that would make room.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    connection.ensure_connection()
    log = settings.DATA_DIR / f"{connection.settings_dict['NAME']}-wal"
    if spare_bytes() > 2 * log.stat().st_size:
        return True
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        cursor.execute(
            "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        )
        reusable: int = cursor.fetchone()[0]
    return spare_bytes() + reusable > log.stat().st_size
