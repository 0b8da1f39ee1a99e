"""Lets a job be run again as it was: with the same input, and leaving the first run's files."""

import os
import select
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mpilab.basics import files

_MOST_FILE_BYTES = 16 << 20
_PATIENCE_SECONDS = 0.5


def keep_input() -> int | None:
    """Makes standard input a file, if anything is piped in. Returns where the input begins."""
    with suppress(OSError):
        if stat.S_ISFIFO(os.fstat(0).st_mode) and select.select([0], [], [], _PATIENCE_SECONDS)[0]:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
                copy.seek(0)
                os.dup2(copy.fileno(), 0)
        if stat.S_ISREG(os.fstat(0).st_mode):
            return os.lseek(0, 0, os.SEEK_CUR)
    return None


class NamedFiles:
    """The files that a program's arguments name, and that it writes."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._paths = list(map(Path, arguments))
        self._stamps = self._stamped()

    def _stamped(self) -> dict[Path, int]:
        stamps = {}
        for path in self._paths:
            with suppress(OSError, ValueError):
                if path.is_file() and path.stat().st_size <= _MOST_FILE_BYTES:
                    stamps[path] = path.stat().st_mtime_ns
        return stamps

    def written(self) -> dict[Path, bytes]:
        """Since this was last asked."""
        before, self._stamps = self._stamps, self._stamped()
        changed = (path for path, stamp in self._stamps.items() if before.get(path) != stamp)
        return {path: path.read_bytes() for path in changed}


@contextmanager
def restoring(written: dict[Path, bytes]) -> Iterator[None]:
    try:
        yield
    finally:
        for path, data in written.items():
            files.write_bytes(path, [data])
