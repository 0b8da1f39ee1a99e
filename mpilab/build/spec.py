"""What to build and how: a project, the instructor's policy, and the options of one variant."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

from mpilab.basics.errors import InputError, UsageError
from mpilab.build.files import (
    MAKEFILES,
    Files,
    get_language,
    has_main,
    normalize_build_files,
    read_directory,
    read_with_includes,
)
from mpilab.build.toolchain import MPI_WRAPPERS

ZEROED_MEMORY = "MPILAB_ZEROED"  # the patch under which uninitialised memory holds zeros


@dataclass(frozen=True)
class BuildSpec:
    """How files become a program: by a shell `command` or, without one, from `sources`."""

    command: str = ""
    program: str = ""  # the file that the build makes; if empty, its only executable
    sources: Sequence[str] = ()
    flags: Sequence[str] = ()

    @property
    def is_cmake(self) -> bool:
        """Whether `command` is `cmake` with only -D options, which then also builds, in build/."""
        words = self.command.split()
        return words[:1] == ["cmake"] and all(word.startswith("-D") for word in words[1:])


@dataclass(frozen=True)
class BuildPolicy:
    """The `[build]` table of a rubric."""

    flags: Sequence[str] = ()
    standards: Sequence[str] = ()  # values of -std, to try in order
    strict: bool = False  # apply no compatibility fix, and keep -Werror


@dataclass(frozen=True)
class CompileOptions:
    """One variant of a program. The compiler wrappers apply these under make and CMake too."""

    optimized: bool = True  # if false, -O0 overrides the build's own level
    poisoned: bool = False  # uninitialised memory holds a pattern: see native/fresh_memory.c
    patches: tuple[str, ...] = ()  # the macros that enable sections of native/mends.h
    warnings: bool = False  # with the data-flow warnings, which need some optimisation
    simulated: bool = False  # a module for the simulator, and not an executable
    counted: bool = False  # it counts its work and memory: see tracer/usage/
    # These two are for a program that runs under the tracer: see tracer/checks/.
    sanitized: bool = False
    typed: bool = False


CHECKED = CompileOptions(sanitized=True, typed=True)


@dataclass(frozen=True)
class Project:
    files: Files
    spec: BuildSpec
    root: Path | None = None  # where the files are compiled in place; by default they are copied


def infer_spec(files: Files) -> BuildSpec:
    """Prefers CMake to make, and either to compiling the sources directly."""
    if "CMakeLists.txt" in files:
        return BuildSpec("cmake")
    if any(name in files for name in MAKEFILES):
        return BuildSpec("make")
    sources = [name for name in files if get_language(name)]
    return BuildSpec(sources=[name for name in sources if "/" not in name] or sources)


def _select_sources(path: Path, files: Files, sources: Sequence[str], program: str) -> list[str]:
    mains = [name for name in sources if has_main(files[name])]
    selected = [name for name in mains if PurePosixPath(name).stem == program] or mains
    if not mains:
        raise InputError(f"{path}: it has no Makefile, CMakeLists.txt or source with a main")
    if len(selected) > 1:
        raise InputError(f"{path}: {', '.join(mains)} each have a main; choose with --executable")
    return [name for name in sources if name not in mains or name in selected]


def load_project(path: Path, requested: BuildSpec) -> Project:
    """Reads a source file or a directory. `requested` holds the user's command-line options."""
    if not path.is_dir():
        spec = BuildSpec(sources=[path.name], flags=requested.flags)
        return Project(read_with_includes(path), spec, path.absolute().parent)
    files = normalize_build_files(read_directory(path))
    spec = requested if requested.command else infer_spec(files)
    if not spec.command:
        sources = _select_sources(path, files, spec.sources, requested.program)
        return Project(files, BuildSpec(sources=sources, flags=requested.flags))
    if requested.flags:
        raise UsageError(f"-D is for sources, and {path} is built by '{spec.command}'")
    return Project(files, replace(spec, program=requested.program))


def _sort_by_module_use(sources: Sequence[str], files: Files) -> list[str]:
    """Puts each Fortran module before the sources that use it."""

    def find_modules(keyword: bytes, source: str) -> list[bytes]:
        return re.findall(rb"(?m)^\s*" + keyword + rb"[\s:]+(\w+)", files.get(source, b"").lower())

    providers = {module: source for source in sources for module in find_modules(b"module", source)}
    dependencies = {
        source: {providers.get(module, source) for module in find_modules(b"use", source)}
        - {source}
        for source in sources
    }
    try:
        graph = {source: sorted(required) for source, required in dependencies.items()}
        return list(TopologicalSorter(graph).static_order())
    except CycleError:
        return list(sources)


def select_linker(languages: set[str]) -> str:
    """Returns the name of the MPI wrapper that links objects in `languages`."""
    return MPI_WRAPPERS[
        "fortran" if "fortran" in languages else "c" if languages == {"c"} else "c++"
    ]


def expand_command(spec: BuildSpec) -> str:
    return f"{spec.command} -S . -B build && cmake --build build" if spec.is_cmake else spec.command


def create_compile_script(project: Project, output: str, *, c_as_cxx: bool = False) -> str:
    """Returns the shell commands that compile `project.spec.sources` and link `output`."""
    spec, commands = project.spec, []
    flags = ["-O2", "-I.", *spec.flags]
    inputs = []
    for source in _sort_by_module_use(spec.sources, project.files):
        language = get_language(source) or "c++"
        language = "c++" if c_as_cxx and language == "c" else language
        path = os.path.join(project.root or ".", source)  # so that no name is taken for an option
        # GCC does not know suffixes such as .Cpp.
        words = [path] if language == "fortran" else ["-x", language, path, "-x", "none"]
        inputs.append((language, words))
    languages = {language for language, _ in inputs}
    link_inputs = [word for _, words in inputs for word in words]
    if len(languages) > 1:
        link_inputs = [f"mpilab-{index}.o" for index in range(len(inputs))]
        for (language, words), object_file in zip(inputs, link_inputs, strict=True):
            commands.append([MPI_WRAPPERS[language], *flags, "-c", *words[:3], "-o", object_file])
        if languages >= {"fortran", "c++"}:
            link_inputs.append("-lstdc++")
    commands.append([select_linker(languages), *flags[:2], *link_inputs, *spec.flags, "-o", output])
    return " && ".join(map(shlex.join, commands))


def format_manual_command(spec: BuildSpec) -> str:
    """Returns the command with which a user builds the program without mpilab."""
    if spec.command:
        return expand_command(spec)
    linker = select_linker({get_language(source) or "c++" for source in spec.sources})
    output = ["-o", spec.program] if spec.program else []
    return shlex.join([linker, "-O2", *spec.sources, *output, *spec.flags, "-lm"])
