"""The correct programs that are mutated, and how one mutant of each is tried and then graded."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import oracle
from trials import TRIALS, Trial

from mpilab.basics import paths, skeletons
from mpilab.grading.grader import Grader
from mpilab.grading.model import Attempt
from mpilab.grading.results import PartResult, Report
from mpilab.grading.rubric import read_rubric
from mpilab.grading.runner import Runner
from mpilab.grading.sandbox import Sandbox
from mpilab.grading.submission import Submission

_HERE = Path(__file__).resolve().parent
_LABS = ("lab_a_histogram", "lab_b_wordfreq", "lab_mergesort")
_OTHER_ARGUMENTS = "tarry-edition"  # is no answer to the sheet
_SLOWER = 3  # than the original, and a second more, counts as endless


class _LostPoints(Exception):
    """Ends a grading as soon as its outcome is certain."""


class _ImpatientRunner(Runner):
    def attempt(self, *args: Any) -> Attempt:
        """A failed case costs its share of the answers' points, unless its sends were altered."""
        made = super().attempt(*args)
        if made.fault and not made.sync_sends:
            raise _LostPoints(f"case {made.case.name}: {made.fault.kind}")
        return made


def _stop_at_a_loss(_: Report, result: PartResult) -> None:
    for check in result.checks:
        if check.score < check.worth - 1e-9:
            raise _LostPoints(
                f"check {check.key}: {check.fault.kind if check.fault else check.note}"
            )


@dataclass(frozen=True)
class Subject:
    name: str  # a style, and the source's name
    text: str

    @property
    def source(self) -> str:
        return Path(self.name).name


def all_subjects() -> list[Subject]:
    found = [
        Subject(f"solution/{name}", skeletons.skeleton(file, solved=True))
        for lab in _LABS
        for name, file in skeletons.sources(paths.SHARE / lab).items()
    ]
    for folder in (_HERE.parent / "submissions" / "correct", _HERE / "programs"):
        files = (file for file in sorted(folder.glob("*/*.cpp")) if file.name in TRIALS)
        found += [Subject(f"{file.parent.name}/{file.name}", file.read_text()) for file in files]
    return [each for each in found if not each.name.startswith(_OTHER_ARGUMENTS)]


class Bench:
    """Tries mutants of one subject, on those of the oracle's trials that the subject passes."""

    def __init__(self, subject: Subject, folder: Path, seed: int, sandbox: Sandbox) -> None:
        self.subject, self._folder, self._seed, self._sandbox = subject, folder, seed, sandbox
        folder.mkdir(parents=True)
        oracle.precompile_headers(subject.text, folder)
        if not oracle.compiles(subject.text, folder / "original", folder):
            raise SystemExit(f"error: {subject.name} does not compile")
        self._trials: list[tuple[Trial, float]] = []
        self._excused: set[str] = set()
        self.notes: list[str] = []
        self._rubric = read_rubric(
            "sort" if subject.source == "Sort.cpp" else None, only=subject.source
        )
        self._cases = {part.name: part.cases(seed) for part in self._rubric.parts}

    def calibrate(self, trials: list[Trial]) -> None:
        for trial in trials:
            outcome = oracle.observe(self._folder / "original", trial, 30)
            self._excused.update(outcome.broken_rules)
            if outcome.failure:
                self.notes.append(f"{outcome.failure} on: {trial}")
            else:
                self._trials.append((trial, 1 + _SLOWER * outcome.seconds))
        self.notes += sorted(self._excused)
        # Otherwise every mutant would lose points, whatever the cases were worth.
        if loss := self.loss(self.subject.text, ""):
            raise SystemExit(f"error: {self.subject.name} itself loses points, in {loss}")

    def harm(self, text: str, patience: float = 1) -> tuple[str, Trial | None]:
        """What the oracle sees, and on which trial if that is harmful."""
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            if not oracle.compiles(text, program := Path(scratch, "mutant"), self._folder):
                return "does not compile", None
            for trial, seconds in self._trials:
                outcome = oracle.observe(program, trial, patience * seconds)
                broken = (rule for rule in outcome.broken_rules if rule not in self._excused)
                if seen := outcome.failure or next(broken, None):
                    return seen, trial
        return "does no harm", None

    def loss(self, text: str, first_part: str) -> str:
        """Where it first loses points, or nothing if it earns them all."""
        parts = sorted(self._rubric.parts, key=lambda part: part.name != first_part)
        runner = _ImpatientRunner(replace(self._rubric, parts=parts), self._sandbox)
        grader = Grader(runner, self._seed, self._cases, [], probing=False)
        try:
            grader.grade(Submission({self.subject.source: text.encode()}), "", _stop_at_a_loss)
        except _LostPoints as lost:
            return str(lost)
        return ""
