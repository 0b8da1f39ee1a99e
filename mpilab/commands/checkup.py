"""The checks of mpilab doctor. Each tries the real thing, and says how to mend it."""

import importlib.util
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mpilab import launch
from mpilab.basics import edition, machine, paths
from mpilab.basics.errors import InputError
from mpilab.basics.process import Limits, Result, run_process
from mpilab.build import toolchain
from mpilab.build.spec import BuildPolicy, BuildSpec, Project
from mpilab.commands import remedies
from mpilab.grading import sandbox
from mpilab.grading.rubric import Allowance, Rubric
from mpilab.grading.runner import Runner
from mpilab.launch import simulator

_PROBE = paths.PRIVATE / "print_world"
_PROBE_SOURCE = toolchain.NATIVE_DIRECTORY / "print_world.cpp"
_LIMITS = Limits(seconds=30)


@dataclass(frozen=True)
class Diagnosis:
    name: str
    state: Literal["ok", "warning", "problem"]  # after a warning the labs still work
    found: str
    remedy: str = ""
    lost: str = ""  # what does not work until then


@dataclass(frozen=True)
class World:
    """What one rank of the probe saw."""

    ranks: int
    host: str
    library: str


def _worlds(result: Result) -> list[World]:
    lines = re.findall(r"^world (\d+) on (.*) with (.*)$", result.stdout, re.MULTILINE)
    return [World(int(ranks), host, " ".join(name.split())) for ranks, host, name in lines]


def _why_failed(result: Result) -> str:
    if result.stopped:
        return f"it had not finished after {_LIMITS.seconds} s"
    lines = (line.strip() for line in (result.stderr + result.stdout).splitlines())
    return next((line for line in lines if line.strip("-=")), f"its status was {result.status}")


def _library_of(program: Path) -> str:
    result = run_process([program], _LIMITS)
    if not (result.ok and _worlds(result)):
        raise InputError(f"an MPI program does not start: {_why_failed(result)}")
    return _worlds(result)[0].library


def _mpi() -> Diagnosis:
    try:
        return Diagnosis("MPI", "ok", _library_of(_PROBE))
    except (InputError, OSError) as error:
        return Diagnosis("MPI", "problem", str(error), remedies.for_mpi())


def _build_probe(directory: Path) -> Path:
    command = toolchain.create_compile_command(_PROBE_SOURCE, directory / "probe")
    if not (result := run_process(command, Limits(120))).ok:
        raise InputError(_why_failed(result))
    return directory / "probe"


def _compiler(library: str) -> Diagnosis:
    try:
        with tempfile.TemporaryDirectory(prefix="mpilab-doctor-") as scratch:
            own = _library_of(_build_probe(Path(scratch)))
    except (InputError, OSError) as error:
        remedy = remedies.install("g++ and the MPI's headers", ["g++", *paths.MPI_PACKAGES])
        return Diagnosis("compiler", "problem", f"{paths.MPICXX} does not work: {error}", remedy)
    if own != library:
        found = f"{paths.MPICXX} builds for {own}, but the labs use {library}"
        return Diagnosis("compiler", "problem", found, f"restore that compiler, {remedies.REBUILD}")
    compiler, cmake = toolchain.get_compiler("c++"), toolchain.get_cmake()
    summary = f"{paths.MPICXX} builds an MPI program that runs, with {compiler.path} "
    summary += f"{compiler.version}; CMake is {cmake.version or 'not installed'}"
    if compiler.is_current and cmake.is_current:
        return Diagnosis("compiler", "ok", summary)
    lost = f"the same marks as on a machine with GCC {paths.MIN_GCC} and CMake {paths.MIN_CMAKE}"
    return Diagnosis(
        "compiler", "warning", summary, f"run {toolchain.format_install_command()}", lost
    )


def _comes_with(library: str, launcher: launch.Launcher) -> bool:
    """Whether the library is MPICH, and the launcher is that release's own."""
    said = run_process([launcher.command[0], "--version"], _LIMITS).stdout
    hydra = re.search(r"HYDRA build details:\s+Version:\s+(\S+)", said)
    return bool(hydra and library.split()[:3] == ["MPICH", "Version:", hydra[1]])


def _launcher(name: str, launcher: launch.Launcher, library: str, remedy: str) -> Diagnosis:
    command = shlex.join(launcher.words(2))
    try:
        result = launch.run(launch.Job(2, [_PROBE], limits=_LIMITS, launcher=launcher))
    except OSError as error:
        return Diagnosis(name, "problem", f"{command} cannot run: {error.strerror}", remedy)
    worlds = _worlds(result)
    if [world.ranks for world in worlds] == [1, 1]:
        found = f"{command} starts 2 separate one-rank jobs"
        if launcher.is_local and _comes_with(library, launcher):
            found += ", although it is this MPICH's own launcher; Ubuntu 24.04's has that fault"
            return Diagnosis(name, "problem", found, remedies.USE_OPEN_MPI)
        return Diagnosis(name, "problem", f"{found}, so it does not belong to {library}", remedy)
    if not result.ok or [world.ranks for world in worlds] != [2, 2]:
        return Diagnosis(name, "problem", f"{command} fails: {_why_failed(result)}", remedy)
    hosts = " and ".join(sorted({world.host for world in worlds}))
    return Diagnosis(name, "ok", f"{command} starts one job of 2 ranks, on {hosts}")


