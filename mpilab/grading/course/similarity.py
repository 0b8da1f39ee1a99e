"""Finds passages that programs share. It informs the instructor, and never changes a score.

SIM (Debian's similarity-tester) reduces each program to tokens without names, comments or layout.
Its own percentages cannot leave a skeleton out, so the runs of tokens are counted here.
"""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import combinations
from pathlib import Path

from mpilab.basics import skeletons
from mpilab.basics.errors import InputError
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, run_process
from mpilab.grading.assignments.handing_out import starter_files
from mpilab.grading.course.student import Student
from mpilab.grading.rubric import Rubric
from mpilab.grading.submission import is_program

TOOL = "sim_c++"
_RUN = 24  # tokens, as in SIM itself
_LEAST_TOKENS = 48
_LEAST_SHARE, _LEAST_OF_SOLUTION = 0.3, 0.7
_LEAST_CROWD = 10  # fewer who share a passage are not "most of the class", however small it is
_MOST_PAIRS = 20
_MOST_BYTES = 200_000  # of each program
_TOKEN = re.compile(r"^(?:(File) .*|line # = (\d+),.*| .* -> (.+))$", re.MULTILINE)


@dataclass(frozen=True)
class Side:
    student: Student | None  # None for the suite's solution
    share: float  # of its own tokens, those that the other side has too
    lines: Sequence[tuple[str, bool]]  # each with whether it is shared


@dataclass(frozen=True)
class Pair:
    source: str
    sides: tuple[Side, Side]

    @property
    def share(self) -> float:
        return max(side.share for side in self.sides)


@dataclass(frozen=True)
class Similarity:
    pairs: Sequence[Pair] = ()
    copies: Sequence[Pair] = ()  # of the suite's solutions, which are their second side
    problem: str = ""  # why nothing was compared


class _Program:
    def __init__(self, text: bytes, tokens: Sequence[tuple[int, str]]) -> None:
        self._text = text
        self._lines = [line for line, _ in tokens]
        kinds = tuple(kind for _, kind in tokens)
        self._runs = [hash(kinds[at : at + _RUN]) for at in range(len(kinds) - _RUN + 1)]
        self.runs = set(self._runs)

    def covered(self, runs: set[int]) -> set[int]:
        places: set[int] = set()
        for at, run in enumerate(self._runs):
            if run in runs:
                places.update(range(at, at + _RUN))
        return places

    def side(self, student: Student | None, other: "_Program", given: set[int]) -> Side:
        discounted = self.covered(given)
        shared = self.covered(other.runs - given) - discounted
        own = len(self._lines) - len(discounted)
        marked = {self._lines[at] for at in shared}
        lines = self._text.decode(errors="replace").replace("\r\n", "\n").split("\n")
        share = len(shared) / own if len(shared) >= _LEAST_TOKENS else 0
        return Side(student, share, [(line, n in marked) for n, line in enumerate(lines, 1)])


def _programs(texts: Sequence[bytes]) -> list[_Program]:
    texts = [text[:_MOST_BYTES] for text in texts]
    with tempfile.TemporaryDirectory(prefix="mpilab-similarity-") as folder:
        names = [f"{number}.cpp" for number in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            Path(folder, name).write_bytes(text + b"\n")
        result = run_process([TOOL, "--", *names], Limits(120, 1 << 29), cwd=Path(folder))
    streams: list[list[tuple[int, str]]] = []
    line = 0
    for is_new, number, kind in _TOKEN.findall(result.stdout):
        if is_new:
            streams.append([])
        elif number:
            line = int(number)
        else:
            streams[-1].append((line, kind))
    if not result.ok or len(streams) != len(texts):
        raise InputError(f"{TOOL} failed: {failure_of(result)}")
    return list(map(_Program, texts, streams))


def _suite_texts(rubric: Rubric, source: str, solved: bool) -> list[bytes]:
    """Under any name, since a course may rename the file."""
    labs = dict.fromkeys(part.folder for part in rubric.only(source).parts if part.folder)
    mains = [main for lab in labs for main in skeletons.sources(lab.path).values()]
    texts = [skeletons.skeleton(main, solved=solved).encode() for main in mains]
    for task in (part.task for part in rubric.only(source).parts if part.task and not mains):
        files = task.reference if solved else starter_files(task)
        own = (
            data for name, data in files.items() if is_program(name) and name not in task.provided
        )
        texts += filter(None, [b"\n".join(own)])
    return texts


def _pairs(
    source: str, work: Sequence[tuple[Student, _Program]], given: set[int]
) -> Iterator[Pair]:
    """The members of a group are one entry of `work`."""
    counts = Counter(run for _, program in work for run in program.runs)
    crowd = max(_LEAST_CROWD, len(work) // 2 + 1)
    given = given | {run for run, count in counts.items() if count >= crowd}
    own = [program.runs - given for _, program in work]

    def likeness(pair: tuple[int, int]) -> float:
        first, second = (own[at] for at in pair)
        return len(first & second) / (min(len(first), len(second)) + _RUN)

    for places in nlargest(3 * _MOST_PAIRS, combinations(range(len(work)), 2), key=likeness):
        (one, first), (other, second) = (work[at] for at in places)
        yield Pair(source, (first.side(one, second, given), second.side(other, first, given)))


def _compare(rubric: Rubric, source: str, texts: Sequence[tuple[Student, bytes]]) -> Similarity:
    blank, solved = (_suite_texts(rubric, source, each) for each in (False, True))
    programs = _programs([*blank, *solved, *(text for _, text in texts)])
    given = {run for program in programs[: len(blank)] for run in program.runs}
    solutions = programs[len(blank) : len(blank) + len(solved)]
    work = list(zip((who for who, _ in texts), programs[-len(texts) :], strict=True))
    copies = [
        Pair(source, (program.side(student, solution, given), theirs))
        for student, program in work
        for solution in solutions
        if (theirs := solution.side(None, program, given)).share >= _LEAST_OF_SOLUTION
    ]
    return Similarity([p for p in _pairs(source, work, given) if p.share >= _LEAST_SHARE], copies)


def find_similar(
    rubric: Rubric, texts: Mapping[str, Sequence[tuple[Student, bytes]]]
) -> Similarity:
    """`texts` has the programs that were handed in for each source."""
    if not shutil.which(TOOL):
        remedy = "on Debian: apt-get install similarity-tester"
        return Similarity(problem=f"{TOOL} is not installed ({remedy})")
    try:
        found = [_compare(rubric, source, own) for source, own in texts.items() if own]
    except InputError as error:
        return Similarity(problem=str(error))
    pairs = nlargest(_MOST_PAIRS, (p for each in found for p in each.pairs), lambda p: p.share)
    return Similarity(pairs, [copy for each in found for copy in each.copies])
