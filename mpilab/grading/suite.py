"""Holds a lab's own program to its samples, and to the strictest reading of every rule."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.lab_settings import SampleCase
from mpilab.basics.labs import LabFolder, all_labs
from mpilab.basics.outputs import failure_of, first_difference
from mpilab.basics.process import Result
from mpilab.grading.endings import ending_of
from mpilab.grading.model import Case, Fault, Output, Run
from mpilab.trace.running import TracedRun, Tracing, run_traced


def _breaches(
    folder: LabFolder, sample: SampleCase, expected: str, traced: TracedRun
) -> Iterator[str]:
    if not traced.trace.complete:
        yield "the rules were not checked, because the trace is incomplete"
        return
    bare = Case("sample", "", sample.ranks, sample.args, {}, lambda _: None, 0)
    lab, case = folder.load("samples", "graded_as")(bare, expected)
    options = {key: option.default for key, option in lab.options.items()}
    run = Run(case, options, traced.trace, traced.findings, Output(traced.result.stdout, None))
    for rule in lab.rules.values():
        verdict = rule.check(run)
        if isinstance(verdict, Fault):
            yield f"{rule.title}: {verdict.seen}"
        elif verdict and sample.ranks > 1:
            yield f"{rule.title}: not checked: {verdict.reason}"


def _wrong_answer(sample: SampleCase, answer: Path, result: Result, output: Path) -> str | None:
    if "OUTPUT" not in sample.args:
        found = result.stdout.rpartition("time: ")[0]
    elif output.exists():
        found = output.read_text(encoding="utf-8", errors="replace")
    else:
        return "it wrote no output file"
    difference = first_difference(answer.read_text(encoding="utf-8"), found)
    return difference and f"against {answer}, {difference}"


def faults_of(sample: SampleCase, launcher: launch.Launcher) -> list[str]:
    """The tracer sees only this machine, so under another launcher only answers are checked."""
    lab = next(each for each in all_labs() if each.name == sample.lab)
    expected = (lab.path / sample.expected).read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "output.txt"
        args = [str(output) if word == "OUTPUT" else word for word in sample.args]
        command = [str(lab.program), *args]
        job = launch.Job(sample.ranks, command, cwd=paths.DATA, launcher=launcher)
        if launcher.is_local:
            traced = run_traced(job, Tracing(Path(scratch), sync_sends=True))
            if ending := ending_of(traced):
                return ending.seen.split("\n")
            result, breaches = traced.result, list(_breaches(lab, sample, expected, traced))
        else:
            result, breaches = launch.run(job), []
        if not result.ok:
            return [failure_of(result)]
        wrong = _wrong_answer(sample, lab.path / sample.expected, result, output)
    return [wrong, *breaches] if wrong else breaches
