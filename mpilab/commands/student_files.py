"""What the students' package holds. Every file is asked for by name, so nothing new slips in."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from mpilab.basics import edition, fingerprints, markdown, paths
from mpilab.basics.errors import InputError
from mpilab.basics.labs import LabFolder, all_labs
from mpilab.basics.skeletons import holds_solution
from mpilab.commands.assignment_kit import public_checks
from mpilab.grading.lookup import ASSIGNMENT_FILE, shipped
from mpilab.grading.rubric import Rubric, read_rubric
from mpilab.launch import simulator

SHARE = paths.SHARE.relative_to(paths.PREFIX)
_PROGRAMS = ("bin/mpilab", "bin/mpilab-install-toolchain", "bin/lab_*", "lib/mpilab/**/*")
_TOOLS = (
    "build.json",
    "mpilab/**/*.py",
    "mpilab/native/*",
    "mpilab/templates/*.html",
    "mpilab/templates/player/*",
    "data/*.py",
    "data/[!_]*/*",
    "simulator/include/*",
    "tracer/wrappers/calls.txt",
    "tracer/wrappers/table.py",
)
# The other pages discuss the solutions and their results.
_MANUAL = "student building calls commands findings formats replay report scaling tracing waiting"
_FOR_INSTRUCTORS = [*edition.INSTRUCTORS_COMMANDS, "assignment_kit", "autograder", "grade_class"]
_FOR_INSTRUCTORS += ["kit", "packing", "student_files"]
_FOR_THE_REPORT = ("experiments/*.toml", "sections/*.py", "questions.toml")
_FOR_THE_SUITE = ("benchmarks.py", "demo.py", "samples.py")


def _found(folder: Path, patterns: Iterable[str]) -> Iterator[Path]:
    return (file for pattern in patterns for file in sorted(folder.glob(pattern)) if file.is_file())


def _rubric_files(rubric: Rubric, confine: bool) -> dict[str, bytes]:
    """By their paths from its folder. An assignment loses its reference and its hidden cases."""
    if not any(part.task for part in rubric.parts):
        return rubric.files_to_pack()
    files = public_checks(rubric, confine=confine)
    files[rubric.path.name] = files.pop(ASSIGNMENT_FILE)
    return files


def _lab_files(lab: LabFolder, confine: bool) -> dict[str, bytes]:
    """The Python of a lab that has only an assignment could be its generators, or a solution."""
    rubrics = [read_rubric(path) for path in shipped().values() if path.is_relative_to(lab.path)]
    has_own_checks = any(not part.task for rubric in rubrics for part in rubric.parts)
    own = lab.grading_files() if has_own_checks or lab.settings.timing else [lab.file]
    own = [file for file in own if file.exists() and file.name not in _FOR_THE_SUITE]
    own += _found(lab.path, _FOR_THE_REPORT)
    files = {file.relative_to(lab.path): file.read_bytes() for file in own}
    for rubric in rubrics:
        folder = rubric.path.parent.relative_to(lab.path)
        files |= {folder / name: data for name, data in _rubric_files(rubric, confine).items()}
    files[Path(fingerprints.FILE)] = fingerprints.stored(lab.path)
    return {str(lab.name / name): data for name, data in files.items()}


def _require_whole_build() -> None:
    programs = (lab.program for lab in all_labs() if (lab.path / "tuned").is_dir())
    needed = [each for each in programs if (paths.SHARE / each.name).exists()]
    needed += [simulator.LIBRARY] * (not paths.NO_SIMULATOR)
    for program in (each for each in needed if not each.exists()):
        raise InputError(f"{program} {paths.NOT_BUILT}")


def student_files(*, confine: bool) -> dict[str, bytes]:
    """By their paths from the prefix."""
    _require_whole_build()
    left_out = [paths.SHARE / f"mpilab/commands/{name}.py" for name in _FOR_INSTRUCTORS]
    tools = [file for file in _found(paths.SHARE, _TOOLS) if file not in left_out]
    shared = {str(file.relative_to(paths.SHARE)): file.read_bytes() for file in tools}
    manual = [f"docs/{name}.md" for name in _MANUAL.split()]
    shared |= markdown.standing_alone({name: (paths.SHARE / name).read_bytes() for name in manual})
    for lab in all_labs():
        shared |= _lab_files(lab, confine)
    for name in (name for name, data in shared.items() if holds_solution(data)):
        raise InputError(f"{name} holds a solution, so it must not go into the package; move it")
    programs = _found(paths.PREFIX, _PROGRAMS)
    files = {str(file.relative_to(paths.PREFIX)): file.read_bytes() for file in programs}
    return files | {str(SHARE / name): data for name, data in shared.items()}
