"""Files as they come from a browser."""

import tempfile
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, TemporaryFileUploadHandler


class UnnamedFileHandler(TemporaryFileUploadHandler):
    """Django's own file has a name, and so stays on the disk if the server is killed."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        FileUploadHandler.new_file(self, *args, **kwargs)
        file = tempfile.TemporaryFile()  # noqa: SIM115
        self.file = UploadedFile(file, self.file_name, self.content_type, 0, self.charset)  # type: ignore[assignment]

    def upload_interrupted(self) -> None:
        if hasattr(self, "file"):
            self.file.close()
