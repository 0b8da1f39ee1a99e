"""Times one run of a case: on a simulated cluster with its work counted, or by the clock."""

import argparse
import re
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from mpilab import launch
from mpilab.basics.errors import InputError
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, Result
from mpilab.build.spec import CompileOptions
from mpilab.grading.assignments.model import Setting
from mpilab.grading.left_files import output_of, read_left
from mpilab.grading.model import DEADLOCK, Case, Fault, Output
from mpilab.grading.runner import Runner, stdin_script
from mpilab.grading.sandbox import scratch_folder
from mpilab.grading.watchdog import Watchdog
from mpilab.launch import simulator
from mpilab.launch.simulator import clusters
from mpilab.launch.simulator.job import deadlocked, noting_ends, seconds_taken

_USUAL_REPEATS = 3


class Timed(NamedTuple):
    seconds: float  # simulated, if it was
    waited: float  # on this machine
    output: Output


def _cluster(setting: Setting) -> clusters.Cluster:
    links: dict[str, Any] = {}
    for key, parse in (("latency", clusters.latency), ("bandwidth", clusters.bandwidth)):
        try:
            links |= {key: parse(str(setting[key]))} if setting[key] is not None else {}
        except argparse.ArgumentTypeError as error:
            setting.table.fail(key, str(error))
    try:
        simulator.require()
    except InputError as error:
        setting.table.fail("ranks", str(error))
    return clusters.Cluster(setting["cluster"] or "flat", count_work=True, **links)


def _ending(result: Result, watchdog: Watchdog) -> Fault:
    if watchdog.fault or result.stopped == "time":
        return watchdog.fault or watchdog.out_of_time()
    if deadlocked(result):
        return Fault(DEADLOCK, "every rank that has not finished is waiting")
    if lacking := re.search(r"Not yet implemented: (\w+)", result.stderr):
        return Fault("not simulated", f"the simulator does not have {lacking[1]}")
    if "MPI_ERR_TYPE" in result.stderr:
        return Fault("bad exit", "a datatype is invalid, or is not the one that was sent")
    last = re.findall(r"(?m)^error: (.{1,200})", result.stderr)
    return Fault("bad exit", last[-1] if last else failure_of(result))


class Timer:
    def __init__(self, setting: Setting, launcher: launch.Launcher) -> None:
        """`launcher` is for a check that is timed by the clock."""
        self.cluster = None if setting["timed"] else _cluster(setting)
        self.compile_options = CompileOptions(
            simulated=bool(self.cluster), counted=bool(self.cluster)
        )
        self._launcher = launch.Launcher(cluster=self.cluster) if self.cluster else launcher
        self._repeats = 1 if self.cluster else setting["repeats"] or _USUAL_REPEATS

    def time(self, runner: Runner, program: Path, case: Case) -> Timed | Fault:
        runs = []
        for _ in range(self._repeats):
            is_remote = not (self.cluster or self._launcher.is_local)
            with scratch_folder(Path.cwd() if is_remote else program.parent) as folder:
                run = self._once(runner, folder, program, case, is_remote)
            runner.check_machine(program.parent)
            if isinstance(run, Fault) or case.judge(run.output):
                return run
            runs.append(run)
        return runs[0]._replace(seconds=median(run.seconds for run in runs))

    def _once(
        self, runner: Runner, folder: Path, program: Path, case: Case, is_remote: bool
    ) -> Timed | Fault:
        """The simulator copies the program for each rank, so it must lie where it may write."""
        work, copy, ends = folder / "work", folder / "program", folder / "ends"
        shutil.copyfile(program, copy)
        runner.fill_for(folder, case)
        allowance = runner.rubric.allowance
        allowance = replace(allowance, seconds=allowance.seconds + case.seconds)
        # The simulator's ranks are no processes, so they take no time to start.
        spare = case.ranks * copy.stat().st_size + case.items
        watchdog = Watchdog(folder, 4 if self.cluster else case.ranks, allowance, spare)
        prefix = [] if is_remote else runner.prefix(folder, [], work)
        job = launch.Job(
            case.ranks,
            [copy, *case.args],
            noting_ends(ends, finalizing=case.finalizes) if self.cluster else {},
            work,
            Limits(20 * watchdog.seconds, int(allowance.output_mib * 2**20)),
            prefix=[*prefix, *stdin_script(case)],
            launcher=self._launcher,
        )
        result = launch.run(job, lambda: runner.must_end() or (not is_remote and watchdog()))
        seconds = result.seconds
        if self.cluster:
            seconds = seconds_taken(read_left(ends, 1 << 16) or b"", case.ranks) or 0
        if not (result.ok and seconds):
            return _ending(result, watchdog)
        output = output_of(folder, case, job.limits.output_bytes)
        return Timed(seconds, result.seconds, replace(output, printed=result.stdout))
