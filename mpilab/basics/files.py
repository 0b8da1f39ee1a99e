"""Writes files so that each appears whole or not at all."""

import csv
import errno
import fcntl
import io
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mpilab.basics.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft's path, with the same suffix. It replaces `path` if the block succeeds."""
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".mpilab-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield draft
        os.replace(draft, target)
    except OSError as error:
        if error.filename is None or str(error.filename) == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")


def write_bytes(path: Path, pieces: Iterable[bytes]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.writelines(pieces)


def _as_text(cell: object) -> object:
    """Stops a spreadsheet from running a cell of text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",", newline: str = "\r\n") -> str:
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=newline)
    writer.writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    return csv_text([header, *rows]).encode(errors="replace")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_bytes(path, [csv_bytes(header, rows)])


def require_writable(path: Path) -> None:
    """Raises now the error that writing this file would raise after the work. It leaves nothing."""
    if path.is_char_device() or path.is_fifo():
        return
    try:
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        folder = next(each for each in path.resolve().parents if each.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from error


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps another mpilab out of it. The lock ends with this process."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            problem = "another mpilab is writing there; wait for it, or choose another --out"
            raise InputError(f"{folder}: {problem}") from error
        yield
    finally:
        os.close(descriptor)
