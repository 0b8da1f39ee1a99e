"""Writes the MPI wrappers: python3 -m tracer.wrappers.generate FOLDER [--simulated] < HEADER.

HEADER is mpi.h after the preprocessor. FOLDER gets call_list.hpp, wrappers.cpp, and the mpi.h with
which a program tells the tracer the C types of its buffers.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracer.wrappers.table import Entry, entries

_PROTOTYPE = re.compile(r"\bint\s+(P?)MPI_(\w+)\s*\(([^()]*)\)")
_PARAMETER = re.compile(r"((?:const )?(?:unsigned )?\w+[\s*]*(?:const\b[\s*]*)?)(\w*)\s*(\[.*)?")
_UNWRAPPED = re.compile(r"T_.*|.*(_[cf](08)?2[cf](08)?|_FN|_FN_NULL)|Pcontrol")
_BUFFERS = ("buffer", "sendbuf", "recvbuf", "origin", "result")
# How the recorder knows an argument of this type. Any pointer is p.
_HANDLES = {"MPI_Comm": "C", "MPI_Datatype": "T", "MPI_Op": "O", "MPI_Win": "W", "MPI_Group": "G"}
_LETTERS = _HANDLES | dict.fromkeys(("int", "MPI_Count", "MPI_Aint", "MPI_Offset"), "n")
_TRAILING = {"MPI_Request*": "request", "MPI_Status*": "status"}


class Parameter(NamedTuple):
    type: str
    name: str
    brackets: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}{self.brackets}"

    @property
    def bare_type(self) -> str:
        return re.sub(r"const |\s", "", self.type) + "*" * bool(self.brackets)

    @property
    def letter(self) -> str:
        return "p" if "*" in self.bare_type else _LETTERS.get(self.bare_type, "-")


Prototypes = dict[str, list[Parameter]]


def read_prototypes(header: str) -> Prototypes:
    """Of the functions that have a PMPI_ twin."""
    found = _PROTOTYPE.findall(header)
    profiled = {name for prefix, name, _ in found if prefix}
    prototypes = {}
    for prefix, name, text in found:
        if not prefix and name in profiled and not _UNWRAPPED.fullmatch(name):
            words = [" ".join(each.split()) for each in text.split(",")]
            parts = [_PARAMETER.findall(each)[0] for each in words if each not in ("", "void")]
            prototypes[name] = [Parameter(kind.strip(), *rest) for kind, *rest in parts]
    return prototypes


def _named(parameters: list[Parameter], entry: Entry) -> list[Parameter]:
    def name(place: int, parameter: Parameter) -> str:
        if place < len(entry.parameters):
            return entry.parameters[place]
        is_last = place == len(parameters) - 1 and bool(entry.handler)
        return is_last * _TRAILING.get(parameter.bare_type, "") or parameter.name or f"a{place}"

    return [each._replace(name=name(place, each)) for place, each in enumerate(parameters)]


def _unlisted(name: str, parameters: list[Parameter]) -> Entry:
    """A call that makes a request or a communicator may communicate."""
    makes = any(each.bare_type in ("MPI_Request*", "MPI_Comm*") for each in parameters[-1:])
    gives = any(each.letter == "p" and each.bare_type[:-1] in _HANDLES for each in parameters)
    return Entry(name, "silent", [], "unknown(call)" * makes or "revive_handles(call)" * gives)


def _wrapper(name: str, parameters: list[Parameter], entry: Entry) -> Iterator[str]:
    names = [each.name for each in parameters]
    real = f"PMPI_{name}({', '.join(names)})"
    if entry.synchronous:
        real = f"sync_sends() ? {real.replace(entry.name, entry.synchronous, 1)} : {real}"
    shown = "".join(f"{each.letter}{each.name} " for each in parameters)
    kind = entry.section.split()[0]
    call = f"Call::{entry.name}" if kind == "recorded" else "{}"
    is_persistent = str(entry.name.endswith("_init") and entry.name != "Session_init").lower()
    yield f"int MPI_{name}({', '.join(map(str, parameters))}) {{"
    yield (
        f'  static constexpr Function about{{"MPI_{entry.name}", "{shown}", Trace::{kind}, {call},'
        f" {is_persistent}}};"
    )
    yield f"  const Word words[] = {{{''.join(f'word({each}), ' for each in names)}0}};"
    yield f"  const auto real = [&] {{ return {real}; }};"
    yield "  Invocation call{about, MPILAB_CALLER, words, real};"
    for each in parameters[-1:] if entry.handler else ():
        if _TRAILING.get(each.bare_type) == each.name and "const" not in each.type:
            yield f"  call.{each.name} = {'&' * (each.name == 'status')}{each.name};"
    if not entry.handler or "always" in entry.section:
        yield f"  return {entry.handler and 'handlers::'}{entry.handler or 'call()'};"
    else:
        yield f"  return call.recorded ? handlers::{entry.handler} : call();"
    yield "}"


def _forwarder(name: str, parameters: list[Parameter]) -> Iterator[str]:
    """Only SimGrid's MPI_ functions run the error handler. A hook may replace a weak function."""
    yield f"[[gnu::weak]] int PMPI_{name}({', '.join(map(str, parameters))}) {{"
    yield f'  static auto* next = process::next_definition<decltype(PMPI_{name})>("MPI_{name}");'
    yield f"  return next({', '.join(each.name for each in parameters)});"
    yield "}"


