"""Reads, classifies and writes the files of a user's program."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from mpilab.basics.errors import InputError

Files = Mapping[str, bytes]  # by relative path
LANGUAGES = {".c": "c"} | dict.fromkeys((".cpp", ".cc", ".cxx"), "c++")
LANGUAGES |= dict.fromkeys((".f90", ".f95", ".f03", ".f08", ".f", ".for"), "fortran")
HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".inc", ".ipp", ".tpp")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
ELF_MAGIC = b"\x7fELF"
_MAX_FILE_BYTES = 8 << 20  # a larger file is data
_MAX_FILE_COUNT = 10_000
_ARTIFACT = re.compile(r"CMakeCache\.txt|CMakeFiles|\..*|.*\.(o|a|so|mod|gch)")
_COMPILER_PATH = re.compile(rb"(?<![^\s=])/[\w./+-]*/(mpi(?:cc|cxx|c\+\+|CC|fort|f90|f77))[.\w]*")
_MAIN = re.compile(rb"(?im)^[ \t]*(?:(?:int|auto|void)\s+)?main\s*\(|^[ \t]*program[ \t]+\w")
_LITERAL_OR_COMMENT = re.compile(
    r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(//[^\n]*|/\*.*?(?:\*/|\Z))""", re.DOTALL
)
_OPENMP_IN_C = re.compile(
    r"""#[ \t]*(?:pragma[ \t]+omp\b|include[ \t]*[<"](?i:omp\.h))"""
    r"""|_Pragma\(\s*"omp|\bomp_get_\w+\("""
)
_OPENMP_IN_FORTRAN = re.compile(r"(?im)^(?:[ \t]*!|[c*])\$omp\b|^[^!\n]*\bomp_lib\b")


def get_language(name: str | Path) -> str | None:
    """Returns c, c++ or fortran for the name of a source file, and None for any other."""
    suffix = PurePosixPath(name).suffix
    return "c++" if suffix == ".C" else LANGUAGES.get(suffix.lower())


def strip_comments(text: str) -> str:
    """Replaces C and C++ comments by spaces, so that line and column numbers do not change."""
    return _LITERAL_OR_COMMENT.sub(
        lambda match: re.sub(r"\S", " ", match[1]) if match[1] else match[0], text
    )


def has_main(code: bytes) -> bool:
    return bool(_MAIN.search(re.sub(rb"(?s)/\*.*?\*/", b"", code)))


def is_build_file(name: str) -> bool:
    return bool(re.search(r"(?i)(^|/)((gnu)?make(file)?\b[^/]*|cmakelists.*)$|\.(mk|cmake)$", name))


def uses_openmp(files: Files) -> bool:
    """Whether a source or header has an OpenMP directive or call outside its comments."""

    def has_openmp(name: str, text: str) -> bool:
        if get_language(name) == "fortran":
            return bool(_OPENMP_IN_FORTRAN.search(text))
        is_code = get_language(name) or name.lower().endswith(HEADER_SUFFIXES)
        return bool(
            is_code and _OPENMP_IN_C.search(text) and _OPENMP_IN_C.search(strip_comments(text))
        )

    return any(has_openmp(name, data.decode("latin-1")) for name, data in files.items())


def normalize_build_files(files: Files) -> dict[str, bytes]:
    """Removes Windows line endings, and other machines' MPI paths, from build files and scripts."""

    def normalize(text: bytes) -> bytes:
        text = text.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        return _COMPILER_PATH.sub(rb"\1", text)

    return {
        name: normalize(data) if is_build_file(name) or name.endswith(".sh") else data
        for name, data in files.items()
    }


def _walk_sources(directory: Path) -> Iterator[Path]:
    for parent, subdirectories, names in os.walk(directory):
        if "CMakeCache.txt" in names and parent != str(directory):
            subdirectories.clear()
            continue
        subdirectories[:] = sorted(name for name in subdirectories if not _ARTIFACT.fullmatch(name))
        yield from (Path(parent, name) for name in sorted(names) if not _ARTIFACT.fullmatch(name))


def read_directory(directory: Path) -> dict[str, bytes]:
    """Returns the files that a build may need, without the artifacts of an earlier build."""
    files = {}
    for path in _walk_sources(directory):
        is_small = path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES
        if is_small and not (data := path.read_bytes()).startswith(ELF_MAGIC):
            files[path.relative_to(directory).as_posix()] = data
        if len(files) > _MAX_FILE_COUNT:
            raise InputError(f"{directory}: it holds more than {_MAX_FILE_COUNT:,} files")
    return files


def read_with_includes(source: Path) -> dict[str, bytes]:
    """Returns `source` and what it includes in any letter case, by paths from its parent."""
    files, pending = dict[str, bytes](), [source]
    while pending:
        path = pending.pop()
        if (name := os.path.relpath(path, source.parent)) in files or not path.is_file():
            continue
        files[name] = path.read_bytes()
        for include in re.findall(rb'#[ \t]*include[ \t]*"([^"\n\0]+)"', files[name]):
            escaped = glob.escape(os.fsdecode(include).replace("\\", "/"))
            pattern = re.sub(
                "[a-zA-Z]", lambda match: f"[{match[0]}{match[0].swapcase()}]", escaped
            )
            pending += [path.parent / match for match in glob.glob(pattern, root_dir=path.parent)]
    return files


def write_directory(directory: Path, files: Files) -> None:
    """Writes every file as executable, because any of them may be a script."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
        (directory / name).chmod(0o755)


def find_executables(directory: Path, name: str = "") -> list[Path]:
    """Returns the executables in `directory` that best match `name`. It follows no link."""
    executables = []
    for parent, subdirectories, names in () if directory.is_symlink() else os.walk(directory):
        subdirectories[:] = sorted(set(subdirectories) - {"CMakeFiles"})
        for path in (Path(parent, file_name) for file_name in sorted(names)):
            if path.is_symlink() or not path.is_file() or _ARTIFACT.fullmatch(path.name):
                continue
            with path.open("rb") as file:
                if file.read(len(ELF_MAGIC)) == ELF_MAGIC:
                    executables.append(path)
    if directory / name in executables:
        return [directory / name]
    return [path for path in executables if not name or path.match(name)]
