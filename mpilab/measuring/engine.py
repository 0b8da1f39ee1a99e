"""Runs the trials of `time` and `report`, and keeps a result only if its answer is right."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.outputs import failure_of, printed_seconds
from mpilab.basics.process import Limits, Result
from mpilab.basics.progress import with_progress
from mpilab.launch.programs import lab_program, own_program
from mpilab.measuring.experiments import PROBE, Experiment
from mpilab.measuring.workloads import Request, Unsuitable, Workload
from mpilab.trace.model import Trace
from mpilab.trace.running import Tracing, run_traced
from mpilab.trace.sites import printable

Item = TypeVar("Item")
_SELF_CHECKING = Workload("", lambda _: {}, lambda _: None)


class WrongRun(InputError):
    """It failed, or its answer is wrong."""


@dataclass(frozen=True)
class Trial:
    experiment: Experiment
    launcher: launch.Launcher
    ranks: int
    series: str
    case: int | str | None = None
    traced: bool = False


@dataclass(frozen=True)
class Measurement:
    trial: Trial
    repeat: int
    seconds: float
    phases: dict[str, float]
    stdout: str
    trace: Trace | None


def in_rounds(
    trials: Sequence[Item], repeats: int, label: str, *, warm_up: bool
) -> Iterator[tuple[Item, int]]:
    """Each round after the first has its own order, so that drift favours no series."""
    shuffler, first = random.Random(0), 0 if warm_up else 1
    steps = [(trial, first) for trial in trials]
    for repeat in range(first + 1, repeats + 1):
        steps += [(trial, repeat) for trial in shuffler.sample(trials, len(trials))]
    yield from with_progress(steps, label)


@dataclass
class Engine:
    scratch: Path  # every host can reach it
    limits: Limits
    text: Path | None = None  # for the workloads
    word: str | None = None
    _compiled: dict[tuple[Path, bool], Path] = field(default_factory=dict)
    _workloads: dict[tuple, Workload] = field(default_factory=dict)

    def _executable(self, trial: Trial) -> Path:
        experiment, simulated = trial.experiment, bool(trial.launcher.cluster)
        if source := experiment.student:
            if (source, simulated) not in self._compiled:
                program = own_program(source, trial.launcher, self.scratch)
                self._compiled[source, simulated] = program
            return self._compiled[source, simulated]
        if experiment.program == PROBE and not simulated:
            return paths.PRIVATE / PROBE
        if not (program := lab_program(experiment.program, trial.launcher)).exists():
            raise InputError(f"{program} {paths.NOT_BUILT}, with that lab in the suite's tree")
        return program

    def workload(self, trial: Trial) -> Workload:
        """Each has a folder of its own, since two labs may name their inputs alike."""
        experiment = trial.experiment
        if not experiment.workload:
            return _SELF_CHECKING
        key = experiment.workload, experiment.name, trial.case
        if key not in self._workloads:
            (folder := self.scratch / f"inputs-{len(self._workloads)}").mkdir()
            wanted = trial.launcher.cluster, experiment.size, trial.case, self.text, self.word
            request = Request(folder, *wanted, bool(experiment.student))
            try:
                self._workloads[key] = experiment.workload.load("workload", "workload")(request)
            except Unsuitable as need:
                raise InputError(f"{experiment.file}: {experiment.name} needs {need}") from need
        return self._workloads[key]

    def _launch(self, trial: Trial, timings: Path) -> tuple[Result, Trace | None]:
        values = dict(self.workload(trial).values(trial.ranks), case=trial.case)
        command = [str(self._executable(trial)), *trial.experiment.arguments(trial.series, values)]
        timings.unlink(missing_ok=True)
        # --timings adds collectives, which an experiment that only counts calls must not see.
        if not trial.experiment.student and "time" in trial.experiment.record:
            command += ["--timings", str(timings)]
        job = launch.Job(trial.ranks, command, limits=self.limits, launcher=trial.launcher)
        if not trial.traced:
            return launch.run(job), None
        traced = run_traced(job, Tracing(self.scratch / "logs"))
        return traced.result, traced.trace

    def measure(self, trial: Trial, repeat: int) -> Measurement:
        student, workload = trial.experiment.student, self.workload(trial)
        timings = self.scratch / "timings.json"
        result, trace = self._launch(trial, timings)

        program = printable(student.name) if student else trial.experiment.program
        name = f"{program}, {trial.series} at {trial.ranks} ranks"
        if trace and trace.deadlocked:
            raise WrongRun(f"{name}: it deadlocks, and mpilab trace shows where")
        if fault := workload.fault(result.stdout) if result.ok else failure_of(result):
            raise WrongRun(f"{name}: {fault}")
        if timings.exists() and not student:
            written = json.loads(timings.read_bytes())
            seconds, phases = written["seconds"], written["phases"]
        else:
            seconds = printed_seconds(result.stdout)
            phases = workload.phases(trace) if trace and workload.phases else {}
        if seconds is None and "time" in trial.experiment.record:
            raise InputError(f"{name}: it printed no line 'time: SECONDS'")
        return Measurement(trial, repeat, seconds or 0.0, phases, result.stdout, trace)

    def run(
        self, trials: Sequence[Trial], repeats: int, label: str, *, warm_up: bool = False
    ) -> Iterator[Measurement]:
        """With `warm_up`, round 0 does not count."""
        for trial, repeat in in_rounds(trials, repeats, label, warm_up=warm_up):
            measurement = self.measure(trial, repeat)
            if repeat > 0:
                yield measurement
