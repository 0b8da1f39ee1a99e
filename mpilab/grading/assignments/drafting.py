"""Drafts an assignment's file: tries a solution, and keeps the checks that it earns."""

import fnmatch
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mpilab.basics import pages
from mpilab.basics.errors import InputError
from mpilab.basics.toml_file import KeyProblem
from mpilab.grading.assignments import observing, speedup, variation, writing
from mpilab.grading.assignments.answers import answer_of
from mpilab.grading.assignments.baseline import Solution, build_solution
from mpilab.grading.assignments.preparing import Preparing
from mpilab.grading.assignments.sample import Sample, how_to_build, inputs_of
from mpilab.grading.assignments.schema import SPEEDUP
from mpilab.grading.model import ANSWERS, Attempt, Case
from mpilab.grading.rubric import ASSIGNMENT_FORMAT, Part, rubric_from
from mpilab.grading.rules import HYGIENE
from mpilab.grading.runner import Runner, runner_for
from mpilab.grading.sandbox import scratch_folder
from mpilab.launch import simulator
from mpilab.launch.programs import BUILD_OPTION_HINT
from mpilab.trace.wording import counted

Values = dict[str, Any]
_RANKS = (1, 2, 3, 4, 6, 8, 9)  # enough to tell the shapes apart
_SIMULATED_RANKS = 16
_SECONDS = 60
_LEAST_SPEEDUP = 2


@dataclass
class _Drafter:
    sample: Sample
    out: Path
    part: Values
    case: Values

    @property
    def name(self) -> str:
        return "".join(c for c in self.part["program"] if c.isascii() and c.isalnum()) or "main"

    def read(self, checks: Values) -> tuple[Any, Part]:
        part = {"points": 100, **self.part, "cases": [self.case], "checks": checks}
        values = {"format": ASSIGNMENT_FORMAT, "parts": {self.name: part}}
        rubric = rubric_from(values, self.out)
        return rubric, rubric.parts[0]

    def attempts(self, runner: Runner, part: Part, solution: Solution) -> list[Attempt]:
        """On each number of ranks on which it ends. The sample's comes first, and twice."""
        assert part.task

        def attempt(ranks: int, case: Case) -> Attempt:
            case = replace(case, ranks=ranks, name=f"n{ranks}", seconds=case.seconds or _SECONDS)
            return solution.program.whole_attempt(runner, part, case, False)

        ranks = 1 if solution.is_serial else self.sample.ranks
        case = part.task.families[0].case(ranks, 0, {})
        # An earlier run by hand may have left the output beside the inputs.
        for name in [name for name in self.case["inputs"] if name != case.stdin]:
            without = replace(case, files={n: d for n, d in case.files.items() if n != name})
            made = attempt(ranks, replace(without, seconds=5))
            if made.run and not made.ending and name in made.run.output.others:
                case = without
                self.case["inputs"].remove(name)
        first = attempt(ranks, case)
        if first.ending or not first.run:
            said = "; ".join(first.ending.seen.split("\n")[:4]) if first.ending else ""
            raise InputError(
                f"{self.sample.solution}: it fails on {counted(ranks, 'rank')}: {said}"
            )
        if written := sorted(first.run.output.others, key=lambda name: name not in case.args):
            pattern = re.sub(r"\d+", "*", written[0])  # each rank may write a file of its own
            is_each = len(fnmatch.filter(written, pattern)) > 1 and written[0] not in case.args
            self.case["output"] = pattern if is_each else written[0]
        case = replace(case, output=self.case.get("output", ""), seconds=10 * first.seconds + 1)
        others = [] if solution.is_serial else [n for n in _RANKS if n != ranks]
        made_all = [attempt(n, case) for n in (ranks, ranks, *others)]
        # A master with no worker may end properly, and yet not have done the job.
        work = {name: max(each.work) for name, each in solution.program.figures.items()}
        least = 2 if work.get("n1", 0) < work.get(f"n{ranks}", 0) / 2 else 1
        return [each for each in made_all if not each.ending and each.case.ranks >= least]

    def tried(self, runner: Runner, checks: Values) -> Preparing:
        """A solution that the simulator cannot run still gets its other checks."""
        preparing = Preparing(runner, self.read(checks)[1], seed=0)
        try:
            preparing.prepared()
        except KeyProblem as problem:
            if f".checks.{SPEEDUP}." not in problem.key:
                raise
            preparing = self.tried(runner, {k: v for k, v in checks.items() if k != SPEEDUP})
            preparing.problems[SPEEDUP] = problem
        return preparing


