"""The answers and the rules for the samples in lab.toml."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mpilab.basics.outputs import one_a_line
from mpilab.grading.model import Case, Lab

from . import checks, reference


def answer(args: Sequence[str], files: Mapping[str, bytes]) -> str:
    if args[0] == "--input":
        return one_a_line(sorted(map(int, files[args[1]].split())))
    return one_a_line(sorted(reference.classic_values(int(args[0]))))


def graded_as(case: Case, expected: str) -> tuple[Lab, Case]:
    return checks.LAB, replace(case, items=len(expected.split()))
