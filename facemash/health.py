"""Whether this server can take votes, found out without writing or taking a lock."""

import logging
import os
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from ratings.models import Installation
from ratings.storage.outages import outage

logger = logging.getLogger(__name__)


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Installation.objects.exists()
        if not (read_only := _read_only_part()):
            return HttpResponse("ok\n", content_type="text/plain")
        problem, cause = "The data is read-only", read_only
    except Error as error:
        passing = outage(error)
        problem, cause = passing.value if passing else "The database cannot be used", str(error)
    logger.error("%s: %s", problem, cause)
    return HttpResponse(f"{problem}\n", status=503, content_type="text/plain")


def _read_only_part() -> str | None:
    paths: list[Path] = []
    if isinstance(default_storage, FileSystemStorage):
        paths += [settings.DATA_DIR, Path(default_storage.location)]
    if connection.vendor == "sqlite":
        file = connection.settings_dict["NAME"]
        paths += [settings.DATA_DIR, Path(file), Path(f"{file}-wal"), Path(f"{file}-shm")]
    else:
        with connection.cursor() as cursor:
            cursor.execute("SHOW transaction_read_only")
            if cursor.fetchone() == ("on",):
                return "PostgreSQL"
    return next((str(p) for p in paths if not os.access(p, os.W_OK) and p.exists()), None)
