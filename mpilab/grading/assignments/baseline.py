"""Runs the reference, to learn the right answers and the figures that students are held to."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NoReturn

from mpilab.build.files import Files, get_language, has_main
from mpilab.build.spec import BuildSpec, Project, infer_spec
from mpilab.grading.assignments import speedup
from mpilab.grading.assignments.answers import answer_of
from mpilab.grading.assignments.builds import COUNTED, BuiltProgram
from mpilab.grading.assignments.course_commands import generated
from mpilab.grading.assignments.figures import Figures
from mpilab.grading.assignments.layout import laid_out
from mpilab.grading.assignments.model import Family, Task
from mpilab.grading.assignments.timing import Timer
from mpilab.grading.confined_builder import ConfinedBuilder
from mpilab.grading.model import ANSWERS, Attempt, Case, Fault
from mpilab.grading.rubric import Part
from mpilab.grading.runner import Runner
from mpilab.trace.wording import counted

_REFERENCE_SECONDS = 120


@dataclass
class Known:
    """What is known of one case before any student is run."""

    generated: Files = field(default_factory=dict)
    answer: bytes | None = None
    waited: float = 0  # for the reference, on this machine
    figures: Figures | None = None
    seconds: float | None = None  # for a case of speed-up


Baseline = dict[str, Known]  # by the case's name


def fail_in(family: Family, who: str, ranks: int, fault: Fault) -> NoReturn:
    seen = "; ".join(fault.seen.split("\n")[:4])
    family.table.fail("ranks", f"{who} fails on {counted(ranks, 'rank')} ({fault.kind}): {seen}")


def cases_of(task: Task) -> Iterator[tuple[Family, list[int]]]:
    """With those of speed-up, which have the points of their curves."""
    yield from ((family, list(family.ranks)) for family in task.families)
    for family in task.timed.values():
        yield family, sorted({1, *speedup.curve_ranks(list(family.ranks))})


@dataclass(frozen=True)
class Solution:
    """The reference, or the serial program."""

    key: str
    program: BuiltProgram
    is_serial: bool


def _add_provided_sources(project: Project, task: Task) -> Project:
    """A serial program may call the course's code, or be called by its harness."""
    sources = project.spec.sources
    is_complete = any(has_main(project.files[name]) for name in sources)
    provided = [name for name in task.provided if get_language(name) and name not in sources]
    provided = [name for name in provided if not (is_complete and has_main(project.files[name]))]
    return replace(project, spec=replace(project.spec, sources=[*sources, *provided]))


def build_solution(runner: Runner, task: Task, key: str, folder: Path) -> Solution | None:
    """A serial program is no submission, so it is built as its own files suggest."""
    if not (files := getattr(task, key)):
        return None
    layout: tuple[Files, BuildSpec] | Fault = laid_out(task, files)
    if key == "serial" or not any(re.search(rb"(?i)mpi_\w", data) for data in files.values()):
        plan = infer_spec(files)
        layout = {**task.provided, **files}, replace(plan, flags=task.plan.flags)
    if isinstance(layout, Fault):
        task.table.fail(key, layout.seen)
    project, policy = Project(*layout), runner.rubric.build_policy
    builder = ConfinedBuilder(project, folder / key, policy)
    built = builder.build(runner, COUNTED)
    if isinstance(built, Fault) and "undefined reference" in built.seen and project.spec.sources:
        builder = ConfinedBuilder(_add_provided_sources(project, task), folder / key, policy)
        built = builder.build(runner, COUNTED)
    if isinstance(built, Fault):
        how = "build" if key == "reference" and project.spec.command else key
        how = "program" if built.kind == "no program" and key == "reference" else how
        errors = "; ".join(map(str.strip, built.seen.split("\n")[:3]))
        advice = built.advice.partition("Repeat:")[0].strip()
        problem = ". ".join(filter(None, [errors, advice]))
        task.table.fail(how, f"{task.table.values[key]} does not build: {problem}")
    is_serial = key == "serial" or not re.search(rb"(?i)mpi_init", built.read_bytes())
    return Solution(key, BuiltProgram.of(builder, built, task.files), is_serial)


