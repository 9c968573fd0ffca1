"""Django's PostgreSQL backend, with limits on how long a lock is waited for or left idle.

They are set once connected, since PgBouncer refuses a connection that brings `options`.
"""

from django.conf import settings
from django.db.backends.postgresql import base

_LIMITS = {
    "lock_timeout": f"{settings.WRITE_WAIT_SECONDS}s",
    # A host that vanishes in mid-vote must not keep its contest locked.
    "idle_in_transaction_session_timeout": "60s",
}
# A setting that comes from the client is one that `options` in DATABASE_URL names.
_SET = "SELECT set_config(name, %s, false) FROM pg_settings WHERE name = %s AND source != 'client'"


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        with self.connection.cursor() as cursor:
            for name, value in _LIMITS.items():
                cursor.execute(_SET, [value, name])
