"""Selects the compilers and the CMake that build users' programs."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mpilab.basics import paths

NATIVE_DIRECTORY = Path(__file__).parents[1] / "native"
MPI_WRAPPERS = {"c": "mpicc", "c++": "mpicxx", "fortran": "mpifort"}
_INSTALLED_DIRECTORY = paths.PREFIX / "lib/mpilab-toolchain/bin"  # see setup/toolchain.sh
_VARIABLE_SUFFIXES = {"c": "CC", "c++": "CXX", "fortran": "FC"}
_QUERY_TIMEOUT_SECONDS = 60

Version = tuple[int, ...]


@dataclass(frozen=True)
class Tool:
    path: str  # only a name if the tool is not installed
    banner: str = ""  # the first line of its version output; empty if it does not run
    is_current: bool = False  # whether it has the version that mpilab requires
    data_directory: str = ""

    @property
    def version(self) -> str:
        return ".".join(map(str, _parse_version(self.banner)))


def run_query(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
    """Returns the standard output and then the standard error of a tool, or "" if it fails."""
    try:
        result = subprocess.run(
            command,
            cwd="/",
            env={**(environment or os.environ), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_QUERY_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(result.stdout + result.stderr)


def _parse_version(text: str) -> Version:
    match = re.search(r"(?<![\w.-])\d+(\.\d+)*", re.sub(r"\(.*?\)", "", text))
    return tuple(map(int, match[0].split("."))) if match else ()


def _find_executables(names: Iterable[str | Path]) -> Iterator[str]:
    return (os.path.abspath(path) for name in names if (path := shutil.which(name)))


def _select_current(tools: Iterable[Tool], name: str) -> Tool:
    """Returns the first current tool, or else the first that runs."""
    fallback = Tool(name)
    for tool in tools:
        if tool.is_current:
            return tool
        fallback = fallback if fallback.banner else tool
    return fallback


def _describe_compiler(path: str) -> Tool:
    output = run_query([path, "--version"])
    banner, is_gcc = output.partition("\n")[0], "Free Software Foundation" in output
    return Tool(path, banner, is_gcc and _parse_version(banner) >= _parse_version(paths.MIN_GCC))


def _describe_cmake(path: str) -> Tool:
    output = run_query([path, "-P", NATIVE_DIRECTORY / "describe.cmake"])
    if len(lines := re.findall(r"(?m)^-- (.*)", output)) != 3:
        return Tool(path)
    banner, executable, root = lines
    return Tool(executable, banner, _parse_version(banner) >= _parse_version(paths.MIN_CMAKE), root)


def get_mpi_wrapper(language: str) -> str:
    """Returns the path of this build's mpicc, mpicxx or mpifort."""
    path = Path(paths.MPICXX)
    if language == "c++":
        return str(path)
    return str(path.with_name(re.sub(r"mpi(cxx|c\+\+|CC)", MPI_WRAPPERS[language], path.name)))


@cache
def get_wrapped_command(language: str) -> list[str]:
    """Returns the compiler and the flags that the MPI wrapper for `language` uses by default."""
    return shlex.split(run_query([get_mpi_wrapper(language), "-show"]).partition("\n")[0])


@cache
def get_compiler(language: str) -> Tool:
    """Returns the compiler that MPI's wrapper would run, unless only another is current.

    Fortran keeps the wrapper's compiler, because MPI's module files depend on its version.
    """
    names: list[str | Path]
    if language == "fortran":
        return _describe_compiler(
            next(_find_executables([*get_wrapped_command(language)[:1], "gfortran"]), "gfortran")
        )
    if language == "c++":
        names = [*get_wrapped_command(language)[:1], _INSTALLED_DIRECTORY / "g++", paths.CXX, "g++"]
    else:
        cxx = Path(get_compiler("c++").path)
        sibling = re.sub(r"[gc]\+\+", "gcc", cxx.name)
        names = [cxx.with_name(sibling), "gcc"] if sibling != cxx.name else ["gcc"]
    return _select_current(map(_describe_compiler, _find_executables(names)), str(names[-1]))


@cache
def get_cmake() -> Tool:
    """Returns the CMake on PATH, unless only another is current."""
    candidates = _find_executables(["cmake", _INSTALLED_DIRECTORY / "cmake", paths.CMAKE])
    return _select_current(map(_describe_cmake, candidates), "cmake")


def format_install_command() -> str:
    """Returns the shell command that installs the current GCC and CMake for this copy of mpilab."""
    command = shlex.quote(str(paths.BIN / "mpilab-install-toolchain"))
    return command if os.access(paths.PREFIX / "lib", os.W_OK) else f"sudo {command}"


def describe_outdated_compiler() -> str:
    """Returns a warning in whole sentences if no current GCC is installed, and otherwise ""."""
    if (compiler := get_compiler("c++")).is_current:
        return ""
    return (
        f"The compiler here is {compiler.banner}, and marks are given with GCC {paths.MIN_GCC}, so "
        f"they may differ. To install that, run `{format_install_command()}`."
    )


def get_mpi_environment(language: str) -> list[str]:
    """Returns the NAME=VALUE settings that make MPI's wrapper run the selected compiler."""
    suffix, compiler = _VARIABLE_SUFFIXES[language], get_compiler(language).path
    return [f"{mpi}_{suffix}={compiler}" for mpi in ("MPICH", "OMPI")]


@cache
def get_runtime_directory() -> Path:
    """Returns the directory of the compiler's libstdc++, libgomp and libasan."""
    library = run_query([get_compiler("c++").path, "-print-file-name=libstdc++.so.6"])
    return Path("/usr/lib", library.partition("\n")[0]).resolve().parent


def has_system_runtime() -> bool:
    """Whether the loader finds the compiler's runtime in a default directory."""
    return bool(re.fullmatch(r"(/usr)?/lib(64)?(/\w+-linux-gnu)?", str(get_runtime_directory())))


def get_rpath_flags() -> list[str]:
    """Returns the linker flags with which a program loads this compiler's runtime and this MPI.

    The runtime comes first, because MPI's directory may hold an older libstdc++.
    """
    directories = [word[2:] for word in get_wrapped_command("c++") if word.startswith("-L")]
    if not has_system_runtime():
        directories.insert(0, str(get_runtime_directory()))
    return [flag for path in directories for flag in ("-Xlinker", "-rpath", "-Xlinker", path)]


def create_compile_command(source: Path, output: Path, flags: Sequence[str] = ()) -> list[str]:
    """Returns the plain mpicc or mpicxx command for `source`, without the builder's wrappers."""
    language = "c" if source.suffix == ".c" else "c++"
    compiler = ["env", *get_mpi_environment(language), get_mpi_wrapper(language)]
    return [*compiler, *flags, str(source), *get_rpath_flags(), "-o", str(output)]


@cache
def get_fingerprint() -> str:
    """Returns a digest of the path and the version of each tool on which a score can depend."""
    tools = [*map(get_compiler, MPI_WRAPPERS), get_cmake()]
    mpi_version = run_query([paths.MPIEXEC, "--version"])
    return hashlib.sha256(ascii([tools, paths.MPIEXEC, mpi_version]).encode()).hexdigest()