@dataclass
class Measuring:
    runner: Runner
    part: Part
    task: Task
    seed: int
    reference: Solution | None
    serial: Solution | None
    known: Baseline = field(default_factory=dict)
    _serial_answers: dict[str, tuple[bytes | None, float]] = field(default_factory=dict)

    def _case(self, family: Family, ranks: int) -> Case:
        """A generator runs once for a family, unless it is told the number of ranks."""
        names = map(family.case_name, range(1, ranks))
        earlier = next((self.known[name] for name in names if name in self.known), None)
        files: Files = earlier.generated if earlier else {}
        if family.generate and (family.grows or not earlier):
            values = family.generator_values(ranks, self.seed)
            files = generated(family.generate, family.inputs, values)
        self.known[family.case_name(ranks)] = Known(files)
        case = family.case(ranks, self.seed, files)
        if case.stdin and case.stdin not in case.files:
            family.table.fail("stdin", f"{case.stdin} is neither an input nor made by generate")
        return replace(case, seconds=_REFERENCE_SECONDS)

    def _run(self, solution: Solution, family: Family, case: Case) -> Attempt:
        made = solution.program.whole_attempt(self.runner, self.part, case, False)
        if made.ending or not made.run:
            assert made.ending
            fail_in(family, f"the {_WHO[solution.key]}", case.ranks, made.ending)
        if answer_of(case, made.run.output) is None:
            wrote = f"; it wrote {', '.join(made.run.output.others)}" * bool(made.run.output.others)
            family.table.fail("output", f"the {_WHO[solution.key]} writes no {case.output}{wrote}")
        return made

    def _serial_answer(self, solution: Solution, family: Family, case: Case) -> None:
        key = case.name if family.grows else family.name
        if key not in self._serial_answers:
            made = self._run(solution, family, replace(case, ranks=1))
            assert made.run
            self._serial_answers[key] = answer_of(case, made.run.output), made.seconds
        known = self.known[case.name]
        known.answer, waited = self._serial_answers[key]
        known.waited = max(known.waited, waited)

    def _measure(self, family: Family, case: Case) -> None:
        known = self.known[case.name]
        if self.reference and not self.reference.is_serial:
            made = self._run(self.reference, family, case)
            assert made.run
            known.answer, known.waited = answer_of(case, made.run.output), made.seconds
            known.figures = self.reference.program.figures.get(case.name)
            gaps = [each.summary for each in made.run.findings if each.severity == "incomplete"]
            if gaps and set(self.task.checks) - {ANSWERS, *self.task.timed} and case.ranks > 1:
                family.table.fail("ranks", f"no rule can be checked on the reference: {gaps[0]}")

    def _time(self, family: Family, case: Case) -> None:
        """The reference need not work on the ranks that are only there for the curve."""
        solution, setting = self.reference or self.serial, self.task.checks[family.name]
        if not solution:
            family.table.fail("ranks", "speed-up needs a reference to compare with")
        if solution.is_serial and not setting["target"]:
            family.table.fail("target", "with a serial reference, say what speed-up earns all")
        if solution.is_serial and case.ranks > 1:
            first = self.known[family.case_name(1)]
            self.known[case.name].answer, self.known[case.name].waited = first.answer, first.waited
            return
        timer = Timer(setting, self.runner.launcher)
        program = solution.program.builder.build(self.runner, timer.compile_options)
        run = program if isinstance(program, Fault) else timer.time(self.runner, program, case)
        if not isinstance(run, Fault):
            known = self.known[case.name]
            known.answer, known.waited = answer_of(case, run.output), run.waited
            known.seconds = run.seconds
        elif case.ranks in family.ranks or solution.is_serial:
            fail_in(family, "the reference" + ", simulated," * bool(timer.cluster), case.ranks, run)

    def _drop_a_lone_master(self, family: Family, counts: Sequence[int]) -> None:
        """With no worker it may end at once, and that time is nothing to compare with."""
        alone, *others = (self.known[family.case_name(ranks)] for ranks in counts)
        fastest = min((each.seconds for each in others if each.seconds), default=0)
        is_required = any(1 in each.ranks for each in (family, *self.task.families))
        if alone.seconds and alone.seconds < fastest / 2 and not is_required:
            alone.seconds = alone.answer = None

    def baseline(self, left_out: Collection[str]) -> Baseline:
        oracle = self.serial or (
            self.reference if self.reference and self.reference.is_serial else None
        )
        for family, counts in cases_of(self.task):
            is_timed = any(family is each for each in self.task.timed.values())
            if is_timed and family.name in left_out:
                continue
            for case in (self._case(family, ranks) for ranks in counts):
                (self._time if is_timed else self._measure)(family, case)
                if oracle and family.expected is None:
                    self._serial_answer(oracle, family, case)
            if is_timed:
                self._drop_a_lone_master(family, counts)
        return self.known


_WHO = {"reference": "reference", "serial": "serial program"}
