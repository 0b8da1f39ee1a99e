"""A solution with a command that runs it, and what those say of its build and its inputs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpilab.basics.errors import UsageError
from mpilab.build.files import get_language, is_build_file, read_directory
from mpilab.build.spec import BuildSpec, infer_spec

_QUOTED_NAME = re.compile(rb"""["'](?:\./)?(\w[\w./-]*)["']""")


@dataclass(frozen=True)
class Sample:
    solution: Path
    plan: BuildSpec
    program: str
    args: Sequence[str]
    stdin: str
    ranks: int
    inputs: Sequence[str] = ()  # that the command does not name


def how_to_build(sample: Sample, folder: Path) -> dict[str, Any]:
    """The course's Makefile may lie in the solution's folder, or beside it."""
    solution = sample.solution
    own = read_directory(solution) if solution.is_dir() else {solution.name: b""}
    beside = {path.name: b"" for path in folder.iterdir() if is_build_file(path.name)}
    plan = infer_spec(own | beside if solution.is_dir() else own)
    values: dict[str, Any] = {"program": sample.plan.program or sample.program}
    if command := sample.plan.command or plan.command:
        if sample.plan.flags:
            raise UsageError(f"-D is for sources, and {solution} is built by '{command}'")
        provided = [name for name in own | beside if is_build_file(name)]
        if not any(map(is_build_file, own)):  # then the harness lies beside it too
            named = b" ".join(
                (folder / name).read_bytes() for name in provided if (folder / name).is_file()
            )
            stems = {path.stem for path in folder.iterdir() if path.stem.encode() in named}
            provided += sorted(
                path.name
                for path in folder.iterdir()
                if path.name not in own
                and (path.suffix in (".h", ".hpp") or (get_language(path) and path.stem in stems))
            )
        values = {"build": command} | values | {"provided": provided}
    else:
        suffixes = sorted({Path(name).suffix for name in plan.sources})
        values = {"sources": [f"*{suffix}" for suffix in suffixes]} | values
        values |= {"flags": list(sample.plan.flags)} if sample.plan.flags else {}
    return values | {"reference": os.path.relpath(solution, folder)}


def inputs_of(sample: Sample, folder: Path) -> list[str]:
    """The files that the command names, and those whose names are in the solution's code."""
    path = sample.solution
    files = read_directory(path) if path.is_dir() else {path.name: path.read_bytes()}
    code = b"\n".join(data for name, data in files.items() if get_language(name))
    words = [word.rpartition("=")[2] for word in sample.args]
    words += map(bytes.decode, _QUOTED_NAME.findall(re.sub(rb"#\s*include.*", b"", code)))
    found = (word for word in words if word and os.path.isfile(folder / word))
    return list(dict.fromkeys([*sample.inputs, *found]))
