"""Makes every small change to a C++ source. It relies on clang-format's spaces round operators."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from mpilab.build.files import strip_comments

Span = tuple[int, int]
Edit = tuple[str, Span, str]  # the kind of change, what it replaces, and with what

_OPERATORS = {
    " < ": (" <= ", " > "),
    " <= ": (" < ",),
    " > ": (" >= ", " < "),
    " >= ": (" > ",),
    " == ": (" != ",),
    " != ": (" == ",),
    " + ": (" - ",),
    " - ": (" + ",),
    " * ": (" + ",),
    " / ": (" % ",),
    " % ": (" / ",),
    " += ": (" = ", " -= "),
    " && ": (" || ",),
    " || ": (" && ",),
    "++": ("--",),
    "--": ("++",),
}
_NAMES = {
    "true": ("constant", ["false"]),
    "false": ("constant", ["true"]),
    "MPI_SUM": ("MPI operation", ["MPI_MAX", "MPI_PROD", "MPI_BOR"]),
    "MPI_CHAR": ("datatype", ["MPI_SHORT"]),
    "MPI_INT": ("datatype", ["MPI_CHAR", "MPI_SHORT", "MPI_LONG"]),
    "MPI_LONG": ("datatype", ["MPI_INT", "MPI_SHORT"]),
    "MPI_LONG_LONG": ("datatype", ["MPI_INT", "MPI_SHORT"]),
}
_TRANSFER = {1: "count", 3: "peer", 4: "tag"}
_PROBE = {0: "peer", 1: "tag"}
_ARGUMENTS = {  # what each call takes, by position
    **dict.fromkeys(["MPI_Send", "MPI_Isend", "MPI_Recv", "MPI_Irecv"], _TRANSFER),
    "MPI_Sendrecv": _TRANSFER | {6: "count", 8: "peer", 9: "tag"},
    "MPI_Probe": _PROBE,
    "MPI_Iprobe": _PROBE,
    "MPI_Bcast": {1: "count", 3: "root"},
    "MPI_Reduce": {2: "count", 5: "root"},
    "MPI_Scatter": {1: "count", 4: "count", 6: "root"},
    "MPI_Scatterv": {5: "count", 7: "root"},
    "MPI_Waitall": {0: "count"},
}
_WRONG = {
    "count": ("({}) + 1", "({}) - 1"),
    "peer": ("({}) + 1", "({}) - 1", "0"),
    "root": ("({}) + 1",),
    "tag": ("({}) + 1",),
}
_STATEMENT = re.compile(
    r"(?m)(?:^ +|(?<=\) )|(?<=else ))"
    r"((?:break|continue|return|(?:\+\+|--)\w[^;\n]*"
    r"|[\w:.>*-]+(?:\[[^;\n]*\])?(?:\(| [-+*]?= | << |\+\+|--)[^;{}]*);)$"
)


@dataclass(frozen=True)
class Mutant:
    kind: str
    original: str
    text: str

    def diff(self) -> str:
        lines = difflib.unified_diff(self.original.split("\n"), self.text.split("\n"), n=1)
        return "\n".join(line.rstrip() for line in list(lines)[2:])


def _code_alone(text: str) -> str:
    """Comments, includes and what strings hold are blanked, so every place keeps its offset."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith("'") else "@" * len(found[0])

    return re.sub(r"""(?m)'(\\.|.)'|"(\\.|[^"\\\n])*"|^#include.*""", blanked, strip_comments(text))


def _calls(code: str) -> Iterator[tuple[str, list[Span]]]:
    for call in re.finditer(r"(\w+)\(", code):
        depth, start, arguments = 0, call.end(), []
        for mark in re.compile(r"'(?:\\.|.)'|[][(){}]|,\s*").finditer(code, start):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            if depth < 0 or (depth == 0 and mark[0].startswith(",")):
                arguments.append((start, mark.start()))
                start = mark.end()
            if depth < 0:
                break
        yield call[1], arguments


def _edits_of_calls(text: str, code: str) -> Iterator[Edit]:
    for name, arguments in _calls(code):
        for place, kind in _ARGUMENTS.get(name, {}).items():
            span = arguments[place]
            yield from ((kind, span, wrong.format(text[slice(*span)])) for wrong in _WRONG[kind])
        for (a, b), (c, d) in pairwise(arguments):
            yield "swapped arguments", (a, d), text[c:d] + text[b:c] + text[a:b]


def _edits_of_words(code: str) -> Iterator[Edit]:
    for old, others in _OPERATORS.items():
        for found in re.finditer(re.escape(old), code):
            yield from (("operator", found.span(), new) for new in others)
    yield from (("operator", found.span(), "") for found in re.finditer(r"!(?=[\w(])", code))
    for found in re.finditer(r"\w+", code):
        kind, names = _NAMES.get(found[0], ("", []))
        yield from ((kind, found.span(), name) for name in names)
    for found in re.finditer(r"(?<![\w.'\\])\d+(?![\w.'])", code):
        yield from (("constant", found.span(), f"({int(found[0]) + step})") for step in (1, -1))
    for found in re.finditer(r"'(\w)'", code):
        yield from (("constant", found.span(), f"{chr(ord(found[1]) + s)!r}") for s in (1, -1))
    for found in re.finditer(r"; \w+ <=? [^;\n]+(;)|\[[a-z]\w*(\])", code):  # a bound or an index
        end = found.end() - 1
        yield "off by one", (end, end), " - 1" if found[1] else " + 1"


def _deletions(code: str) -> Iterator[Edit]:
    for found in _STATEMENT.finditer(code):
        if found[1].count("(") == found[1].count(")"):
            yield "deleted statement", found.span(1), ";"


def mutants_of(text: str) -> list[Mutant]:
    """Each differs from `text` in one place. Not all of them compile."""
    code = _code_alone(text)
    edits = [*_edits_of_calls(text, code), *_edits_of_words(code), *_deletions(code)]
    kinds = {text[:start] + new + text[end:]: kind for kind, (start, end), new in edits}
    return [Mutant(kind, text, changed) for changed, kind in kinds.items() if changed != text]
