"""Grades one submission: finds and builds each source once, and has each part marked."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from mpilab.grading import verdicts
from mpilab.grading.assignments.marking import TaskMarking, build_submission
from mpilab.grading.assignments.prepared import Prepared
from mpilab.grading.marking import Marking
from mpilab.grading.model import Case, Fault
from mpilab.grading.program import Program
from mpilab.grading.results import Check, PartResult, Report
from mpilab.grading.rubric import Part
from mpilab.grading.runner import PastDeadline, Runner
from mpilab.grading.sandbox import scratch_folder
from mpilab.grading.submission import Submission


def _ungraded(part: Part, reason: str, fault: Fault | None = None) -> PartResult:
    checks = [verdicts.unchecked(part, key, reason) for key in part.checks]
    if fault:
        built = part.task.program if part.task else part.source
        checks.insert(0, Check("build", f"{built} builds", "failed", 0, 0, fault=fault))
    return PartResult(part, checks)


@dataclass(frozen=True)
class Grader:
    runner: Runner
    seed: int
    cases: Mapping[str, Sequence[Case]]  # of each part
    flags: Sequence[str]  # that give `mpilab grade` the same rubric and cases
    hides_seed: bool = False  # `flags` then leave it out, and give the public cases
    only_cases: Sequence[str] = ()
    probing: bool = True  # whether a failing program is run again, to find the cause
    prepared: Mapping[str, Prepared] = field(default_factory=dict)  # each part of an assignment

    def _build(self, submission: Submission, part: Part, folder: Path) -> Program | Fault:
        source = part.source
        found = submission.programs_for(source, self.runner.rubric.sources)
        if len(found) == 1:
            return Program.build(self.runner, folder, submission.code, found[0], part)
        if found:
            seen = f"{source} could be any of {', '.join(found[:5])}"
            return Fault("ambiguous file", seen, "Hand in one of them.")
        names = [*submission.programs, *sorted(submission.others)][:5]
        return Fault(
            "missing file", f"there is no {source}; there is {', '.join(names) or 'nothing'}"
        )

    def _marking(
        self, submission: Submission, part: Part, folder: Path, programs: dict[str, Program | Fault]
    ) -> Marking | Fault:
        """`programs` keeps each source that a lab's part has built, for the next part."""
        if part.task:
            if isinstance(built := build_submission(self.runner, part, submission, folder), Fault):
                return built
            prepared = self.prepared[part.name]
            named = [case.name for case in prepared.cases] if self.only_cases else []
            return replace(TaskMarking.of(self.runner, prepared, built), unveiled=named)
        if part.source not in programs:
            programs[part.source] = self._build(submission, part, folder)
        if isinstance(program := programs[part.source], Fault):
            return program
        return Marking(self.runner, program, part, self.cases[part.name], [], False)

    def _runner_for(self, parts_left: int) -> Runner:
        """Under a deadline, a part may take more than its share, but leaves time for the rest."""
        if self.runner.deadline == math.inf:
            return self.runner
        now = time.monotonic()
        share = 2 / (parts_left + 1)
        return replace(self.runner, deadline=now + (self.runner.deadline - now) * share)

    def _report(self, parts: Sequence[PartResult]) -> Report:
        report = Report(self.runner.rubric, self.seed, list(parts))
        return replace(report, hides_seed=self.hides_seed, only_cases=self.only_cases)

    def refuse(self, reason: str) -> Report:
        parts = [_ungraded(part, reason) for part in self.runner.rubric.parts]
        return replace(self._report(parts), refusal=reason)

    def grade(
        self,
        submission: Submission,
        shown_path: str = "",
        on_part: Callable[[Report, PartResult], None] = lambda *_: None,
    ) -> Report:
        """`shown_path` goes into the commands that repeat a case. The default is the source."""
        rubric, start = self.runner.rubric, time.monotonic()
        handed_in = {file: submission.has(file) for file in rubric.manual}
        results = [_ungraded(part, "grading ended before this part") for part in rubric.parts]
        programs: dict[str, Program | Fault] = {}
        with scratch_folder() as scratch:
            for place, part in enumerate(rubric.parts):
                marking = None
                with suppress(PastDeadline):
                    marking = self._marking(submission, part, scratch / str(place), programs)
                if isinstance(marking, Fault):
                    results[place] = _ungraded(part, "there is no program to run", marking)
                elif marking:
                    path = shown_path or ("." if part.task else part.source)
                    results[place] = replace(
                        marking,
                        runner=self._runner_for(len(results) - place),
                        command=["mpilab", "grade", path, *self.flags],
                        hides_seed=self.hides_seed,
                    ).result(self.probing)
                seconds = time.monotonic() - start
                report = replace(self._report(results), handed_in=handed_in, seconds=seconds)
                on_part(report, results[place])
        return report
