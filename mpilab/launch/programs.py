"""Finds what a user asks to run: a lab's name, a source file, a folder or an executable."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from mpilab.basics import paths
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.process import Limits, run_process
from mpilab.build.builder import Builder, BuildFailure
from mpilab.build.files import get_language
from mpilab.build.spec import CHECKED, BuildPolicy, BuildSpec, CompileOptions, load_project
from mpilab.launch import Launcher
from mpilab.launch.simulator import job as simulated

BUILD_OPTION_HINT = "To change the build command, use --build."
_DEFAULT_SPEC = BuildSpec()


def lab_names() -> list[str]:
    return sorted(path.name for path in paths.SHARE.glob("lab_*") if path.is_dir())


def lab_program(name: str, launcher: Launcher) -> Path:
    if launcher.cluster and launcher.cluster.count_work:
        raise UsageError("--count-work needs a source file or a folder, which it builds to count")
    return simulated.lab_module(name) if launcher.cluster else paths.BIN / name


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--build", metavar="COMMAND", help="builds a folder, such as 'make CC=mpicc heat'")
    add("--executable", metavar="NAME", help="which of a folder's programs is meant")
    add("-D", dest="macros", action="append", metavar="NAME", help="defines a macro in the sources")


def get_requested_spec(args: argparse.Namespace) -> BuildSpec:
    flags = tuple(f"-D{macro}" for macro in args.macros or ())
    return BuildSpec(args.build or "", args.executable or "", flags=flags)


def is_source(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and bool(get_language(path)))


def _build_program(
    path: Path, options: CompileOptions, scratch: Path, requested: BuildSpec
) -> Path:
    """Builds a source file or a directory under `scratch`, and prints the builder's notes."""
    directory = Path(tempfile.mkdtemp(prefix="build-", dir=scratch))
    builder = Builder(load_project(path, requested), directory, BuildPolicy())
    attempt = builder.build(options)
    needs_retry = options == CHECKED and not attempt.executable
    if needs_retry:
        attempt = builder.build(CompileOptions())
    if not (executable := attempt.executable):
        raise InputError(f"{path}: {_format_failure(builder.describe_failure(attempt))}")
    for note in builder.notes:
        print(f"mpilab: {note}", file=sys.stderr)
    if not needs_retry:
        return executable
    if builder.fixes and (checked := builder.build(CHECKED).executable):
        return checked
    # A few valid programs cannot take the macros of typed.h, and some machines have no sanitizer.
    sanitized = builder.build(CompileOptions(sanitized=True)).executable
    unchecked = "C types" if sanitized else "C types and allocations"
    print(f"mpilab: the {unchecked} of the buffers in {path} cannot be checked", file=sys.stderr)
    return sanitized or executable


def _format_failure(failure: BuildFailure) -> str:
    if failure.lacks_program:
        return failure.errors[0] + ("; choose one with --executable" if failure.executables else "")
    message = f"it does not compile: {failure.errors[0]}"
    if failure.advice:
        return f"{message}. {failure.advice} {BUILD_OPTION_HINT}"
    return f"{message}; that line is `{failure.source_line}`" if failure.source_line else message


def own_program(
    path: Path,
    launcher: Launcher,
    scratch: Path,
    requested: BuildSpec = _DEFAULT_SPEC,
    checked: bool = False,
) -> Path:
    """A student's source file or folder, built in `scratch`, or their executable."""
    cluster = launcher.cluster
    if requested.flags and not is_source(path):
        raise UsageError(f"-D is for a source file or a folder, and {path} is neither")
    if (requested.command or requested.program) and not path.is_dir():
        raise UsageError(f"--build and --executable are for a folder, and {path} is none")
    if is_source(path):
        options = CHECKED if checked else CompileOptions()
        if cluster:
            options = CompileOptions(simulated=True, counted=cluster.count_work)
        return _build_program(path, options, scratch, requested)
    if cluster and path.is_file():
        remedy = "give its .cpp file or other source"
        raise InputError(f"{path}: the simulator cannot run a compiled program; {remedy}")
    if not path.is_file():
        raise InputError(f"{path}: there is no such program or source file")
    return path.absolute()


def find_program(
    name: str,
    launcher: Launcher,
    scratch: Path,
    requested: BuildSpec = _DEFAULT_SPEC,
    checked: bool = False,
) -> Path:
    """What the launcher can start. A lab's name comes before a folder's."""
    path = Path(name)
    is_lab = name.removesuffix("_plain") in lab_names()
    is_command = "/" not in name and path.is_dir() and (is_lab or shutil.which(name))
    if requested != _DEFAULT_SPEC or (is_source(path) and not is_command):
        return own_program(path, launcher, scratch, requested, checked)

    found = shutil.which(os.path.abspath(name)) or shutil.which(name, path=paths.BIN)
    if not (found := found or shutil.which(name)):
        if path.is_file():
            raise InputError(f"{name} is not an executable; compile it with mpicxx -g")
        if (
            shutil.which(f"{name}_plain", path=paths.BIN)
            and not (paths.SHARE / name / "tuned").exists()
        ):
            raise InputError(f"{name} has no tuned program; its plain one is {name}_plain")
        if is_lab:
            raise InputError(f"{name} {paths.NOT_BUILT}")
        raise InputError(f"{name}: there is no such program; the labs are {', '.join(lab_names())}")
    if not launcher.cluster:
        return Path(found)
    if path.name in lab_names() and os.path.samefile(found, paths.BIN / path.name):
        return lab_program(path.name, launcher)
    return own_program(Path(found), launcher, scratch)


def _python_with_mpi4py(script: str) -> str:
    has_it = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('mpi4py'))"
    for python in filter(None, [shutil.which("python3"), shutil.which("python"), sys.executable]):
        if run_process([python, "-c", has_it], Limits()).ok:
            return python
    raise InputError(f"{script}: no python3 on PATH has mpi4py; install one for {paths.MPIEXEC}")


def find_command(
    args: argparse.Namespace, launcher: Launcher, scratch: Path, checked: bool = False
) -> list[str | Path]:
    """With its arguments. `-m mpi4py` ends the job when a rank raises an exception."""
    if Path(args.program).suffix != ".py" or not Path(args.program).is_file():
        return [
            find_program(args.program, launcher, scratch, get_requested_spec(args), checked),
            *args.args,
        ]
    if launcher.cluster:
        raise InputError(f"{args.program}: the simulator cannot run a Python program")
    script = os.path.abspath(args.program)
    return [_python_with_mpi4py(args.program), "-m", "mpi4py", script, *args.args]
