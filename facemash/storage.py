"""Pictures and uploads in the data folder."""

import os
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableFileStorage(FileSystemStorage):
    """Puts a file on disk before the database row that names it is committed."""

    def _save(self, name: str, content: "File[Any]") -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        with self.open(saved, "r+b") as file:
            os.fsync(file.fileno())
        return saved
