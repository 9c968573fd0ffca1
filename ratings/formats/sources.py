"""Finds the media and lists among the files, folders, zips and uploads that a user gives."""

import io
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ratings import limits
from ratings.errors import InvalidInput, check_bytes
from ratings.formats import zips
from ratings.formats.text import extension_of, one_line, size_of, title_from

PICTURE_EXTENSIONS = (
    *("jpg", "jpeg", "jpe", "jfif", "mpo", "png", "apng", "gif", "webp"),
    *("heic", "heif", "hif", "avif", "tif", "tiff", "bmp"),
)
SOUND_EXTENSIONS = (
    *("mp3", "m4a", "aac", "wav", "flac", "ogg", "oga", "opus", "weba"),
    *("aif", "aiff", "aifc", "caf", "wma", "amr"),
)
VIDEO_EXTENSIONS = (
    *("mp4", "m4v", "mov", "webm", "mkv", "avi", "wmv", "ogv", "flv"),
    *("mpg", "mpeg", "mts", "m2ts", "3gp"),
)
MEDIA_EXTENSIONS = (*PICTURE_EXTENSIONS, *SOUND_EXTENSIONS, *VIDEO_EXTENSIONS, "pdf")
TEXT_EXTENSIONS = ("txt", "text", "md", "markdown")
"""Such a file is a list, or one long text."""
LIST_EXTENSIONS = (
    *TEXT_EXTENSIONS,
    *("csv", "tsv", "tab", "json", "jsonl", "ndjson"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods"),
)

_KINDS = {
    **dict.fromkeys(PICTURE_EXTENSIONS, "picture"),
    **dict.fromkeys((*SOUND_EXTENSIONS, *VIDEO_EXTENSIONS), "recording"),
    **dict.fromkeys(LIST_EXTENSIONS, "list"),
    "pdf": "pdf",
}
_MOST_BYTES = {
    "picture": limits.PICTURE_BYTES,
    "recording": limits.RECORDING_BYTES,
    "list": limits.LIST_BYTES,
    "pdf": limits.PDF_BYTES,
}
_REFUSALS = {
    extension: reason
    for extensions, reason in {
        "raw dng cr2 cr3 crw nef nrw arw raf orf rw2 pef srw": (
            "Camera RAW files are not supported. Export it as a JPEG."
        ),
        "svg eps ai psd xcf jxl": "This kind of picture is not supported. Export it as a PNG.",
        "doc docx odt rtf pages": "Documents are not supported. Save it as PDF or as text.",
        "numbers": "Numbers files are not supported. Export it as Excel or CSV.",
        "7z rar tar gz tgz bz2 xz": "Only zip archives can be opened. Unpack this one first.",
        "zip": "A zip inside a zip is not opened. Add it by itself.",
    }.items()
    for extension in extensions.split()
}
_CLUTTER = re.compile(
    r"\.(?!\.?$).*|~\$.*|__MACOSX|@eaDir|Thumbs\.db|desktop\.ini|.*\.(xmp|aae)", re.IGNORECASE
)


Opener = Callable[[], AbstractContextManager[BinaryIO]]


@dataclass(frozen=True)
class Source:
    name: str
    """As the user knows it, with the folder or zip that it was found in."""
    kind: str
    """ "picture", "recording", "pdf", "list" or, once that is settled, "text"."""
    stream: Opener
    folders: tuple[str, ...] = ()
    """Those that it lies in, within what the user gave."""
    found_among_pictures: bool = False
    """True for a list in a folder or zip of media, where it may be a stray readme."""

    @contextmanager
    def streaming(self) -> Iterator[BinaryIO]:
        """From its start, in any thread. It may raise InvalidInput."""
        with ExitStack() as opened:
            with _refusing_unreadable():
                file = opened.enter_context(self.stream())
            yield file

    def open(self) -> BinaryIO:
        """A copy in memory."""
        with _refusing_unreadable(), self.stream() as file:
            shutil.copyfileobj(file, copy := io.BytesIO())
        copy.seek(0)
        return copy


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
            first = len(finder.sources)
            if isinstance(given, Path):
                finder.add_path(str(given), given)
                own = given.resolve() if given.is_dir() else given.resolve().parent
                finder.note_folders(first, str(given), own.name)
            else:
                finder.add_upload(*given)
                finder.note_folders(first, given[0] * (extension_of(given[0]) == "zip"), "")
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
                self._add(name, size, lambda: path.open("rb"))

    def add_upload(self, name: str, file: BinaryIO) -> None:
        if _is_clutter(name):
            return
        lock = threading.Lock()

        @contextmanager
        def read() -> Iterator[BinaryIO]:
            with lock:
                file.seek(0)
                yield file

        with self._reporting(name):
            if extension_of(name) == "zip":
                self._add_zip(name, file)
            else:
                self._add(name, size_of(file), read)

    def note_folders(self, first: int, root: str, own_folder: str) -> None:
        """For the sources found in `root`. If it has no folders, they count as in `own_folder`."""
        found = self.sources[first:]
        paths = [re.split(r"[/\\]", each.name.removeprefix(one_line(root))) for each in found]
        folders = [[part.removesuffix(".zip") for part in path[:-1] if part] for path in paths]
        is_zip = extension_of(root) == "zip"
        # A zip is often made of the folder that holds the others.
        if is_zip and len({tuple(f[:1]) for f in folders}) == 1 and max(map(len, folders)) > 1:
            folders = [each[1:] for each in folders]
        if not any(folders) and (own := title_from(root) if is_zip else one_line(own_folder)):
            folders = [[own]] * len(found)
        self.sources[first:] = [
            replace(source, folders=tuple(own)) for source, own in zip(found, folders, strict=True)
        ]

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
                    unpack = partial(zips.unpacking, archive, member)
                    self._add(f"{name}/{path}", member.file_size, unpack)

    def _add(self, name: str, size: int, stream: Opener) -> None:
        extension = extension_of(name)
        if (kind := _KINDS.get(extension)) is None:
            unknown = "Its name does not end like any that can be used: .jpg, .mp3, .pdf, .csv…"
            raise InvalidInput(_REFUSALS.get(extension, unknown))
        # A system's answer may be empty.
        if size or extension not in TEXT_EXTENSIONS:
            check_bytes(size, _MOST_BYTES[kind])
        self.sources.append(Source(one_line(name), kind, stream))

    @contextmanager
    def _collection(self, name: str) -> Iterator[None]:
        """Wraps the adding of a folder's or zip's contents, to judge them as a whole."""
        first, problems_before = len(self.sources), len(self.problems)
        yield
        found = self.sources[first:]
        if any(source.kind != "list" for source in found):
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


def _is_clutter(path: str) -> bool:
    """Whether this is something that an operating system or an editor left behind."""
    return any(_CLUTTER.fullmatch(part) for part in path.split("/"))


def _natural_order(path: str) -> tuple[str, str]:
    """Sorts "2.jpg" before "10.jpg", and keeps a folder's files together."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.casefold())
    return padded.replace("/", "\0"), path
