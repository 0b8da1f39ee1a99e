"""Writes the compiler wrappers, which come first on a build's PATH.

Whatever a Makefile says, its program then has line tables, uses the selected toolchain and this MPI
or the simulator, and gets the `CompileOptions` of the requested variant.
"""

import shlex
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from mpilab.basics import paths
from mpilab.build import toolchain
from mpilab.build.files import write_directory
from mpilab.build.spec import ZEROED_MEMORY, BuildPolicy, CompileOptions

USAGE_LIBRARY = paths.PRIVATE / "libmpilab_usage.so"
SIMULATOR_LIBRARY = paths.PRIVATE / "libmpilab_simulator.so"
INVOCATION_MARKER = "mpilab-compiler:"  # on standard error, before the language of each invocation
_COMMAND_NAMES = {
    "c": ("mpicc", "cc", "gcc", "clang"),
    "c++": ("mpicxx", "mpic++", "mpiCC", "c++", "g++", "clang++"),
    "fortran": ("mpifort", "mpif90", "mpif77", "gfortran", "f95", "f77"),
}
_COUNTED_ALLOCATORS = ["malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "free"]
_COUNTED_ALLOCATORS += ["_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"]
_POISONED_ALLOCATORS = ["memset", "malloc", "_Znwm", "_Znam"]
# These would keep the tracer out of the program, or hide diagnostics that the builder reads.
_DROPPED_FLAGS = "-s -g0 -static -fsanitize=* -flto* -lmpi -lmpi_* -lmpich* -w -Wfatal-errors"
_WARNINGS_AS_ERRORS = "-Werror -Werror=* -Werror-* -pedantic-errors"
# Given DWARF 5, addr2line can attribute a header's lines to the file that includes it.
_COMMON_FLAGS = ["-gdwarf-4", "-fno-optimize-sibling-calls"]
_COMMON_FLAGS += ["-fno-diagnostics-show-caret", "-fdiagnostics-color=never", "-fmessage-length=0"]
# Every load and store becomes a call that the tracer intercepts, and none is optimised away.
_SANITIZER_FLAGS = shlex.split(
    "-fsanitize=address -fsanitize-recover=address -fno-omit-frame-pointer -fno-plt -O1 "
    "--param=asan-instrumentation-with-call-threshold=0 -fno-tree-dce -fno-tree-dse "
    "-fno-ipa-modref -U_FORTIFY_SOURCE -D_GLIBCXX_SANITIZE_VECTOR"
)
_SCRIPT = """#!/bin/sh
PATH=$MPILAB_PATH
output=program
for word do
  shift
  case $word in
    {dropped}) continue ;;
    -shared) output=${{output:+library}} ;;
    -c|-E|-S|-M|-MM|-fsyntax-only) output= ;;
    --version|-dump*|-print-*) exec {compiler} "$word" ;;
    -show*|--showme*) exec {mpi_wrapper} "$word" ;;
  esac
  set -- "$@" "$word"
done
echo {marker} >&2
if [ "$output" = program ]; then
  {before_link}
  set -- "$@" {program_flags}
fi
[ "$output" ] && set -- "$@" {link_flags}
exec {compiler} {leading_flags} "$@" {trailing_flags}
"""


def _get_leading_flags(language: str, options: CompileOptions, directory: Path) -> list[str]:
    """Returns the flags that the build's own flags can override."""
    flags = []
    if language == "c++" and toolchain.get_compiler(language).is_current:
        # At -O0, GCC 16 aborts on &empty[0] and at the end of a function that lacks its return.
        flags += ["-D_GLIBCXX_NO_ASSERTIONS", "-fno-unreachable-traps"]
    if options.simulated and language == "fortran":
        flags += [f"-I{paths.SIMGRID_INCLUDE}/smpi", "-fPIC", "-fallow-argument-mismatch"]
    elif options.simulated:  # The ranks' copies of the module would share a unique symbol.
        flags += [
            "-fPIC",
            "-fno-gnu-unique",
            f"-I{directory}/simulated",
            f"-I{paths.SIMGRID_INCLUDE}",
        ]
    if options.typed and language != "fortran":
        flags.append(f"-I{directory}/typed")
    return flags


def _get_trailing_flags(
    language: str, options: CompileOptions, policy_flags: Sequence[str], directory: Path
) -> list[str]:
    """Returns the flags that override the build's own."""
    flags = [*_COMMON_FLAGS, *([] if options.optimized else ["-O0", "-g1"]), *policy_flags]
    if options.poisoned and language != "fortran":
        fill = "zero" if ZEROED_MEMORY in options.patches else "pattern"
        flags.append(f"-ftrivial-auto-var-init={fill}")
    if options.patches and language != "fortran":
        flags += [*(f"-D{macro}" for macro in options.patches), "-include", f"{directory}/mends.h"]
    if options.counted:
        flags.append("-fsanitize-coverage=trace-pc")
    if options.counted and options.simulated:  # so that no Makefile can change what work costs
        flags += ["-O2", "-fno-tree-vectorize", "-fno-unroll-loops"]
    if options.sanitized:
        flags += _SANITIZER_FLAGS
    if options.warnings:
        flags += ["-Og", "-g0", "-Wall"]
    return flags


def _get_link_flags(options: CompileOptions) -> list[str]:
    flags = ["-lm"]
    if options.counted:
        flags.append(",--wrap=".join(["-Wl", *_COUNTED_ALLOCATORS]))
        flags += [str(USAGE_LIBRARY), "-Xlinker", "-rpath", "-Xlinker", str(paths.PRIVATE)]
    return flags


def _render_wrapper(
    language: str,
    options: CompileOptions,
    policy: BuildPolicy,
    flags: Sequence[str],
    directory: Path,
) -> bytes:
    backend = toolchain.get_compiler(language).path
    # MPICH's own wrapper starts a process for each argument, so its flags are passed directly.
    mpi_wrapper = toolchain.get_mpi_wrapper(language)
    mpi_flags = [] if options.simulated else toolchain.get_wrapped_command(language)[1:]
    mpi_defaults = [flag for flag in mpi_flags if flag.startswith(("-O", "-f", "-g", "-m"))]
    warning_flags = [] if policy.strict else _WARNINGS_AS_ERRORS.split()
    dropped = [*_DROPPED_FLAGS.split(), *warning_flags]
    policy_flags = [
        flag for flag in policy.flags if not any(fnmatchcase(flag, glob) for glob in warning_flags)
    ]
    before_link, program_flags = [":"], toolchain.get_rpath_flags()
    if language == "fortran":  # -lstdc++ must be that of the C++ compiler
        program_flags.append(f"-L{toolchain.get_runtime_directory()}")
    if options.simulated:
        dropped += ["-march=*", "-mtune=*"]
        program_flags += ["-shared", "-Wl,-z,defs,--no-as-needed,--require-defined=main"]
        program_flags += [str(SIMULATOR_LIBRARY), paths.SIMGRID_LIBRARY]
    if options.poisoned and language != "fortran":
        source, object_file = (f"{directory}/fresh_memory.{suffix}" for suffix in "co")
        before_link = [backend, *(f"-D{macro}" for macro in options.patches), "-fPIC", "-c"]
        before_link += ["-x", language, source, "-o", object_file]
        program_flags += [object_file, ",--wrap=".join(["-Wl", *_POISONED_ALLOCATORS])]
    unoptimized = ["-O0"] if "-O0" in flags and not (options.counted and options.simulated) else []
    leading_flags = _get_leading_flags(language, options, directory)
    trailing_flags = _get_trailing_flags(language, options, policy_flags, directory)
    trailing_flags += [flag for flag in mpi_flags if flag not in mpi_defaults]
    return _SCRIPT.format(
        dropped="|".join(dropped),
        compiler=shlex.quote(backend if mpi_flags or options.simulated else mpi_wrapper),
        mpi_wrapper=shlex.quote(backend if options.simulated else mpi_wrapper),
        marker=f"{INVOCATION_MARKER}{language}",
        before_link=shlex.join(before_link),
        program_flags=shlex.join(program_flags),
        link_flags=shlex.join(_get_link_flags(options)),
        leading_flags=shlex.join([*mpi_defaults, *leading_flags, *flags]),
        trailing_flags=shlex.join([*trailing_flags, *unoptimized]),
    ).encode(errors="surrogateescape")


def _read_support_files(options: CompileOptions) -> dict[str, bytes]:
    """These are copied, because a sandbox hides the suite's own files."""
    sources = {name: toolchain.NATIVE_DIRECTORY / name for name in ("fresh_memory.c", "mends.h")}
    if options.simulated:
        sources["simulated/mpi.h"] = paths.SHARE / "simulator/include/mpi.h"
    if options.typed:
        sources["typed/mpi.h"] = paths.PRIVATE / "typed/mpi.h"
    return {name: path.read_bytes() for name, path in sources.items()}


def write_wrappers(
    directory: Path,
    options: CompileOptions,
    policy: BuildPolicy,
    flags: Mapping[str, Sequence[str]],
    *,
    with_cmake: bool,
) -> None:
    """Writes a wrapper for each language in `flags`, which maps it to further compiler flags."""
    files = _read_support_files(options)
    for language, language_flags in flags.items():
        script = _render_wrapper(language, options, policy, language_flags, directory)
        files |= dict.fromkeys(_COMMAND_NAMES[language], script)
    if with_cmake and (cmake := toolchain.get_cmake()).banner:
        files["cmake"] = f'#!/bin/sh\nexec {shlex.quote(cmake.path)} "$@"\n'.encode()
    write_directory(directory, files)


def create_shell_command(directory: Path, script: str, environment: Sequence[str]) -> list[str]:
    """Returns the command that runs `script` with the wrappers in `directory` first on PATH."""
    settings = 'export MPILAB_PATH="$PATH" PATH="$0:$PATH" CC=cc CXX=c++ FC=gfortran LC_ALL=C'
    return ["sh", "-c", f"{settings} {shlex.join(environment)}\n{script}", str(directory)]
