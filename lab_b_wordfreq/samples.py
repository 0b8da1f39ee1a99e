"""The answers and the rules for the samples in lab.toml."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mpilab.basics import paths
from mpilab.grading.model import Case, Lab, Option

from . import checks, reference

_STRICT = {"direction": Option("up"), "closed": Option(True)}


def answer(args: Sequence[str], files: Mapping[str, bytes]) -> str:
    text, word, fold = files[args[0]].decode(), args[1], "--ignore-case" in args
    counts = reference.word_counts(text, course="course" in args, ignore_case=fold)
    return f"Word Frequency: {word} -> {counts[word.casefold() if fold else word]}\n"


def graded_as(case: Case, _expected: str) -> tuple[Lab, Case]:
    lab = checks.RING if "b2" in case.args else checks.REDUCE
    words = len((paths.DATA / case.args[0]).read_bytes().split())
    return replace(lab, options={**lab.options, **_STRICT}), replace(case, items=words)
