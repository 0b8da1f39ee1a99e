"""A class's download as a tree of files, the same whether it is a folder or an archive."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from mpilab.basics.errors import InputError
from mpilab.grading.archives import (
    Listing,
    Reader,
    Refused,
    Room,
    archive_listing,
    archive_suffix,
    folder_listing,
)
from mpilab.grading.submission import Submission, read_readers

Tree = dict[str, "Tree | Reader"]
# Only what is graded is expanded, and each student's own limits hold then.
_MOST_FILES, _MOST_BYTES = 200_000, 16 << 30
MOST_INNER_BYTES = 1 << 30  # of a class's archive inside something else, which is held in memory


def _tree(listing: Listing) -> Tree:
    top: Tree = {}
    for count, (path, read) in enumerate(listing):
        if count == _MOST_FILES:
            raise Refused(f"it holds more than the limit of {_MOST_FILES:,} files")
        *folders, last = path.split("/") if read else [*path.split("/"), ""]
        tree = top
        for folder in folders:
            if not isinstance(inner := tree.setdefault(folder, {}), dict):
                raise Refused(f"{folder} is both a file and a folder")
            tree = inner
        if read:
            tree[last] = read
    return top


def archive_tree(name: str, source: Path | Reader, most: int = _MOST_BYTES) -> Tree:
    file: Path | IO[bytes] = source if isinstance(source, Path) else io.BytesIO(source(most))
    return _tree(archive_listing(name, file, Room(most, _MOST_FILES)))


def read_download(path: Path, out: Path) -> Tree:
    """Without `out`, which may lie inside it."""
    if path.is_dir():
        path, out = path.resolve(), out.resolve()
        tree = _tree(folder_listing(path, out))
        way = out.relative_to(path).parts[0] if path in out.parents else ""
        return {name: each for name, each in tree.items() if name != way or any(files_of(each))}
    if not path.is_file():
        raise InputError(f"{path}: there is no such folder or zip")
    if not archive_suffix(path.name):
        raise Refused("a class must be a folder, a zip or a tar; unpack it first")
    return archive_tree(path.name, path)


def files_of(entry: Tree | Reader, name: str = "") -> Iterator[tuple[str, Reader]]:
    """A folder's files by their paths within it, or a lone file under `name`."""
    if not isinstance(entry, dict):
        yield name, entry
        return
    for inner, each in sorted(entry.items()):
        for path, read in files_of(each):
            yield f"{inner}/{path}".rstrip("/"), read


def read_entry(entry: Tree | Reader, name: str = "") -> Submission:
    return read_readers(dict(files_of(entry, name)))
