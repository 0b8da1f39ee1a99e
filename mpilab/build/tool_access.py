"""Asks the compilers, CMake, make and MPI which files they use, so that a sandbox can mount those.

Each tool runs once under LD_DEBUG, with which the dynamic loader reports every program and library
that is loaded behind it, wrapper scripts included. GCC's -v adds its search paths.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from mpilab.basics import paths
from mpilab.build import toolchain

# GCC and MPI load these parts of their installation prefix on demand.
_PREFIX_PATTERNS = ["bin", "etc", "include", "lib", "lib64", "libexec", "*-linux-gnu"]
_PREFIX_PATTERNS += ["share/openmpi", "share/pmix", "share/prte"]
# These would add the user's own directories to GCC's search paths.
_SEARCH_VARIABLES = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}
_SANDBOX_VARIABLES = {"HOME", "LC_ALL", "LD_LIBRARY_PATH", "PATH", "PWD", "TMPDIR"}
_ABSOLUTE_PATH = re.compile(r"""(?<![\w}).])/(?!dev/|proc/)[^\s"';)]+""")
_LIBRARY = re.compile(r"(?m)(?:\tcalling init:|^\t\S+ =>) (/.+?)(?: \(0x\w+\))?$")


@dataclass(frozen=True)
class ToolAccess:
    paths: Sequence[Path]  # files and directories; any component may be a symbolic link
    environment: Mapping[str, str]
    programs: Sequence[Path]  # the programs that the tools ran, and their wrapper scripts


def _run_traced_queries(commands: Iterable[Sequence[str | Path]]) -> str:
    environment = {name: os.environ[name] for name in os.environ.keys() - _SEARCH_VARIABLES}
    run_query = partial(toolchain.run_query, environment=environment | {"LD_DEBUG": "libs"})
    with ThreadPoolExecutor() as pool:
        return "\n".join(pool.map(run_query, commands))


def _resolve_commands(names: Iterable[str]) -> list[Path]:
    return [Path(path).absolute() for name in names if (path := shutil.which(name))]


def _parse_programs(output: str) -> list[Path]:
    return _resolve_commands(set(re.findall(r"(?m)\tinitialize program: (.+)", output)))


def _parse_search_paths(output: str) -> Iterator[Path]:
    for search_path in re.findall(r"(?m)^(?:COMPILER|LIBRARY)_PATH=(.*)", output):
        yield from map(Path, search_path.split(":"))
    for block in re.findall(r"(?s)<\.\.\.> search starts here:\n(.*?)End of search list", output):
        yield from (Path(line.strip()) for line in block.splitlines())


def _list_prefix_directories(tool_output: str, mpi_output: str) -> list[Path]:
    """Returns the standard directories of GCC's and MPI's prefixes, unless that is the system's."""
    gcc_prefixes = re.findall(r"\tinitialize program: (/.*?)/lib(?:exec)?/gcc/", tool_output)
    mpi_directories = (program.resolve().parent for program in _parse_programs(mpi_output))
    prefixes = {Path(prefix).resolve() for prefix in gcc_prefixes}
    prefixes |= {directory.parent for directory in mpi_directories if directory.name == "bin"}
    prefixes -= {Path("/"), Path("/usr")}
    return [path for prefix in prefixes for glob in _PREFIX_PATTERNS for path in prefix.glob(glob)]


def _read_scripts(files: Iterable[Path]) -> dict[Path, str]:
    """Returns the text of each script among `files`, and of the scripts that those name."""
    pending, scripts = list(files), dict[Path, str]()
    while pending:
        if (path := pending.pop()) in scripts or not os.path.isfile(path):
            continue
        scripts[path] = ""
        if os.access(path, os.R_OK):
            with path.open("rb") as file:
                head = file.read(1 << 14)
            if head.startswith(b"#!") or path.suffix == ".sh":
                scripts[path] = text = re.sub(r"(?m)^\s*#.*", "", os.fsdecode(head))
                pending += map(Path, _ABSOLUTE_PATH.findall(os.path.expandvars(text)))
    return scripts


def _filter_search_path(variable: str, files: Iterable[Path]) -> list[str]:
    """Returns the entries of `variable` that contain one of `files`, in their original order."""
    directories = {file.parent for file in files}
    return [
        entry for entry in os.environ.get(variable, "").split(":") if Path(entry) in directories
    ]


def _create_environment(
    scripts: Iterable[str], programs: Iterable[Path], libraries: Iterable[Path]
) -> dict[str, str]:
    """Keeps the variables that `scripts` read, and the search paths that lead to the tools."""
    referenced = set(re.findall(r"\$\{?([A-Z_]\w*)", "\n".join(scripts))) - _SANDBOX_VARIABLES
    environment = {name: os.environ[name] for name in referenced & os.environ.keys()}
    search_path = [*_filter_search_path("PATH", programs), os.path.dirname(paths.MPIEXEC)]
    environment["PATH"] = ":".join(dict.fromkeys([*search_path, "/usr/bin", "/bin"]))
    if library_path := _filter_search_path("LD_LIBRARY_PATH", libraries):
        environment["LD_LIBRARY_PATH"] = ":".join(library_path)
    return environment


@cache
def discover_tool_access() -> ToolAccess:
    """Returns the paths and the environment that a confined build or MPI job needs."""
    cc, cxx, fortran = (toolchain.get_compiler(name).path for name in ("c", "c++", "fortran"))
    cmake = toolchain.get_cmake()
    tool_output = _run_traced_queries(
        [
            [cxx, "-v", "-shared", "-xc++", os.devnull, "-o", os.devnull],
            [cc, "-v", "-E", "-xc", os.devnull],
            [fortran, "-v", "-E", "-xf95-cpp-input", os.devnull],
            [cmake.path, "--version"],
            ["make", "--version"],
            ["ldd", paths.PRIVATE / "libmpilab_tracer.so"],
            ["ldd", paths.SMPIMAIN],
        ]
    )
    mpi_output = _run_traced_queries([[paths.MPIEXEC, "--version"], [paths.MPICXX, "-show"]])
    output = f"{tool_output}\n{mpi_output}"
    scripts = _read_scripts(
        _resolve_commands([cc, cxx, fortran, cmake.path, "make", paths.MPIEXEC])
    )
    mpi_wrappers = _resolve_commands(map(toolchain.get_mpi_wrapper, toolchain.MPI_WRAPPERS))
    programs = [*scripts, *mpi_wrappers, *_parse_programs(output)]
    libraries = set(map(Path, _LIBRARY.findall(output)))
    mpi_flags = toolchain.get_wrapped_command("c++") + toolchain.get_wrapped_command("fortran")
    required = {
        *programs,
        *_parse_search_paths(tool_output),
        *_list_prefix_directories(tool_output, mpi_output),
        # A library's plug-ins are in its directory.
        *(path.parent if path.parent.name.startswith("lib") else path for path in libraries),
        *(Path(flag[2:]) for flag in mpi_flags if flag.startswith(("-I", "-L"))),
        *map(Path, (cmake.data_directory, paths.SMPIMAIN, paths.SIMGRID_INCLUDE)),
    }
    existing = sorted(path for path in required if path.is_absolute() and os.path.exists(path))
    return ToolAccess(
        existing, _create_environment(scripts.values(), programs, libraries), programs
    )
