"""The slips that leave garbage in a variable: no initialiser, or a datatype that is too short."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mpilab.build.spec import ZEROED_MEMORY
from mpilab.grading.model import Case, Fault, Inquiry, Slip

_MISFIT = re.compile(r"mpilab-misfit (MPI_\w{1,30}) (MPI_\w{1,30}) line-(\d{1,9})")
_WARNING = re.compile(r":(\d+):\d+: warning: '(\w+)' (?:may be|is) used uninitialized")
_ADDED_TO = re.compile(r"\b(\w+)\s*(?:\[[^;=]{0,80}\])?\s*\+[+=]|\+\+\s*(\w+)")
_NUMBER = r"\b(?:int|long|unsigned|size_t|u?int\d+_t|double)\b"
_MOST_NAMES = 3
_ZEROED = Slip(
    Fault(
        "not initialised",
        "it is right if every variable starts as 0, but not if one starts as garbage",
        "Give every counter and array a value, such as 0, before it is used. Nothing else does.",
    ),
    macro=ZEROED_MEMORY,
)


def _bare_declaration(name: str, code: str) -> re.Match[str] | None:
    return re.search(rf"{_NUMBER}[^;(){{}}]{{0,200}}?\b{name}\s*(?:\[\w*\])?(?=\s*[,;])", code)


def _with_zero(name: str, code: str, _: Case) -> str:
    found = _bare_declaration(name, code)
    return f"{code[: found.end()]} = {{0}}{code[found.end() :]}" if found else code


def _culprits(inquiry: Inquiry) -> list[str]:
    """A compiler loses sight of a variable whose address goes to MPI, so counters are tried."""
    warned = {name: line for line, name in reversed(_WARNING.findall(inquiry.warnings()))}
    if warned:
        return [
            f"the compiler warns that `{name}` may have no value at {inquiry.source}:{line}"
            for name, line in list(warned.items())[:_MOST_NAMES]
        ]
    code = inquiry.code
    counters = dict.fromkeys(map("".join, _ADDED_TO.findall(code)))
    unset = [name for name in counters if not re.search(rf"\b{name}\s*=[^=]", code)]
    declared = [(name, found) for name in unset if (found := _bare_declaration(name, code))]
    for name, found in declared[:_MOST_NAMES]:
        if inquiry.cures(Slip(_ZEROED.fault, code=partial(_with_zero, name))):
            return [f"`{name}` is declared without a value at {inquiry.place_of(found.end())}"]
    return []


def fresh_memory(inquiry: Inquiry) -> Iterator[Slip]:
    """One run with zeroed memory tells of both kinds, since mends.h then reports each misfit."""
    if not inquiry.failing.fault:
        return
    run = inquiry.rerun(_ZEROED).run
    misfits = set(_MISFIT.findall(run.output.printed if run else ""))
    lines = [
        f"the call at {inquiry.source}:{line} names {given}, but its variable needs {fits}"
        for given, fits, line in sorted(misfits, key=lambda misfit: int(misfit[2]))[:4]
    ]
    if lines:
        advice = "MPI goes by the datatype that you name, so it must be that of the variable."
        yield Slip(Fault("wrong datatype", "\n".join(lines), advice), macro="MPILAB_FIT_TYPES")
    if inquiry.cures(_ZEROED):
        seen = "\n".join([_ZEROED.fault.seen, *_culprits(inquiry)])
        yield replace(_ZEROED, fault=replace(_ZEROED.fault, seen=seen))