def _candidates(attempts: Sequence[Attempt], is_serial: bool) -> tuple[Values, dict[str, str]]:
    """The checks to try, and a comment for each."""
    runs = [each.run for each in attempts if each.run]
    answers = [answer_of(run.case, run.output) or b"" for run in runs]
    how = variation.comparison(answers, socket.gethostname())
    checks: Values = {ANSWERS: {"weight": 50} | how}
    notes = {ANSWERS: "The solution's answer is the right one."}
    if how["compare"] == "binary":
        notes[ANSWERS] += ' A `type`, such as "float32", compares and shows it as values.'
    if is_serial:
        return checks, notes
    several = [run for run in runs[1:] if run.case.ranks > 1]
    shape = observing.shape(several)
    if calls := observing.calls(several, shape.get("shape", "")):
        checks["calls"] = {"weight": 10} | calls
        notes["calls"] = f"The solution calls {observing.calls_in_words(several)}."
        notes["calls"] += " Require and forbid only what your sheet does."
    checks["overlap"] = 10
    notes["overlap"] = "The solution works between starting its messages and waiting for them."
    if shape:
        checks["neighbours"] = {"weight": 10} | shape
        notes["neighbours"] = (
            f"Every point-to-point message of the solution follows a {shape['shape']}."
        )
    checks |= {
        "traffic": {"weight": 10, "at_most": 2.0},
        "messages": {"weight": "warn", "at_most": 2.0},
    }
    checks |= {"data": 5, "work": 5}
    notes["data"] = "A rank of the solution holds less as ranks are added."
    notes["work"] = "A rank of the solution does less as ranks are added."
    if not simulator.why_unavailable():
        checks[SPEEDUP] = {"weight": 10, "ranks": _SIMULATED_RANKS, "full": 0.8}
    notes[next(iter(HYGIENE))] = "These warn, and cost nothing. Give one a weight to make it count."
    return checks | dict.fromkeys(HYGIENE, "warn"), notes


def _measured(preparing: Preparing, ranks: int) -> tuple[dict[str, str], dict[str, str]]:
    """Comments with the solution's numbers, and the reasons for leaving checks out."""
    notes, left_out = {}, {key: each.problem for key, each in preparing.problems.items()}
    if figures := preparing.baseline[f"1-n{ranks}"].figures:
        on = f"On {counted(ranks, 'rank')} the solution"
        notes["traffic"] = f"{on} moves {counted(figures.bytes, 'byte')}. This allows twice that."
        notes["messages"] = f"{on} needs {counted(figures.messages, 'message')}."
    named = ((name.rpartition("-n"), known) for name, known in preparing.baseline.items())
    if times := {int(n[2]): known.seconds for n, known in named if known.seconds}:
        curve = speedup.speedups(times, times)
        points = ", ".join(f"{value:.1f} on {n}" for n, value in curve.items())
        notes[SPEEDUP] = f"Simulated, its speed-up is {points}. `full` of that earns every point."
        if curve.get(_SIMULATED_RANKS, 0) < _SIMULATED_RANKS * 0.75:
            notes[SPEEDUP] += " Give this larger args, if a few more messages should not matter."
        if curve.get(_SIMULATED_RANKS, 0) < _LEAST_SPEEDUP:
            problem = f"its simulated speed-up is only {points}; give this check larger args"
            left_out.setdefault(SPEEDUP, problem)
    return notes, left_out


def draft(sample: Sample, out: Path, *, confine: bool) -> tuple[str, str, list[str]]:
    """Returns the file's text, what must be fixed before it can grade, and the builder's notes."""
    folder = out.parent
    inputs = inputs_of(sample, folder)
    case: Values = {"ranks": [sample.ranks], "args": list(sample.args), "inputs": inputs}
    case |= {"stdin": sample.stdin} if sample.stdin else {}
    try:
        drafter = _Drafter(sample, out, how_to_build(sample, folder), case)
        rubric, part = drafter.read({ANSWERS: 1})
        runner = runner_for(rubric, confine)
        assert part.task
        with scratch_folder() as scratch:
            solution = build_solution(runner, part.task, "reference", scratch)
            assert solution
            attempts = drafter.attempts(runner, part, solution)
            checks, notes = _candidates(attempts, solution.is_serial)
        counts = sorted({each.case.ranks for each in attempts})
        case["ranks"] = [1, 2, 3, 4] if solution.is_serial else counts
        preparing = drafter.tried(runner, checks)
    except KeyProblem as error:
        hint = f" ({BUILD_OPTION_HINT})" if error.key.endswith(".build") else ""
        raise InputError(f"{sample.solution}: {error.problem}{hint}") from error
    measured, left_out = _measured(preparing, 1 if solution.is_serial else sample.ranks)
    if unfinished := left_out.pop(ANSWERS, ""):
        notes[ANSWERS] = f"Mend this first: {unfinished}."
    weights = [checks[key] for key in checks if key not in (ANSWERS, *left_out)]
    weights = [each["weight"] if isinstance(each, dict) else each for each in weights]
    checks[ANSWERS]["weight"] = 100 - sum(each for each in weights if each != "warn")
    text = pages.render(
        "draft.toml",
        name=drafter.name,
        part=drafter.part,
        case={key: value for key, value in case.items() if value != []},
        failed=[] if solution.is_serial else [n for n in _RANKS if n not in counts],
        checks=checks,
        notes=notes | measured,
        left_out=left_out,
        line=writing.line,
        comment=writing.comment,
    )
    return text, unfinished, solution.program.builder.notes
