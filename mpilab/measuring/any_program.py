"""Times a program that belongs to no lab, so that nobody knows its right answer."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from mpilab import launch
from mpilab.basics import machine
from mpilab.basics.errors import UsageError
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits
from mpilab.launch.simulator.job import noting_ends, seconds_taken
from mpilab.measuring.engine import WrongRun, in_rounds
from mpilab.measuring.load import Load
from mpilab.measuring.scaling import Point
from mpilab.trace import reruns, time_split
from mpilab.trace.model import Trace
from mpilab.trace.running import Tracing, default_log_bytes, run_traced

# A log this short is soon full, and from then on the tracer only notes when the rank finalizes.
_SHORT_LOG_BYTES = 64 << 10
_WHOLE_LOG_BYTES = 512 << 20  # for the job
_NO_WORK = 0.05  # of what a rank does at the next rank count
_MEANT_AS_SIZE = re.compile(r"(?i)\{[-+*/^.\d ]*ranks?[-+*/^.\d ]*\}")
_SIZE = re.compile(r"\{ *(?:(\d+) *\* *)?ranks(?: *\^ *(\d*\.?\d+))?(?: *\* *(\d+))? *\}")


def sized_for(ranks: int, args: Sequence[str]) -> list[str]:
    """Fills in `{ranks}`, `{1000*ranks}` and `{1000*ranks^0.5}`. Other braces stay."""

    def size(found: re.Match[str]) -> str:
        power = ranks ** min(3.0, float(found[2])) if found[2] else ranks
        return str(round(int(found[1] or 1) * int(found[3] or 1) * power))

    return [_SIZE.sub(size, word) for word in args]


def check_sizes(args: Sequence[str]) -> None:
    for found in (found for word in args for found in _MEANT_AS_SIZE.findall(word)):
        if not _SIZE.fullmatch(found):
            forms = "{ranks}, {1000*ranks} or {1000*ranks^0.5}"
            raise UsageError(f"{found} cannot be filled in; write it like {forms}")


def grows(args: Sequence[str]) -> bool:
    """Whether they multiply a size by the ranks."""
    return any(found[1] or found[3] for word in args for found in _SIZE.finditer(word))


@dataclass
class Timer:
    commands: Mapping[str, Sequence[str | Path]]  # by each program's name
    args: Sequence[str]
    launcher: launch.Launcher
    limits: Limits
    scratch: Path
    input_start: int | None = field(default_factory=reruns.keep_input)  # every run gets it
    load: Load = field(default_factory=Load)
    failures: dict[tuple[str, int], str] = field(default_factory=dict)
    untraced: set[str] = field(default_factory=set)  # their times include MPI's start

    def _run(self, name: str, ranks: int, log_bytes: int) -> tuple[float, Trace]:
        """With work counted, the whole run, as for speed-up points. Otherwise MPI's part of it."""
        (ends := self.scratch / "ends").write_bytes(b"")
        cluster = self.launcher.cluster
        env = noting_ends(ends) if cluster and cluster.count_work else {}
        command = [*self.commands[name], *sized_for(ranks, self.args)]
        job = launch.Job(ranks, command, env, limits=self.limits, launcher=self.launcher)
        if self.input_start is not None:
            os.lseek(0, self.input_start, os.SEEK_SET)
            job = replace(job, stdin=True)
        with self.load.watching():
            run = run_traced(job, Tracing(self.scratch / "logs", log_bytes=log_bytes))
        if run.trace.deadlocked:
            raise WrongRun("it deadlocks, and mpilab trace shows where")
        if not run.result.ok:
            raise WrongRun(failure_of(run.result))
        spans = [rank.seconds for rank in run.trace.ranks]
        if counted := seconds_taken(ends.read_bytes(), ranks):
            return counted, run.trace
        if all(spans):
            return max(spans), run.trace
        self.untraced.add(name)
        return run.result.seconds, run.trace

    def _first_run(self, name: str, ranks: int) -> Point:
        """It warms the machine up, and its trace gives the split."""
        log_bytes = min(default_log_bytes(ranks), max(_WHOLE_LOG_BYTES // ranks, 1 << 20))
        seconds, trace = self._run(name, ranks, log_bytes)
        cluster, split = self.launcher.cluster, trace.time_split
        point = Point(name, ranks, [seconds] * bool(cluster and cluster.count_work))
        cores = machine.cores() if self.launcher.is_local else None
        if not split or time_split.reason_not_to_judge(trace, cores):
            return point
        said = [each for each in time_split.sentences(trace) if "waiting for a core" not in each]
        uncrowded = split.length if cores and not split.spins_on_clock else None
        return replace(point, shares=time_split.shares(trace), said=said, uncrowded=uncrowded)

    def _drop_idle_bases(self, points: dict[tuple[str, int], Point]) -> None:
        """A master with no workers ends at once, and nothing can be measured against that."""
        for name in self.commands:
            own = sorted((p for p in points.values() if p.program == name), key=lambda p: p.ranks)
            for fewer, more in pairwise(own):
                if fewer.seconds >= _NO_WORK * more.seconds * more.shares.get("work", 0):
                    break
                del points[name, fewer.ranks]
                reason = f"it does almost none of the work that it does at {more.ranks} ranks"
                self.failures[name, fewer.ranks] = reason

    def points(self, ranks: Sequence[int], repeats: int) -> list[Point]:
        """A rank count at which a program fails is left out, and noted in `failures`."""
        cluster, points = self.launcher.cluster, {}
        trials = [(name, count) for name in self.commands for count in ranks]
        further = repeats - bool(cluster and cluster.count_work)
        for trial, repeat in in_rounds(trials, further, "timing", warm_up=True):
            try:
                if repeat == 0:
                    points[trial] = self._first_run(*trial)
                elif trial in points:
                    points[trial].times.append(self._run(*trial, _SHORT_LOG_BYTES)[0])
            except WrongRun as error:
                points.pop(trial, None)
                self.failures[trial] = str(error)
        self._drop_idle_bases(points)
        return list(points.values())
