"""Reads what a confined run has printed and written. Any of those files may have become a trap."""

import os
import stat
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from mpilab.grading.model import Case, Output

_MOST_OTHER_FILES = 4
_MOST_OUTPUT_FILES = 2000


def read_left(path: Path, limit: int) -> bytes | None:
    """The program may have put a link or a FIFO in the file's place."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        return os.read(descriptor, limit) if stat.S_ISREG(os.fstat(descriptor).st_mode) else None
    finally:
        os.close(descriptor)


def _written(work: Path, case: Case, most: int) -> bytes | None:
    """A folder on the way may have become a link to somewhere else."""
    names: Iterable[Path] = (
        islice(work.glob(case.output), _MOST_OUTPUT_FILES) if case.output else ()
    )
    if case.output and (work / case.output).exists():
        names = [work / case.output]
    found = [read_left(p, most) for p in sorted(names) if p.parent.resolve().is_relative_to(work)]
    return b"".join(filter(None, found)) if any(data is not None for data in found) else None


def output_of(folder: Path, case: Case, most: int) -> Output:
    printed = b""
    for rank in range(case.ranks):
        if len(printed) <= most:
            own = read_left(folder / f"printed.{rank}", most) or b""
            printed += own + b"\n" * (own[-1:] not in (b"", b"\n"))
    work, written, others = folder / "work", None, {}
    if not work.is_symlink():
        written = _written(work, case, most)
        new = (path for path in work.glob("*") if path.name not in (case.output, *case.files))
        others = {
            path.name: read_left(path, 1 << 16) or b"" for path in islice(new, _MOST_OTHER_FILES)
        }
    return Output(printed.decode(errors="replace"), written, others)
