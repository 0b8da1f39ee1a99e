"""mpilab time --program P -- ARGS: how any program scales."""

import argparse
import shlex
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mpilab import launch
from mpilab.basics import machine, plotting
from mpilab.basics.errors import InputError, UsageError
from mpilab.launch.programs import find_command
from mpilab.measuring.any_program import Timer, grows
from mpilab.measuring.graphs import caption_for, save_graph
from mpilab.measuring.samples import Sample, write_samples
from mpilab.measuring.scaling import Scaling, write_scalings
from mpilab.measuring.scaling_graph import scaling_graph
from mpilab.trace.sites import printable
from mpilab.trace.wording import as_sentence, counted, listed


def launcher_for(args: argparse.Namespace) -> launch.Launcher:
    launcher = launch.launcher_from(args)
    if (cluster := launcher.cluster) and not cluster.count_computation:
        return replace(launcher, cluster=replace(cluster, count_work=True))
    return launcher


def commands_of(
    args: argparse.Namespace, launcher: launch.Launcher, scratch: Path
) -> dict[str, Sequence[str | Path]]:
    """Builds each program. Those that share a file's name are known by their paths."""
    programs: list[Path] = list(dict.fromkeys(args.program))
    if len(programs) > len(plotting.COLOURS):
        raise UsageError(f"at most {len(plotting.COLOURS)} programs fit in one graph")
    names = [path.resolve().name for path in programs]
    commands: dict[str, Sequence[str | Path]] = {}
    for path, name in zip(programs, names, strict=True):
        one = vars(args) | {"program": str(path.absolute() if path.exists() else path), "args": []}
        shown = printable(name if names.count(name) == 1 else str(path))
        commands[shown] = find_command(argparse.Namespace(**one), launcher, scratch)
    return commands


def _failures(timer: Timer) -> list[str]:
    ranks: dict[tuple[str, str], list[str]] = {}
    for (name, count), reason in timer.failures.items():
        ranks.setdefault((name, reason), []).append(str(count))
    return [
        f"{name} at {listed(counts)} rank{'s' * (counts != ['1'])}: {reason}"
        for (name, reason), counts in ranks.items()
    ]


def _print(scaling: Scaling, source: str) -> None:
    kind = "weak" if scaling.weak else "strong"
    print(f"\n{scaling.base.program}: {source} {kind} scaling")
    print("\n".join(scaling.table()))
    print(as_sentence(scaling.verdict(source == "measured")))
    widest = scaling.points[-1]
    for said in widest.said:
        print(said if said.startswith(" ") else f"With {counted(widest.ranks, 'rank')}: {said}")


def _notes(timer: Timer) -> list[str]:
    untraced = [
        f"The times of {name} include MPI's start, because it could not be traced."
        for name in sorted(timer.untraced)
    ]
    return [*untraced, *(f"Left out: {failure}." for failure in _failures(timer))]


def time_programs(args: argparse.Namespace, timer: Timer) -> None:
    launcher, cluster = timer.launcher, timer.launcher.cluster
    repeats = args.repeats or (1 if cluster and cluster.count_work else 5)
    if not (points := timer.points(args.ranks or [1, 2, 4, 8], repeats)):
        raise InputError(f"{_failures(timer)[0]}; a failed run is not timed")
    cores = machine.cores() if launcher.is_local else None
    own = ([each for each in points if each.program == name] for name in timer.commands)
    scalings = [Scaling(each, args.weak or grows(timer.args), cores) for each in own if each]
    source = "simulated" if cluster else "measured"

    samples = [
        Sample(point.program, "total", point.ranks, seconds, repeat, {})
        for point in points
        for repeat, seconds in enumerate(point.times, 1)
    ]
    write_samples(args.out / "timing.csv", samples, cluster)
    write_scalings(args.out / "scaling.csv", scalings, source)
    for scaling in scalings:
        _print(scaling, source)
    warning = timer.load.warning if launcher.is_local else ""
    for note in filter(None, [warning, *_notes(timer)]):
        print(f"warning: {note}", file=sys.stderr)
    if any(each.is_crowded(each.points[-1]) for each in scalings):
        print("\nTo give each rank a simulated core of its own, add --cluster flat.")
    print(f"Times: {args.out / 'timing.csv'}")
    print(f"Scaling: {args.out / 'scaling.csv'}")

    figure = scaling_graph(scalings, source)
    title = f"{' and '.join(timer.commands)} {printable(shlex.join(timer.args))}"
    notes = (textwrap.shorten(note, 170, placeholder="…") for note in _notes(timer)[:3])
    plotting.label(figure, title, "\n".join([caption_for(launcher, repeats), *notes]), warning)
    save_graph(figure, args.out / "timing")
