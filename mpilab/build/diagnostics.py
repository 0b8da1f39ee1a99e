"""Parses the output of a build: the compilers', the linker's, make's and CMake's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mpilab.basics.process import Result
from mpilab.build.files import Files
from mpilab.build.wrappers import INVOCATION_MARKER

_MAX_MESSAGE_LENGTH = 300
_LINKER = r"\S*\bld(\.\w+)?: "
_MAKE_ERROR = re.compile(r"(?m)^(\S+):(\d+): (\*\*\* .*)")
_LOCATED = re.compile(
    r"(?P<file>\S[^:]*):(?P<line>\d+):(?P<column>\d+:)? ?(?:\(\.[^)]*\): )?"
    r"(?P<message>(?i:(?:fatal )?error|warning): .*|(?:undefined reference|multiple definition).*)"
)
_CMAKE_ERROR = re.compile(r"CMake Error(?: at (.+):(\d+) \(\w+\)| in .+)?:\s+((?:.|\n  (?=\S))+)")
_CALLER = re.compile(
    r"(?:In file included from| +from)? ?(\S[^:]*):(\d+)(?::\d+: +required from|[,:]$)"
)
_UNLOCATED_ERROR = re.compile(
    r"(?i)\berror\b|undefined reference|multiple definition|cannot find|\*\*\*"
    r"|not found|No such file"
)
_SUMMARY = re.compile(r"collect2|g?make\b.*(Error \d+|Waiting for unfinished)|-- ")
_MISSING_COMMAND = re.compile(
    r"(?m)^(?:g?make(?:\[\d+\])?: (\S+): (?:No such file or directory|Command not found)"
    r"|\S+: (?:line )?\d+: (?:exec: )?(\S+): (?:command )?not found)$"
)


@dataclass(frozen=True)
class Diagnostic:
    message: str  # with its severity, as in "error: 'y' was not declared in this scope"
    file: str = ""  # relative to the project if it is inside
    line: int = 0
    column: str = ""
    language: str = ""  # of the compiler that was running; empty for make and CMake

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_error(self) -> bool:
        return not self.message.lower().startswith("warning")

    def __str__(self) -> str:
        prefix = f"{self.location}:{self.column} " if self.file else ""
        return prefix + self.message[:_MAX_MESSAGE_LENGTH]

    def quote_source(self, files: Files) -> str:
        """Returns the source line, or "" unless `file` identifies one of `files`."""
        names = [name for name in files if f"/{name}".endswith(f"/{self.file}")]
        names = [self.file] if self.file in files else names
        lines = files[names[0]].splitlines() if len(names) == 1 else []
        text = lines[self.line - 1] if 0 < self.line <= len(lines) else b""
        return text.decode(errors="replace").strip()[:_MAX_MESSAGE_LENGTH]


@dataclass(frozen=True)
class BuildLog:
    text: str
    diagnostics: Sequence[Diagnostic]
    invocation_count: int  # of the compilers, which shows how far the build got
    missing_command: str

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.is_error]


def _parse_compiler_lines(text: str) -> Iterator[Diagnostic]:
    """An error inside a library's header is reported at the project's line that leads to it."""
    language, caller = "", None
    for line in text.splitlines():
        line = re.sub(rf"^({_LINKER})?(\S+\.o:(?=\S))?", "", line[: 10 * _MAX_MESSAGE_LENGTH])
        if line.startswith(INVOCATION_MARKER):
            language, caller = line.removeprefix(INVOCATION_MARKER), None
        elif match := _LOCATED.match(line):
            file, number = match["file"].removeprefix("./"), int(match["line"])
            diagnostic = Diagnostic(match["message"], file, number, match["column"] or "", language)
            if caller and file.startswith("/"):
                diagnostic = replace(diagnostic, file=caller[0], line=caller[1], column="")
            yield diagnostic
        elif (match := _CALLER.match(line)) and not match[1].startswith("/"):
            caller = match[1].removeprefix("./"), int(match[2])


def _parse_other_errors(text: str) -> list[Diagnostic]:
    located = [
        Diagnostic(f"CMake Error: {' '.join(message.split())}", file, int(line or 0))
        for file, line, message in _CMAKE_ERROR.findall(text)
    ]
    located += [Diagnostic(text, file, int(line)) for file, line, text in _MAKE_ERROR.findall(text)]
    lines = [
        re.sub(f"^{_LINKER}", "ld: ", line)
        for line in text.splitlines()
        if _UNLOCATED_ERROR.search(line) and not re.search(": (warning|note): ", line)
    ]
    causes = [line for line in lines if not _SUMMARY.match(line)]
    return located or list(map(Diagnostic, causes or lines))


def parse_build_log(result: Result, root: Path) -> BuildLog:
    """Parses a build's output, with the paths under the source directory `root` made relative."""
    stderr, stdout = (
        output.replace(f"{root}/./", "").replace(f"{root}/", "")
        for output in (result.stderr, result.stdout)
    )
    text = f"{stderr}\n{stdout}"
    diagnostics = list(dict.fromkeys(_parse_compiler_lines(text)))
    if not (result.ok or any(diagnostic.is_error for diagnostic in diagnostics)):
        diagnostics += _parse_other_errors(stderr) or _parse_other_errors(stdout)
    missing = None if result.ok else _MISSING_COMMAND.search(text)
    return BuildLog(
        re.sub(rf"(?m)^{INVOCATION_MARKER}.*\n", "", text),
        diagnostics,
        text.count(INVOCATION_MARKER),
        (missing[1] or missing[2]) if missing else "",
    )
