"""Finds the labs: every lab_* folder beside the suite's files, and those that MPILAB_LABS names."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mpilab import released
from mpilab.basics import loading, paths
from mpilab.basics.errors import InputError
from mpilab.basics.lab_settings import Settings, read_settings


@dataclass(frozen=True)
class LabFolder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def file(self) -> Path:
        return self.path / "lab.toml"

    @property
    def program(self) -> Path:
        return paths.BIN / self.name

    @property
    def is_released(self) -> bool:
        """Such a lab keeps its names, whichever other lab claims them too."""
        return self.name in released.LAB_FOLDERS and self.path.parent == paths.SHARE

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.file) if self.file.exists() else Settings()

    def qualified(self, name: str) -> str:
        """A name that no other lab can claim, for what is saved."""
        return name if self.is_released else f"{self.name}/{name}"

    def load(self, module: str, name: str) -> Any:
        """Something that one of the lab's Python files defines."""
        loaded = loading.load(self.path, module)
        if not hasattr(loaded, name):
            raise InputError(f"{loaded.__file__}: it does not define {name}")
        return getattr(loaded, name)

    def grading_files(self) -> list[Path]:
        """All that its checks may depend on."""
        found = {self.file, *self.path.rglob("*.py"), *self.path.glob("inputs/**/*")}
        report = (self.path / "sections", self.path / "explanations")
        return sorted(f for f in found if f.is_file() and not any(map(f.is_relative_to, report)))


def _is_lab(path: Path) -> bool:
    return path.name.startswith("lab_") and path.is_dir()


def _named_by(variable: str) -> Iterator[Path]:
    for entry in map(Path, filter(None, variable.split(os.pathsep))):
        # A relative path would follow the user into a student's folder.
        if not (entry.is_absolute() and entry.is_dir()):
            raise InputError(f"MPILAB_LABS: {entry} is not the absolute path of a folder")
        yield from [entry] if _is_lab(entry) and (entry / "lab.toml").exists() else entry.iterdir()


@cache
def _found(variable: str) -> tuple[LabFolder, ...]:
    found: dict[str, LabFolder] = {}
    for path in filter(_is_lab, [*paths.SHARE.iterdir(), *_named_by(variable)]):
        first = found.setdefault(path.name, LabFolder(path))
        if not path.samefile(first.path):
            raise InputError(f"MPILAB_LABS: {path} has the name of {first.path}; rename it")
    return tuple(sorted(found.values(), key=lambda lab: (not lab.is_released, lab.name)))


def all_labs() -> tuple[LabFolder, ...]:
    """The released ones first. Nothing in them has been read, so none can fail."""
    return _found(os.environ.get("MPILAB_LABS", ""))


def in_order(labs: Iterable[LabFolder]) -> list[LabFolder]:
    return sorted(labs, key=lambda lab: (lab.settings.order, not lab.is_released, lab.name))


def in_kit_order(labs: Iterable[LabFolder]) -> list[LabFolder]:
    """Those that students are told to start with come first."""
    return sorted(in_order(labs), key=lambda lab: not lab.settings.kit.start)


def add_lab_argument(parser: argparse.ArgumentParser) -> None:
    def in_full(name: str) -> str:
        return "lab_" + name.removeprefix("lab_").rstrip("/")

    names = [lab.name for lab in all_labs()]
    about = "only this lab; may be repeated"
    parser.add_argument("--lab", action="append", type=in_full, choices=names, help=about)


def chosen_labs(names: Sequence[str] | None) -> list[LabFolder]:
    return in_order(lab for lab in all_labs() if not names or lab.name in names)


def runnable(labs: Iterable[LabFolder]) -> Iterator[LabFolder]:
    """The suite's build makes no program of a lab that lies outside its tree."""
    for lab in labs:
        if lab.path.parent == paths.SHARE or lab.program.exists():
            yield lab
        else:
            print(f"warning: {lab.name} is left out: there is no {lab.program}", file=sys.stderr)


def lab_around(rubric: Path) -> LabFolder | None:
    """The lab in whose folder, or rubrics/, the file lies."""
    folder = rubric.parent.resolve()
    folder = folder.parent if folder.name == "rubrics" else folder
    for lab in all_labs():
        if lab.path.resolve() == folder:
            return lab
    return LabFolder(folder) if _is_lab(folder) and (folder / "lab.toml").is_file() else None
