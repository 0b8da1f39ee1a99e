"""Lists the files of a folder, a zip or a tar. Nothing is unpacked to disk, no link is followed."""

import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mpilab.basics.errors import InputError

MOST_ZIP_BYTES = 100 << 20
MOST_FILES = 10_000
Reader = Callable[[int], bytes]  # gives a file's contents, up to that many bytes
Listing = Iterator[tuple[str, Reader | None]]  # by relative path, with None for a folder

_TARS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_CLUTTER = ("__MACOSX", "CMakeFiles", "Thumbs.db", "desktop.ini")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)
_DEEPEST = 16
_NAMED_IN_UTF8 = 0x800


class Refused(InputError):
    """A submission that cannot be graded. In a class, it scores nothing and the rest go on."""


@dataclass
class Room:
    """What archives may still expand to. One inside another draws on the same room."""

    size: float = MOST_ZIP_BYTES
    files: int = MOST_FILES
    _size_taken: int = 0
    _files_taken: int = 0

    def take(self, size: int, kind: str) -> None:
        self._size_taken += max(size, 0)
        self._files_taken += 1
        if self._size_taken > self.size:
            raise Refused(f"the {kind} expands to more than the limit of {self.size / 2**20:g} MiB")
        if self._files_taken > self.files:
            raise Refused(f"the {kind} holds more than the limit of {self.files:,} files")


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def archive_suffix(name: str) -> str:
    """Empty unless it is an archive that can be opened."""
    return next((end for end in (".zip", *_TARS) if name.lower().endswith(end)), "")


def read_file(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most)


def folder_listing(folder: Path, skip: Path | None = None) -> Listing:
    for parent, folders, names in os.walk(folder):
        place = Path(parent).relative_to(folder)
        wanted = (n for n in sorted(folders) if not is_clutter(n) and Path(parent, n) != skip)
        folders[:] = [] if len(place.parts) > _DEEPEST else wanted
        for name in [*folders, *sorted(name for name in names if not is_clutter(name))]:
            mode = (path := Path(parent, name)).lstat().st_mode
            if stat.S_ISDIR(mode) or stat.S_ISREG(mode):
                reader = partial(read_file, path) if stat.S_ISREG(mode) else None
                yield (place / name).as_posix(), reader


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, EOFError, RuntimeError, ValueError, OSError) as error:
        kind = "zip" if archive_suffix(name) == ".zip" else "tar"
        said = str(error).partition(":\n")[0]  # tarfile goes on to list each method that it tried
        raise Refused(f"{PurePosixPath(name).name} cannot be read as a {kind}: {said}") from error


def _read_member(name: str, opened: Callable[[], Any], most: int) -> bytes:
    with _blaming(name), opened() as file:
        return file.read(most)


def _inside(entry: str, kind: str) -> PurePosixPath:
    path = PurePosixPath(entry.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", str(path)):
        raise Refused(f"the {kind}'s entry {entry[:100]!r} escapes its folder")
    return path


_Members = Iterator[tuple[PurePosixPath, Callable[[], Any] | None]]


def _zip_members(file: IO[bytes] | Path, room: Room) -> _Members:
    archive = zipfile.ZipFile(file)
    for member in archive.infolist():
        room.take(member.file_size, "zip")
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _NAMED_IN_UTF8:  # macOS leaves the flag out, so do as unzip does
            name = os.fsdecode(name.encode("cp437"))
        path = _inside(name, "zip")
        # Python expands the other methods without regard to the size that the zip declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused("the zip must be compressed in the ordinary way, with deflate")
        if not stat.S_ISLNK(member.external_attr >> 16):
            yield path, None if name.endswith(("/", "\\")) else partial(archive.open, member)


def _tar_members(file: IO[bytes] | Path, room: Room) -> _Members:
    class Counted(tarfile.TarInfo):
        """tarfile reads a header's extensions whole, so they too must fit in the room."""

        @classmethod
        def frombuf(cls, *args: Any) -> Any:
            header = super().frombuf(*args)
            room.take(header.size, "tar")
            return header

    source: Any = {"name": file} if isinstance(file, Path) else {"fileobj": file}
    archive = tarfile.open(**source, tarinfo=Counted)  # noqa: SIM115 (its readers outlive this)
    for member in archive:
        if "size" in member.pax_headers:
            room.take(member.size, "tar")
        path = _inside(member.name, "tar")
        if member.isfile() or member.isdir():
            yield path, partial(archive.extractfile, member) if member.isfile() else None


def archive_listing(name: str, file: IO[bytes] | Path, room: Room) -> Listing:
    with _blaming(name):
        is_zip = archive_suffix(name) == ".zip"
        members = list(_zip_members(file, room) if is_zip else _tar_members(file, room))
    for path, opened in members:
        if path.parts and not any(map(is_clutter, path.parts)):
            yield str(path), partial(_read_member, name, opened) if opened else None
