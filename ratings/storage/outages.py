"""The ways in which the database and file storage fail for a while."""

import errno
import sqlite3
from enum import Enum

from django.db import Error, InterfaceError, OperationalError

from ratings.errors import N_
from ratings.storage import space


class Outage(Enum):
    DISK_FULL = N_("The server's disk is full")
    DATABASE_AWAY = N_("The database is not answering")
    BUCKET_AWAY = N_("The picture storage is not answering")


_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: Outage.DISK_FULL,
    sqlite3.SQLITE_BUSY: Outage.DATABASE_AWAY,
    sqlite3.SQLITE_PROTOCOL: Outage.DATABASE_AWAY,
    # A used-up quota gives this, and so does a full disk under the log's index.
    sqlite3.SQLITE_IOERR: Outage.DATABASE_AWAY,
}
# By SQLSTATE, or by its class, which is its first two characters.
_POSTGRESQL_OUTAGES = {
    "53100": Outage.DISK_FULL,
    "08": Outage.DATABASE_AWAY,  # connection exception
    "25P03": Outage.DATABASE_AWAY,  # idle in transaction for too long
    "40": Outage.DATABASE_AWAY,  # deadlock, or serialization failure
    "53": Outage.DATABASE_AWAY,  # insufficient resources
    "55P03": Outage.DATABASE_AWAY,  # lock not available
    "57": Outage.DATABASE_AWAY,  # cancelled, or shutting down
    "58030": Outage.DATABASE_AWAY,  # I/O error
}


class BucketAway(OSError):
    """The object storage did not answer, or asked for patience."""


def outage(error: BaseException) -> Outage | None:
    """What is wrong, if `error` is one that trying again later may get past."""
    if isinstance(error, BucketAway):
        return Outage.BUCKET_AWAY
    if isinstance(error, space.DiskNearlyFull):
        return Outage.DISK_FULL
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Outage.DISK_FULL
    if not isinstance(error, Error):
        return None
    # Django keeps the driver's own error as the cause.
    if isinstance(error.__cause__, sqlite3.Error):
        # The low byte of an extended code is its primary code.
        return _SQLITE_OUTAGES.get(getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF)
    if state := getattr(error.__cause__, "sqlstate", None):
        return _POSTGRESQL_OUTAGES.get(state) or _POSTGRESQL_OUTAGES.get(state[:2])
    # No database gave a verdict: the connection failed, or the wait in the writers' queue did.
    return Outage.DATABASE_AWAY if isinstance(error, OperationalError | InterfaceError) else None
