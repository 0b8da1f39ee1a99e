"""mpilab time for the labs, or for a student's program in a lab's place."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from mpilab import launch
from mpilab.basics import machine
from mpilab.basics.errors import InputError, UsageError
from mpilab.basics.labs import LabFolder, all_labs, runnable
from mpilab.basics.process import Limits
from mpilab.launch import simulator
from mpilab.launch.programs import is_source
from mpilab.launch.simulator.clusters import Cluster
from mpilab.measuring import sweep
from mpilab.measuring.engine import Engine, Measurement, Trial, WrongRun
from mpilab.measuring.graphs import Far, caption_for, save_graph, timing_graph
from mpilab.measuring.load import Load
from mpilab.measuring.samples import Sample, write_samples
from mpilab.trace.wording import as_sentence

_FAILED = "It could not be simulated, and the terminal says why."


class _Run(NamedTuple):
    engine: Engine
    launcher: launch.Launcher
    student: Path | None
    repeats: int
    warning: str  # that the machine was busy


def _chosen(args: argparse.Namespace) -> list[LabFolder]:
    labs = {lab.name: lab for lab in all_labs()}
    named = [labs[name] for name in dict.fromkeys(args.lab or [])]
    if args.program:
        if not named:
            return [sweep.students_lab()]
        if len(named) > 1 or not sweep.takes_program(named[0]):
            student = sweep.sweep_of(sweep.students_lab()).student
            raise UsageError(f"--program times a {student}, so it does not go with --lab")
    if named:
        return named
    usual = (labs[name] for name, each in sweep.read_sweeps().items() if each.by_default)
    return list(runnable(usual))


def _trials(
    lab: LabFolder, ranks: list[int], student: Path | None, launcher: launch.Launcher
) -> list[Trial]:
    experiment = sweep.as_experiment(lab, ranks, student)
    return [Trial(experiment, launcher, n, each) for n in ranks for each in experiment.series]


def _name(trial: Trial) -> str:
    student = trial.experiment.student
    return student.name if student else trial.experiment.program


def _sample(made: Measurement) -> Sample:
    trial = made.trial
    return Sample(_name(trial), trial.series, trial.ranks, made.seconds, made.repeat, made.phases)


def _samples(engine: Engine, trials: list[Trial], repeats: int, warm_up: bool) -> list[Sample]:
    try:
        samples = list(map(_sample, engine.run(trials, repeats, "timing", warm_up=warm_up)))
    except WrongRun as error:
        raise InputError(f"{error}; a wrong run is not timed") from error
    return sorted(samples, key=lambda s: (s.lab, s.variant, s.ranks, s.repeat))


def _print_medians(samples: list[Sample], ranks: list[int], source: str) -> None:
    print(
        f"{f'{source} median, in ms':<32}" + "".join(f"{f'{count} ranks':>12}" for count in ranks)
    )
    for key in sorted({(sample.lab, sample.variant) for sample in samples}):
        own = [sample for sample in samples if (sample.lab, sample.variant) == key]
        medians = (statistics.median(s.seconds for s in own if s.ranks == n) for n in ranks)
        print(f"{' '.join(key):<32}" + "".join(f"{1000 * median:12.3f}" for median in medians))


def _simulated(
    lab: LabFolder, student: Path | None, engine: Engine, ranks: list[int]
) -> list[Sample]:
    """Up to the first rank count at which it fails."""
    samples: list[Sample] = []
    for count in ranks:
        trials = _trials(lab, [count], student, launch.Launcher(cluster=Cluster()))
        try:
            samples += [_sample(engine.measure(trial, 1)) for trial in trials]
        except InputError as error:
            print(f"warning: in the simulator, {error}", file=sys.stderr)
            break
    return samples


def _far_out(lab: LabFolder, student: Path | None, engine: Engine) -> Far:
    """On the lab's own input, since a long one's scatter would hide the difference."""
    if reason := simulator.why_unavailable():
        return Far([], "nothing", as_sentence(reason))
    ranks = sweep.sweep_of(lab).simulated_ranks
    (folder := engine.scratch / f"simulated-{lab.name}").mkdir()
    subject = "the same, on its usual input" if engine.text or engine.word else "the same program"
    engine = Engine(folder, engine.limits)
    print(f"simulating up to {max(ranks)} ranks", file=sys.stderr, flush=True)
    own = _simulated(lab, student, engine, ranks) if not student or is_source(student) else []
    if student and max((each.ranks for each in own), default=0) < max(ranks) / 4:
        return Far(_simulated(lab, None, engine, ranks), "the suite's solution", _FAILED)
    return Far(own, subject, _FAILED)


def _draw(
    args: argparse.Namespace, lab: LabFolder, samples: list[Sample], title: str, run: _Run
) -> None:
    launcher, graph = run.launcher, args.out / sweep.graph_name(lab)
    cores = machine.cores() if launcher.is_local else None
    caption, far = caption_for(launcher, run.repeats), None
    if (
        cores
        and max(each.ranks for each in samples) > cores
        and sweep.sweep_of(lab).simulated_ranks
    ):
        far = _far_out(lab, run.student, run.engine)
    if far and far.samples:
        write_samples(Path(f"{graph}-simulated.csv"), far.samples, Cluster())
        caption += f" {caption_for(launch.Launcher(cluster=Cluster()), 1)}"
    source = "simulated" if launcher.cluster else "measured"
    save_graph(timing_graph(samples, title, caption, cores, source, far, run.warning), graph)


def time_labs(args: argparse.Namespace, student: Path | None) -> None:
    launcher, ranks = launch.launcher_from(args), args.ranks or [2, 4, 8, 16]
    cluster, load = launcher.cluster, Load()
    repeats = args.repeats or (1 if cluster and not cluster.count_computation else 5)
    # The inputs go beside the results, because a cluster's hosts do not share /tmp.
    with tempfile.TemporaryDirectory(prefix=".inputs-", dir=args.out) as folder:
        engine = Engine(Path(folder).absolute(), Limits(args.timeout), args.text, args.word)
        trials = {lab: _trials(lab, ranks, student, launcher) for lab in _chosen(args)}
        inputs = {lab: engine.workload(own[0]).description for lab, own in trials.items()}
        everything = [trial for own in trials.values() for trial in own]
        with load.watching():
            samples = _samples(engine, everything, repeats, warm_up=not cluster)

        write_samples(args.out / "timing.csv", samples, cluster)
        _print_medians(samples, ranks, "simulated" if cluster else "measured")
        print(f"Times: {args.out / 'timing.csv'}")
        if warning := load.warning if launcher.is_local else "":
            print(f"warning: {warning}", file=sys.stderr)
        for lab, own in trials.items():
            name, title = _name(own[0]), sweep.sweep_of(lab).title
            if sweep.graph_name(lab) != sweep.sweep_of(lab).graph:
                title += f" ({lab.name})"
            title = f"{name if student else title}: {inputs[lab]}"
            run = _Run(engine, launcher, student, repeats, warning)
            _draw(args, lab, [s for s in samples if s.lab == name], title, run)
