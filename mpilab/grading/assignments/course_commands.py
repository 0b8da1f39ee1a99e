"""Runs the course's own generator or checker. It is trusted, so it runs outside the sandbox."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, Result, run_process
from mpilab.basics.table import MOST_FILE_BYTES
from mpilab.build.files import Files, write_directory
from mpilab.grading.assignments.model import CourseCommand, filled

_LIMITS = Limits(120)
_CANNOT_START = (126, 127)  # the shell's


@contextmanager
def _ran(
    command: CourseCommand, files: Files, values: Mapping[str, object]
) -> Iterator[tuple[Result, Path]]:
    with tempfile.TemporaryDirectory(prefix="mpilab-course-") as scratch:
        write_directory(folder := Path(scratch), {**command.files, **files})
        script = f"export PYTHONDONTWRITEBYTECODE=1\n{filled(command.text, **values)}"
        yield run_process(["sh", "-c", script], _LIMITS, cwd=folder), folder


def _last_words(result: Result) -> str:
    """A traceback has its cause at the end."""
    if result.stopped or not result.stderr.strip():
        return failure_of(result)
    return f"it ended with status {result.status}: {result.stderr.strip().splitlines()[-1][:300]}"


def generated(command: CourseCommand, inputs: Files, values: Mapping[str, object]) -> Files:
    """The files that the generator has made or changed, but no program that it compiled."""
    given = {**command.files, **inputs}
    with _ran(command, inputs, values) as (result, folder):
        if not result.ok:
            command.table.fail(command.key, _last_words(result))
        paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
        if any(path.stat().st_size > MOST_FILE_BYTES for path in paths):
            command.table.fail(command.key, f"it wrote over {MOST_FILE_BYTES >> 20} MiB to a file")
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    made = {
        name: data
        for name, data in files.items()
        if not data.startswith(b"\x7fELF") and (data != given.get(name) or _is_data(name, command))
    }
    if not made:
        command.table.fail(command.key, "it wrote no file; end it with something like > input.txt")
    return made


def _is_data(name: str, command: CourseCommand) -> bool:
    """An earlier run by hand may have left the very file that this one makes."""
    table = command.table.values
    return name in str(table.get("args", "")) or name == table.get("stdin")


def complaint(command: CourseCommand, files: Files, values: Mapping[str, object]) -> str:
    """Empty if the checker accepts the answer."""
    with _ran(command, files, values) as (result, _):
        if result.status in _CANNOT_START:
            command.table.fail(command.key, _last_words(result))
    if result.ok:
        return ""
    said = [line[:200] for line in result.stdout.strip().splitlines()[:6]]
    return "\n".join(["the course's checker does not accept the answer", *said])
