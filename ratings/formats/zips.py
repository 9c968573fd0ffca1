"""Zips, opened only once they are known to be within the limits."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, cast

from ratings import limits
from ratings.errors import InvalidInput
from ratings.formats.text import size_of

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError)
_DIRECTORY_ENTRY = b"PK\x01\x02"
_ROOM_FOR_AN_ENTRY = 400
_ENCRYPTED = 0x1
_NAMED_IN_UTF8 = 0x800


def open_zip(file: BinaryIO) -> zipfile.ZipFile:
    size = size_of(file)
    # ZipFile loads its whole directory, which ends the file, before it can be asked for a count.
    file.seek(max(0, size - limits.ZIP_MEMBERS * _ROOM_FOR_AN_ENTRY))
    _check_members(file.read().count(_DIRECTORY_ENTRY))
    try:
        archive = zipfile.ZipFile(file)
    except (*_DAMAGE, NotImplementedError) as error:
        raise InvalidInput("The file is damaged or cut short. Save or copy it again.") from error
    _check_members(len(archive.infolist()))
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(limits.ZIP_ALLOWANCE, limits.ZIP_EXPANSION * size):
        raise InvalidInput(
            f"The file would unpack to {unpacked / limits.MEGABYTE:,.0f} MB. "
            f"The limit is {limits.ZIP_EXPANSION} times its own size."
        )
    return archive


def _check_members(count: int) -> None:
    if count > limits.ZIP_MEMBERS:
        raise InvalidInput(f"The zip holds more than {limits.ZIP_MEMBERS:,} files. Split it up.")


def name_of(member: zipfile.ZipInfo) -> str:
    # macOS writes names in UTF-8 without setting the flag that says so.
    if not member.flag_bits & _NAMED_IN_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode().replace("\\", "/")
    return member.filename.replace("\\", "/")


def check_readable(member: zipfile.ZipInfo) -> None:
    if member.flag_bits & _ENCRYPTED:
        raise InvalidInput("It is protected by a password. Zip it again without one.")
    # Python unpacks the other methods with no bound on memory, whatever size the zip declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInput("It is packed by an unusual method. Unpack the zip and add its files.")


@contextmanager
def unpacking(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[BinaryIO]:
    """Read it in pieces, or a member that lies about its size could fill the memory."""
    try:
        with archive.open(member) as file:
            yield cast(BinaryIO, file)
    except (*_DAMAGE, NotImplementedError) as error:
        raise InvalidInput("This part of the zip is damaged. Make the zip again.") from error
