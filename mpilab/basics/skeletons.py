"""Cuts a single-file skeleton from a lab's plain program. docs/instructor.md has the markers."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from mpilab.basics import paths
from mpilab.basics.errors import InputError

_MAINS = ("main.cpp", "c/main.c", "exercises/*.c*")
_COMPILERS = {".cpp": "mpicxx", ".c": "mpicc"}
_OPENING_COMMENT = re.compile(r"\A(?://.*\n)+\n")
_OWN_INCLUDE = re.compile(r'^#include "(.+)".*\n', re.MULTILINE)
_SYSTEM_INCLUDE = re.compile(r"^#include <(.+)>.*\n", re.MULTILINE)
_FEATURE_MACRO = re.compile(r"^#define _\w+_SOURCE\b.*\n", re.MULTILINE)
_SUITE_ONLY = re.compile(
    r"^(#pragma once|namespace mpilab \{|\}  // namespace mpilab|using namespace mpilab;)\n",
    re.MULTILINE,
)
_DECLARATION = re.compile(r"^(?://.*\n)*\w[^\n=(]* (\w+)\([^;{]*\);\n", re.MULTILINE)
_MARKER = re.compile(r"/[/*]\s*((?i:(BEGIN|END)[ _-]*SOLUTION)|UNTIL THEN)")
_BLOCK_MARKER = re.compile(
    r"(?m)^( *)/\* *((?:BEGIN SOLUTION|END SOLUTION|UNTIL THEN)(?:(?!\*/).)*?) *\*/$"
)
_SOLUTION = re.compile(
    r"^(?P<indent> *)// BEGIN SOLUTION(?: (?P<number>\d+))?: (?P<task>.*\n(?: *//   .*\n)*)"
    r"(?P<stand_in>(?: *// UNTIL THEN: .*\n)*)"
    r"(?P<code>(?:(?!.*// BEGIN SOLUTION).*\n)*?) *// END SOLUTION\n",
    re.MULTILINE,
)
_CODE_SPAN = re.compile(r"`[^`]{1,40}`")
_GLUE = "\0"  # for the spaces at which a line must not break
_WIDTH = 100


def _as_written(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file}: this is not UTF-8 text; save it as UTF-8") from error


def _read(file: Path) -> str:
    """A marker that is not understood would put the solution in the kit."""
    text = "".join(f"{line.rstrip()}\n" for line in _as_written(file).expandtabs(4).splitlines())
    text = _BLOCK_MARKER.sub(r"\1// \2", text)
    rest = _SOLUTION.sub(lambda block: "\n" * block[0].count("\n"), text)
    for number, line in enumerate(rest.splitlines(), 1):
        if _MARKER.search(line):
            raise InputError(
                f"{file}: line {number}: a solution must lie between the lines "
                "'// BEGIN SOLUTION 1: what to do' and '// END SOLUTION'"
            )
    return text


def holds_solution(contents: bytes) -> bool:
    return bool(re.search(rb"(?im)^\s*/[/*]\s*BEGIN[ _-]*SOLUTION", contents))


def _build_line(main: Path) -> re.Pattern[str]:
    """Such as `//   mpicc steps.c main.c -o Name -lm`, in the language of `main`."""
    suffix = main.suffix if main.suffix in _COMPILERS else ".cpp"
    return re.compile(
        rf"^(?P<compiler>// +{_COMPILERS[suffix]} )(?P<files>(?:\S+\{suffix} )+)"
        r"-o (?P<program>\S+)(?P<libraries>(?: -l\S+)*)$",
        re.MULTILINE,
    )


def sources(lab: Path) -> dict[str, Path]:
    """The lab's skeletons by name, each with the file that it is cut from."""
    if drivers := sorted(lab.glob("starter/*.cpp")):
        return {driver.name: driver for driver in drivers}
    return {
        Path(build["program"]).name + main.suffix: main
        for main in (file for pattern in _MAINS for file in sorted(lab.glob(pattern)))
        if main.is_file() and (build := _build_line(main).search(_read(main)))
    }


def _included(name: str, by: Path) -> Path:
    # A driver written for release 0.1 names the files of common/ without their group.
    grouped = paths.SHARE.glob(name.replace("common/", "common/*/"))
    for file in (by.parent / name, paths.SHARE / name, *grouped):
        if file.is_file():
            return file.resolve()
    raise InputError(f"{by}: there is no file {name}")


