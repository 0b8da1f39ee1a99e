"""Makes an assignment ready for grading, and first shows that its reference earns every point."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mpilab.basics.toml_file import KeyProblem, with_lines
from mpilab.grading.assignments import comparing, recorded, schema
from mpilab.grading.assignments.answers import in_any_order, judge_for
from mpilab.grading.assignments.baseline import (
    Baseline,
    Known,
    Measuring,
    Solution,
    build_solution,
    cases_of,
)
from mpilab.grading.assignments.marking import TaskMarking
from mpilab.grading.assignments.model import Family, Task
from mpilab.grading.assignments.prepared import Prepared, Race
from mpilab.grading.assignments.rules import Across, Binder
from mpilab.grading.assignments.timing import Timer
from mpilab.grading.model import ANSWERS, Case, Fault, Output, Rule
from mpilab.grading.results import Check, PartResult
from mpilab.grading.rubric import Part
from mpilab.grading.runner import Runner
from mpilab.grading.sandbox import scratch_folder
from mpilab.launch import simulator

_SLOWER = 10  # a student's run may take this many times the reference's
_NOT_IN_THE_KIT = "it needs a case that is hidden from students"
_VARIES = "the reference gives another answer on a second run; use ignore or mask for what varies"


@dataclass
class Preparing:
    """`problems` gets what is wrong with each check, so that a draft can leave those out."""

    runner: Runner
    part: Part
    seed: int
    for_practice: bool = False  # so that no mark depends on a check that cannot be made here
    problems: dict[str, KeyProblem] = field(default_factory=dict)
    baseline: Baseline = field(default_factory=dict)
    of_reference: PartResult | None = None

    @property
    def _task(self) -> Task:
        assert self.part.task
        return self.part.task

    @property
    def _not_simulated(self) -> list[str]:
        simulated = [key for key in self._task.timed if not self._task.checks[key]["timed"]]
        return simulated if self.for_practice and simulator.why_unavailable() else []

    def _judged(self, family: Family, ranks: int, *, timed: bool = False) -> Case:
        known, how = self.baseline[family.case_name(ranks)], self._task.comparison
        case = family.case(ranks, self.seed, known.generated)
        right = known.answer if family.expected is None else family.expected
        compares = not (family.checker or family.patterns) and ANSWERS in self._task.checks
        if compares and right is not None and comparing.is_empty(right, how):
            problem = "the right answer is empty, so any program would pass; see output and ignore"
            family.table.fail("output", problem)
        judge = judge_for(family, how, case, right)
        mixed = judge_for(family, in_any_order(how), case, right)

        def in_either_order(output: Output) -> Fault | None:
            return mixed(output) and judge(output)

        chosen = in_either_order if timed and not case.output and compares else judge
        return replace(case, judge=chosen, seconds=round(_SLOWER * known.waited + 0.5))

    def _cases(self) -> list[Case]:
        """The public ones first, so that a fault is shown on one of those if it can be."""
        task = self._task
        cases = [self._judged(family, n) for family in task.families for n in family.ranks]
        if task.own_lab:
            cases += task.own_lab.cases(random.Random(self.seed), self.part.options)
        return sorted(cases, key=lambda case: (case.hidden, case.ranks, case.items))

    def _race(self, key: str, family: Family, counts: Sequence[int]) -> Race:
        setting = self._task.checks[key]
        timer = Timer(setting, self.runner.launcher)
        if family.case_name(counts[0]) not in self.baseline:
            family.table.fail("ranks", "these checks were recorded without a simulator")
        known: Mapping[int, Known] = {n: self.baseline[family.case_name(n)] for n in counts}
        times = {ranks: each.seconds for ranks, each in known.items() if each.seconds}
        if len(times) < 2 and not self._task.checks[key]["target"]:
            family.table.fail("ranks", "the reference must also run on fewer ranks, to compare")
        shown = [n for n in counts if known[n].answer is not None or n == max(counts)]
        cases = [self._judged(family, ranks, timed=True) for ranks in shown]
        return Race(setting, timer, cases, times)

    def _bound(self) -> Prepared:
        task, cases = self._task, self._cases()
        figures = {name: each.figures for name, each in self.baseline.items() if each.figures}
        binder, rules, across, races = Binder(task, cases, figures), {}, {}, {}
        counts = {family.name: own for family, own in cases_of(task)}
        for key, setting in task.checks.items():
            try:
                if setting.rule == schema.SPEEDUP:
                    races[key] = self._race(key, task.timed[key], counts[key])
                elif key != ANSWERS and isinstance(bound := binder.bind(setting), Rule):
                    rules[key] = bound
                elif key != ANSWERS and isinstance(bound, Across):
                    across[key] = bound
            except KeyProblem as problem:
                if task.is_recorded or key in self._not_simulated:
                    reason = problem.problem if key in task.timed else _NOT_IN_THE_KIT
                    rules[key] = binder.unchecked(setting, reason)
                else:
                    self.problems[key] = problem
        lab = replace(self.part.lab, rules={**self.part.lab.rules, **rules})
        checks = {key: worth for key, worth in self.part.checks.items() if key not in self.problems}
        return Prepared(replace(self.part, lab=lab, checks=checks), cases, across, races, figures)

    def _faults_of(self, solution: Solution, prepared: Prepared) -> Iterator[Check]:
        """It is graded as a student would be. A serial one only has to repeat its answers."""
        if solution.is_serial:
            firsts = {case.family: replace(case, ranks=1) for case in reversed(prepared.cases)}
            part = replace(prepared.part, checks={ANSWERS: 1})
            prepared = Prepared(part, list(firsts.values()), {}, {}, {})
        marking = TaskMarking.of(self.runner, prepared, solution.program)
        result = replace(marking, draws=False).result(probing=False)
        self.of_reference = None if solution.is_serial else result
        made = (each for each in result.checks if each.key not in self._not_simulated)
        return (each for each in made if each.worth and each.score < each.worth - 1e-9)

    def _note(self, check: Check) -> None:
        seen = "; ".join(check.fault.seen.split("\n")[:5]) if check.fault else check.note
        where = f" in case {check.case.name}" if check.case else ""
        problem = f"the reference does not earn this{where}: {seen}"
        families = [
            each for each in self._task.families if check.case and each.name == check.case.family
        ]
        is_own = families and families[0].needs_reference and not self._task.serial
        if check.key == ANSWERS and is_own and check.fault and check.fault.kind == "wrong answer":
            problem = f"{_VARIES}, or allow a tolerance;{where}, {seen}"
        self.problems[check.key] = self._task.table.table("checks").problem(check.key, problem)

    def prepared(self) -> Prepared:
        """The reference's programs are gone before any student's runs."""
        task = self._task
        with scratch_folder() as folder:
            reference = build_solution(self.runner, task, "reference", folder)
            serial = build_solution(self.runner, task, "serial", folder)
            if task.is_recorded:
                self.baseline = recorded.read(task, self.seed)
            else:
                measuring = Measuring(self.runner, self.part, task, self.seed, reference, serial)
                self.baseline = measuring.baseline(self._not_simulated)
            prepared = self._bound()
            if solution := reference or serial:
                for check in self._faults_of(solution, prepared):
                    self._note(check)
        return prepared


def checked(
    runner: Runner, part: Part, seed: int, *, for_practice: bool = False
) -> tuple[Prepared, Preparing]:
    """An error names the key at fault, and its line."""
    with with_lines(runner.rubric.path):
        prepared = (preparing := Preparing(runner, part, seed, for_practice)).prepared()
        for key in part.checks:
            if key in preparing.problems:
                raise preparing.problems[key]
    return prepared, preparing