def _functions(prototypes: Prototypes) -> Iterator[tuple[str, list[Parameter], Entry]]:
    table = {entry.name: entry for entry in entries()}
    for name, parameters in prototypes.items():
        base = name.removesuffix("_c")
        entry = table.get(base) or _unlisted(base, parameters)
        yield name, _named(parameters, entry), entry


def wrappers(prototypes: Prototypes, simulated: bool) -> Iterator[str]:
    yield '#include "tracer/process/process.hpp"\n#include "tracer/recorder/handlers.hpp"'
    yield '#pragma GCC diagnostic ignored "-Wdeprecated-declarations"'
    yield '#pragma GCC diagnostic ignored "-Wshadow"'
    yield "using namespace mpilab::tracer;\nusing namespace mpilab::tracer::handlers;"
    yield 'extern "C" {'
    for name, parameters, entry in _functions(prototypes):
        # Not every library has all that its header declares.
        yield from _forwarder(name, parameters) if simulated else [f"#pragma weak PMPI_{name}"]
        yield from _wrapper(name, parameters, entry)
    yield "}"


def call_list() -> Iterator[str]:
    yield "#pragma once\n#define MPILAB_RECORDED_CALLS(X) \\"
    yield from (f"  X({each.name}) \\" for each in entries() if "recorded" in each.section)
    yield ""


def typed_header(prototypes: Prototypes) -> Iterator[str]:
    yield "#pragma GCC system_header\n#include_next <mpi.h>"
    yield "#if !defined(MPILAB_TYPED) && !defined(__GFORTRAN__)"
    yield Path(__file__).with_name("typed.h").read_text(encoding="utf-8")
    for name, parameters, _ in _functions(prototypes):
        names = [each.name for each in parameters]
        places = [n for n, each in enumerate(parameters) if each.bare_type == "void*"]
        if places := [place for place in places[:3] if names[place] in _BUFFERS]:
            first = names[: places[-1] + 1]
            typed = [f"MPILAB_TYPED({each})" if each in _BUFFERS else each for each in first]
            rest = len(first) < len(names)
            yield (
                f"#define MPI_{name}({', '.join(first + ['...'] * rest)}) "
                f"MPI_{name}({', '.join(typed + ['__VA_ARGS__'] * rest)})"
            )
    yield "#endif"


def main(folder: Path, simulated: bool) -> None:
    prototypes = read_prototypes(sys.stdin.read())
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in (
        ("call_list.hpp", call_list()),
        ("wrappers.cpp", wrappers(prototypes, simulated)),
        ("mpi.h", typed_header(prototypes)),
    ):
        path, text = folder / name, "\n".join(lines) + "\n"
        if not path.exists() or path.read_text(encoding="utf-8") != text:  # spares a rebuild
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--simulated" in sys.argv)
