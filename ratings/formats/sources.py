"""Finds the pictures and lists among the files, folders, zips and uploads that a user gives."""

import io
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from ratings import limits
from ratings.errors import InvalidInput, check_bytes
from ratings.formats import zips
from ratings.formats.text import extension_of, one_line, size_of

PICTURE_EXTENSIONS = (
    *("jpg", "jpeg", "jpe", "jfif", "mpo", "png", "apng", "gif", "webp"),
    *("heic", "heif", "hif", "avif", "tif", "tiff", "bmp"),
)
LIST_EXTENSIONS = (
    *("txt", "text", "md", "csv", "tsv", "tab", "json", "jsonl", "ndjson"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods"),
)

_REFUSALS = {
    extension: reason
    for extensions, reason in {
        "raw dng cr2 cr3 crw nef nrw arw raf orf rw2 pef srw": (
            "Camera RAW files are not supported. Export it as a JPEG."
        ),
        "mp4 m4v mov avi mkv webm wmv mpg mpeg mts 3gp": "Videos are not supported.",
        "pdf": "PDFs are not supported. Export its pages as JPEG or PNG.",
        "svg eps ai psd xcf jxl": "This kind of picture is not supported. Export it as a PNG.",
        "doc docx odt rtf pages": "Documents are not supported. Paste the list or save it as text.",
        "numbers": "Numbers files are not supported. Export it as Excel or CSV.",
        "7z rar tar gz tgz bz2 xz": "Only zip archives can be opened. Unpack this one first.",
        "zip": "A zip inside a zip is not opened. Add it by itself.",
    }.items()
    for extension in extensions.split()
}
_CLUTTER = re.compile(
    r"\.(?!\.?$).*|~\$.*|__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|.*\.(xmp|aae)", re.IGNORECASE
)


@dataclass(frozen=True)
class Source:
    name: str
    """As the user knows it, with the folder or zip that it was found in."""
    open: Callable[[], BinaryIO]
    """Gives a fresh stream each time, in any thread, or raises InvalidInput."""
    found_among_pictures: bool = False
    """True for a list in a folder or zip of pictures, where it may be a stray readme."""

    @property
    def kind(self) -> Literal["picture", "list"]:
        return "picture" if extension_of(self.name) in PICTURE_EXTENSIONS else "list"


@dataclass(frozen=True)
class Problem:
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@contextmanager
def gather(
    inputs: Iterable[Path | tuple[str, BinaryIO]],
) -> Iterator[tuple[list[Source], list[Problem]]]:
    """What can be used, in order, and what cannot. Sources can be opened until the block ends."""
    with ExitStack() as open_files:
        finder = _Finder(open_files)
        for given in inputs:
            if isinstance(given, Path):
                finder.add_path(str(given), given)
            else:
                finder.add_upload(*given)
        yield finder.sources, finder.problems


class _Finder:
    def __init__(self, open_files: ExitStack) -> None:
        self.sources: list[Source] = []
        self.problems: list[Problem] = []
        self._open_files = open_files
        self._folders_seen: set[Path] = set()

    def add_path(self, name: str, path: Path) -> None:
        with self._reporting(name):
            size = path.stat().st_size
            if path.is_dir():
                self._add_folder(name, path)
            elif not path.is_file():
                raise InvalidInput("This is neither an ordinary file nor a folder.")
            elif extension_of(name) == "zip":
                self._add_zip(name, self._open_files.enter_context(path.open("rb")))
            else:
                self._add(name, size, path.read_bytes)

    def add_upload(self, name: str, file: BinaryIO) -> None:
        if _is_clutter(name):
            return
        lock = threading.Lock()

        def read() -> bytes:
            with lock:
                file.seek(0)
                return file.read()

        with self._reporting(name):
            if extension_of(name) == "zip":
                self._add_zip(name, file)
            else:
                self._add(name, size_of(file), read)

    def _add_folder(self, name: str, folder: Path) -> None:
        # A link may lead back to a folder above.
        if folder.resolve() in self._folders_seen:
            return
        self._folders_seen.add(folder.resolve())
        with self._collection(name):
            for path in sorted(folder.iterdir(), key=lambda path: _natural_order(path.name)):
                if not _is_clutter(path.name):
                    self.add_path(str(path), path)

    def _add_zip(self, name: str, file: BinaryIO) -> None:
        archive = self._open_files.enter_context(zips.open_zip(file))
        members = [(zips.name_of(member), member) for member in archive.infolist()]
        with self._collection(name):
            for path, member in sorted(members, key=lambda named: _natural_order(named[0])):
                if path.endswith("/") or _is_clutter(path):
                    continue
                with self._reporting(f"{name}/{path}"):
                    zips.check_readable(member)
                    unpack = partial(zips.unpack, archive, member)
                    self._add(f"{name}/{path}", member.file_size, unpack)

    def _add(self, name: str, size: int, read: Callable[[], bytes]) -> None:
        extension = extension_of(name)
        if extension in PICTURE_EXTENSIONS:
            check_bytes(size, limits.PICTURE_BYTES)
        elif extension in LIST_EXTENSIONS:
            check_bytes(size, limits.LIST_BYTES)
        else:
            unknown = "Its name does not end like a picture's or a list's: .jpg, .png, .txt, .csv…"
            raise InvalidInput(_REFUSALS.get(extension, unknown))
        self.sources.append(Source(one_line(name), partial(_open, read)))

    @contextmanager
    def _collection(self, name: str) -> Iterator[None]:
        """Wraps the adding of a folder's or zip's contents, to judge them as a whole."""
        first, problems_before = len(self.sources), len(self.problems)
        yield
        found = self.sources[first:]
        if any(source.kind == "picture" for source in found):
            self.sources[first:] = [
                replace(source, found_among_pictures=True) if source.kind == "list" else source
                for source in found
            ]
        elif not found and len(self.problems) == problems_before:
            self.problems.append(Problem(one_line(name), "It holds no pictures or lists."))

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            with _refusing_unreadable():
                yield
        except InvalidInput as error:
            self.problems.append(Problem(one_line(name), str(error)))


@contextmanager
def _refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InvalidInput("There is no such file or folder.") from error
    except OSError as error:
        raise InvalidInput(f"It cannot be read: {error.strerror or error}.") from error


def _open(read: Callable[[], bytes]) -> BinaryIO:
    with _refusing_unreadable():
        return io.BytesIO(read())


def _is_clutter(path: str) -> bool:
    """Whether this is something that an operating system or an editor left behind."""
    return any(_CLUTTER.fullmatch(part) for part in path.split("/"))


def _natural_order(path: str) -> tuple[str, str]:
    """Sorts "2.jpg" before "10.jpg", and keeps a folder's files together."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.casefold())
    return padded.replace("/", "\0"), path
