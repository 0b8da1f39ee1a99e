"""Decides whether a run's answer is right: by a comparison, by patterns or by the checker."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from mpilab.grading.assignments import comparing
from mpilab.grading.assignments.course_commands import complaint
from mpilab.grading.assignments.model import Comparison, Family
from mpilab.grading.model import Case, Fault, Output
from mpilab.trace.wording import listed

WRONG = "wrong answer"
_FOUND, _EXPECTED = "mpilab-output", "mpilab-expected"  # the checker's files
Judge = Callable[[Output], Fault | None]


def answer_of(case: Case, output: Output) -> bytes | None:
    return output.written if case.output else output.printed.encode()


def _unmatched(family: Family, how: Comparison, answer: bytes, where: str) -> str:
    lines = [line.text for line in comparing.kept_lines(answer, how)]
    for pattern in family.patterns:
        if not pattern.search("\n".join(lines)):
            said = f"nothing in {where} matches the pattern {pattern.pattern}"
            return "\n".join([said, *(f"found     {line[:100]}" for line in lines[-3:])])
    return ""


def _rejected(family: Family, case: Case, answer: bytes, right: bytes | None) -> str:
    assert family.checker
    name = case.output if case.output and not set(case.output) & set("*?[") else _FOUND
    files = {**case.files, name: answer, _EXPECTED: right or b""}
    values = {"output": shlex.quote(name), "expected": _EXPECTED, "ranks": case.ranks}
    return complaint(family.checker, files, values | {"args": shlex.join(case.args)})


def judge_for(family: Family, how: Comparison, case: Case, right: bytes | None) -> Judge:
    """`right` is the stored answer or the reference's, if there is one."""
    where = case.output or "the output"

    @lru_cache(maxsize=4)  # each rule may ask again, and a checker is slow
    def wrong_in(answer: bytes) -> str:
        if family.checker:
            return _rejected(family, case, answer, right)
        if family.patterns:
            return _unmatched(family, how, answer, where)
        return "" if right is None else comparing.difference(right, answer, how, where)

    def judge(output: Output) -> Fault | None:
        if (answer := answer_of(case, output)) is None:
            others = f"; it wrote {listed(sorted(output.others))}" * bool(output.others)
            return Fault("no output file", f"it did not write {case.output}{others}")
        return Fault(WRONG, seen) if (seen := wrong_in(answer)) else None

    return judge


def in_any_order(how: Comparison) -> Comparison:
    """For what the ranks of a timed run print, since that comes mixed."""
    if how.compare == "numbers":
        return replace(how, compare="lines", tolerance=how.tolerance or 1e-300)
    return replace(how, compare="lines") if how.compare == "text" else how
