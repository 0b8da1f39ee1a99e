"""Finds and reads the course's files that the keys of an assignment name."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from mpilab.basics.table import Table
from mpilab.build.files import read_directory
from mpilab.grading.assignments.model import texts


def path_inside(table: Table, key: str, name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name:
        table.fail(key, f"{name!r} must be a path inside the folder, without '..'")
    return str(path)


def _matches(folder: Path, name: str) -> list[Path]:
    """A folder stands for its files."""
    found = [folder / name] if (folder / name).exists() else sorted(folder.glob(name))
    inner = (file for each in found for file in (sorted(each.rglob("*")) or [each]))
    return [file for file in inner if file.is_file() and "__pycache__" not in file.parts]


def course_files(table: Table, key: str, homes: Sequence[Path] = ()) -> dict[str, bytes]:
    """Each name is looked for beside the assignment's file, and then in `homes`."""
    files = {}
    for name in (path_inside(table, key, each) for each in texts(table.values.get(key))):
        home = next((each for each in (table.folder, *homes) if _matches(each, name)), None)
        if not home:
            table.fail(key, f"there is no file {table.folder / name}")
        for file in _matches(home, name):
            files[file.relative_to(home).as_posix()] = table.read(key, file)
    return files


def program_files(part: Table, key: str) -> dict[str, bytes]:
    if key not in part.values:
        return {}
    if not (path := part.folder / part.values[key]).exists():
        part.fail(key, f"there is no file or folder {path}")
    if path.is_file():
        return {path.name: part.read(key, path)}
    if path.resolve() in (part.folder.resolve(), *part.folder.resolve().parents):
        part.fail(key, "give it a folder of its own, beside this file")
    return {name: part.read(key, path / name) for name in read_directory(path)}


def imported_by(script: Path) -> Iterator[Path]:
    text = script.read_text("utf-8", "replace") if script.is_file() else ""
    return (script.with_name(f"{m}.py") for m in re.findall(r"(?:import|from) +\.?(\w+)", text))


def own_python(part: Table) -> list[Path]:
    """checks.py, and the modules beside it that it imports."""
    file = part.folder / "checks.py"
    return list(filter(Path.is_file, (file, *imported_by(file))))