def _with_includes(file: Path, seen: set[Path]) -> Iterator[Path]:
    if file not in seen:
        seen.add(file)
        for name in _OWN_INCLUDE.findall(_read(file)):
            yield from _with_includes(_included(name, file), seen)
        yield file


def _plain_program(main: Path, names: list[str]) -> str:
    """The files of the build line, in its order, each after the headers that it needs."""
    seen: set[Path] = set()
    files = [file for name in names for file in _with_includes(_included(name, main), seen)]
    if main not in files:
        compiler = _COMPILERS.get(main.suffix, "mpicxx")
        raise InputError(f"{main}: its line with {compiler} must name {main.name}")
    # An algorithm file opens by explaining the solution.
    texts = {file: _OPENING_COMMENT.sub("", _read(file)) for file in files}
    code = "".join(text for file, text in texts.items() if file.suffix in _COMPILERS)

    def if_needed(declaration: re.Match[str]) -> str:
        """It is needed if the function is called, on an indented line, before it is defined."""
        first = re.search(rf"(?m)^(?! *//).*\b{declaration[1]}\(", code)
        return declaration[0] if first and first[0].startswith(" ") else ""

    return "\n".join(
        text if file.suffix in _COMPILERS else _DECLARATION.sub(if_needed, text)
        for file, text in texts.items()
    )


def _starter_program(driver: Path) -> str:
    *included, _ = _with_includes(driver, set())
    return "\n".join([*map(_read, included), _OPENING_COMMENT.sub("", _read(driver))])


def _cut(block: re.Match[str], solved: bool, up_to: int) -> str:
    indent, number = block["indent"], block["number"]
    task = " ".join(re.sub(r"(?m)^ *//", "", block["task"]).split())
    if not number:
        return block["code"] if solved else f"{indent}// TODO: {task}.\n"
    if solved or int(number) <= up_to:
        return block["code"]
    if task == "helpers":
        return ""
    margin = f"{indent}// "
    lines = textwrap.fill(
        f"TODO {number}: {_CODE_SPAN.sub(lambda span: span[0].replace(' ', _GLUE), task)}",
        _WIDTH,
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
    ).replace(_GLUE, " ")
    return f"{lines}\n{block['stand_in'].replace('// UNTIL THEN: ', '')}"


def cut(file: Path, *, solved: bool) -> str:
    """One C, C++ or header file, in which only the marked blocks change.

    Each becomes its TODO and stand-in or, if `solved`, its code without the markers.
    """
    text = _read(file)
    lines = _as_written(file).splitlines(keepends=True)
    for block in reversed(list(_SOLUTION.finditer(text))):
        first, code, end = (
            text.count("\n", 0, place) for place in (block.start(), *block.span("code"))
        )
        todo = _cut(block, False, 0)
        if lines[first].lstrip().startswith("/*"):  # C89 has no other comments
            todo = re.sub(r"(?m)^( *)// (.*)", r"\1/* \2 */", todo)
        lines[first : end + 1] = lines[code:end] if solved else [todo]
    return "".join(lines)


def skeleton(source: Path, *, solved: bool, up_to: int = 0) -> str:
    """Unless it is `solved`, only the TODOs with numbers `up_to` that one are done."""
    source = source.resolve()
    opening = _OPENING_COMMENT.match(_read(source))
    heading = opening[0].rstrip() if opening else ""
    build = _build_line(source).search(heading)
    if build and source.parent.name != "starter":
        code = _plain_program(source, build["files"].split())
        alone = rf"\g<compiler>\g<program>{source.suffix} -o \g<program>\g<libraries>"
        heading = build.re.sub(alone, heading)
    else:
        code = _starter_program(source)
        heading += "" if solved else "\n//\n// Your work is marked TODO."
    code = _SUITE_ONLY.sub("", _OWN_INCLUDE.sub("", code))
    code = _SOLUTION.sub(lambda block: _cut(block, solved, up_to), code)
    headers = sorted(set(_SYSTEM_INCLUDE.findall(code)), key=lambda name: (name != "mpi.h", name))
    includes = "".join(f"#include <{name}>\n" for name in headers)
    # A macro such as _GNU_SOURCE works only before the first header.
    features = "".join(dict.fromkeys(_FEATURE_MACRO.findall(code)))
    code = _FEATURE_MACRO.sub("", _SYSTEM_INCLUDE.sub("", code))
    whole = f"{heading}\n\n{features}{includes}\n{code}"
    return re.sub(r"\n{3,}", "\n\n", whole).strip() + "\n"