def _launchers(launcher: launch.Launcher, library: str) -> Iterator[Diagnosis]:
    if launcher.is_local:
        remedy = remedies.install(f"the launcher of {library}", paths.MPI_PACKAGES)
        remedy += f", {remedies.REBUILD}"
    else:
        remedy = (
            f"check that each host can be reached and has {paths.PREFIX}, and that the launcher "
            f"suits {library}; for srun, try the choices of srun --mpi=list"
        )
    yield (own := _launcher("launcher", launcher, library, remedy))

    # The lab sheets tell students to type mpirun.
    remedy = remedies.for_mpirun()
    if own.remedy == remedies.USE_OPEN_MPI:
        yield Diagnosis("mpirun", "warning", "not checked", "mend the launcher first")
    elif typed := shutil.which("mpirun", path=paths.USERS_PATH):
        yield _launcher("mpirun", launch.Launcher((typed,)), library, remedy)
    else:
        yield Diagnosis("mpirun", "warning", "there is none on PATH", remedy)


def _cores() -> Diagnosis:
    if machine.cores() > 1:
        return Diagnosis("cores", "ok", machine.description())
    found = "there is one, so ranks take turns and no speed-up can show"
    return Diagnosis(
        "cores", "warning", found, "ask for more, or simulate a cluster with --cluster"
    )


def _python() -> Diagnosis:
    missing = [name for name in paths.PYTHON_MODULES if not importlib.util.find_spec(name)]
    if not missing:
        return Diagnosis("Python", "ok", f"it has {', '.join(paths.PYTHON_MODULES)}")
    remedy = remedies.install("them", [paths.PYTHON_PACKAGES[name] for name in missing])
    return Diagnosis("Python", "problem", f"it lacks {', '.join(missing)}", remedy)


def _simgrid() -> Diagnosis:
    if reason := simulator.why_unavailable():
        lost = "--cluster, a report's simulated sections, and marks for simulated speed-up"
        return Diagnosis("SimGrid", "warning", reason, remedies.for_simgrid(), lost)
    return Diagnosis("SimGrid", "ok", "clusters can be simulated")


def _sandbox() -> Diagnosis:
    if not shutil.which(paths.MPICXX):
        return Diagnosis("sandbox", "warning", "not checked", "mend the compiler first")
    if reason := sandbox.why_unavailable():
        if edition.FOR_STUDENTS:
            return Diagnosis("sandbox", "ok", "there is none, and your own programs need none")
        lost = "safe grading; grade only programs that you trust, such as yours, with --no-sandbox"
        return Diagnosis("sandbox", "warning", reason, remedies.for_sandbox(reason), lost)
    if problem := _find_confined_tool_problem():
        summary = f"an MPI program cannot be built, run and traced in it: {problem}"
        remedy = (
            "fix the problems above or, if there are none, put the compiler itself first on PATH"
        )
        return Diagnosis("sandbox", "problem", summary, remedy, "grading")
    return Diagnosis("sandbox", "ok", "bubblewrap builds, runs and traces an MPI program")


def _find_confined_tool_problem() -> str | None:
    """Uses both compilers and CMake as a submission's build would, in the grader's sandbox."""
    commands = ["cmake -P /dev/null"] if toolchain.get_cmake().banner else []
    # <iostream> needs the compiler's own version of libstdc++ at run time.
    commands += ["mpicc -c empty.c", "mpicxx -std=c++17 -include iostream probe.cpp -o probe"]
    files = {"empty.c": b"#include <mpi.h>\n", "probe.cpp": _PROBE_SOURCE.read_bytes()}
    rubric = Rubric(Path(), "", [], [], {}, BuildPolicy(), Allowance(seconds=30), [])
    try:
        runner = Runner(rubric, sandbox.open_sandbox(True, []))
        return runner.find_tool_problem(Project(files, BuildSpec(" && ".join(commands))))
    except (InputError, OSError) as error:
        return str(error)


def _similarity() -> Diagnosis:
    from mpilab.grading.course.similarity import TOOL

    if shutil.which(TOOL):
        return Diagnosis("copying", "ok", f"{TOOL} can compare a class's programs")
    lost = "the list of similar programs when a class is graded; the marks are the same"
    found = f"the similarity tester, {TOOL}, is not installed"
    return Diagnosis("copying", "warning", found, remedies.GET_SIMILARITY_TESTER, lost)


def checks(launcher: launch.Launcher) -> Iterator[Diagnosis]:
    yield (mpi := _mpi())
    if mpi.state == "ok":
        yield _compiler(mpi.found)
        yield from _launchers(launcher, mpi.found)
    else:
        for name in ("compiler", "launcher"):
            yield Diagnosis(name, "warning", "not checked", "mend the MPI first")
    for check in (_cores, _python, _simgrid, _sandbox):
        yield check()
    if not edition.FOR_STUDENTS:
        yield _similarity()
