"""Files on this machine's disk."""

from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from ratings.storage import disk, space


class DurableFileStorage(FileSystemStorage):
    """Puts a file on disk before the database row that names it is committed."""

    def _save(self, name: str, content: "File[Any]") -> str:
        if space.spare_bytes() < content.size:
            raise space.DiskNearlyFull
        disk.make_folder(Path(self.path(name)).parent)
        try:
            saved: str = super()._save(name, content)  # type: ignore[misc]
            with self.open(saved, "r+b") as file:
                disk.flush(file.fileno())
            disk.flush_name(Path(self.path(saved)))
        except OSError:
            # Half a file would keep a full disk full.
            self.delete(name)
            raise
        return saved

    def read_range(self, name: str, start: int, length: int) -> bytes:
        with self.open(name) as file:
            file.seek(start)
            return bytes(file.read(length))
