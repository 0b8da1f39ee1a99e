"""Runs a report's experiments, and turns what they measure into its rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from mpilab import launch
from mpilab.basics.errors import InputError
from mpilab.launch import simulator
from mpilab.launch.programs import is_source
from mpilab.launch.simulator.clusters import Cluster
from mpilab.measuring import tracing
from mpilab.measuring.engine import Engine, Measurement, Trial
from mpilab.measuring.experiments import Experiment
from mpilab.measuring.inside import COLLECTIVES, Call, Observer
from mpilab.measuring.load import Load
from mpilab.measuring.results import FORMULA, MEASURED, SIMULATED, Circumstances, Row
from mpilab.trace.model import Trace

_BOUND = re.compile(r"^formula: \S+ \(lower bound (\S+)\)", re.MULTILINE)

Value = tuple[str, str, float]  # its source, its quantity and itself


def _times(source: str, measured: Measurement) -> Iterator[Value]:
    yield source, "seconds", measured.seconds
    if len(measured.phases) > 1:
        yield from ((source, f"{phase}_seconds", time) for phase, time in measured.phases.items())
    if bound := _BOUND.search(measured.stdout):
        yield FORMULA, "bound_seconds", float(bound[1])


@dataclass
class Collector:
    run: Circumstances  # gets each experiment's
    engine: Engine
    launcher: launch.Launcher
    links: Cluster  # only its latency and bandwidth count
    observer: Observer

    def _trials(self, experiment: Experiment) -> list[Trial]:
        launcher = self.launcher
        if shape := experiment.cluster:
            cluster = replace(
                self.links, shape=shape, count_computation=experiment.count_computation
            )
            launcher = launch.Launcher(cluster=cluster)
        # Only a trace can split a student's time into phases.
        traced = experiment.record != ["time"] or bool(experiment.student and not shape)
        places = product(experiment.ranks, experiment.cases, experiment.series)
        return [Trial(experiment, launcher, n, series, case, traced) for n, case, series in places]

    def _collectives(self, source: str, trace: Trace) -> Iterator[Value]:
        calls = tracing.collective_calls(trace)
        visible = [call for call in calls if call.name in COLLECTIVES]
        links = self.observer.links(len(trace.ranks), visible)
        made: Counter[str] = Counter()
        inside: Counter[str] = Counter()
        for call, times in calls.items():
            made[call.name] += times
            if call in links:
                inside[call.name] += times * sum(link.messages for link in links[call])
        yield from ((source, f"calls of {name}", count) for name, count in made.items())
        if seen_by := self.observer.source:
            yield from ((seen_by, f"messages in {name}", count) for name, count in inside.items())

    def _values(self, measured: Measurement) -> Iterator[Value]:
        experiment, trace = measured.trial.experiment, measured.trace
        source = SIMULATED if experiment.cluster else MEASURED
        if "time" in experiment.record:
            yield from _times(source, measured)
        if not trace or experiment.record == ["time"]:
            return
        if not trace.complete:
            self.run.gaps[experiment.name] = "a trace is incomplete, and mpilab trace says why"
            return
        if "messages" in experiment.record:
            yield source, "messages", len(trace.messages)
        if "depth" in experiment.record:
            yield source, "depth", tracing.tree_depth(trace)
        if "collectives" in experiment.record:
            yield from self._collectives(source, trace)

    def _look_inside(self, experiment: Experiment) -> Iterator[Row]:
        source, name = self.observer.source, experiment.collective
        assert source
        calls = [Call(name, int(case)) for case in experiment.cases]
        for ranks in experiment.ranks:
            for call, links in self.observer.links(ranks, calls).items():
                start = experiment.name, source, name, ranks, str(call.bytes), 1
                for link in links:
                    yield Row(*start, "messages", link.messages, link.sender, link.receiver)
                    yield Row(*start, "bytes", link.bytes, link.sender, link.receiver)

    def _obstacle(self, experiment: Experiment) -> str | None:
        if experiment.collective and not self.observer.source:
            return f"this MPI hides its messages, and {simulator.why_unavailable()}"
        if not experiment.cluster:
            return None
        if experiment.student and not is_source(experiment.student):
            return "the simulator needs the .cpp file, not a compiled program"
        return simulator.why_unavailable()

    def _rows(self, experiment: Experiment, trials: list[Trial], label: str) -> Iterator[Row]:
        if not experiment.cluster and "time" in experiment.record:
            self.engine.measure(trials[0], 0)  # warms the machine up
        for measured in self.engine.run(trials, experiment.repeats, label):
            trial = measured.trial
            place = trial.series, trial.ranks, str(trial.case), measured.repeat
            for source, quantity, value in self._values(measured):
                yield Row(experiment.name, source, *place, quantity, value)

    def collect(self, experiment: Experiment, label: str) -> list[Row]:
        if obstacle := self._obstacle(experiment):
            self.run.gaps[experiment.name] = obstacle
            return []
        if experiment.collective:
            return list(self._look_inside(experiment))
        trials = self._trials(experiment)
        if described := self.engine.workload(trials[0]).description:
            self.run.inputs[experiment.name] = described
        if cluster := trials[0].launcher.cluster:
            self.run.clusters[experiment.name] = str(cluster)
        rows, load = [], Load()
        try:
            with load.watching():
                for row in self._rows(experiment, trials, label):
                    rows.append(row)
        except InputError as error:
            # The handout stops at 16 ranks, so a failure in the simulator only leaves a gap.
            if not (experiment.cluster and experiment.student):
                raise
            self.run.gaps[experiment.name] = str(error)
        if load.warning and trials[0].launcher.is_local and experiment.varies:
            self.run.busy[experiment.name] = load.warning
        return rows
