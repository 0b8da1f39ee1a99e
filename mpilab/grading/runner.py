"""Runs a build, or a program on one case under the tracer, inside the sandbox."""

import errno
import math
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import Limits, Result, run_process
from mpilab.build.builder import SOURCE_DIRECTORY, Builder
from mpilab.build.files import write_directory
from mpilab.build.spec import BuildSpec, CompileOptions, Project
from mpilab.grading.endings import ending_of
from mpilab.grading.left_files import output_of
from mpilab.grading.model import Attempt, Case, Fault, Output, Run
from mpilab.grading.rubric import Allowance, Part, Rubric
from mpilab.grading.sandbox import Sandbox, open_sandbox, scratch_folder
from mpilab.grading.watchdog import Watchdog, too_much_output
from mpilab.trace.running import RECORD_BYTES, TracedRun, Tracing, run_traced

_LEAST_FILE_BYTES = 64 << 20  # MPI's shared memory counts as files
_LEAST_FREE_BYTES = 32 << 20
_BUILD_ALLOWANCE = Allowance(seconds=120, seconds_per_rank=0, output_mib=256)
_COMPILER_LIMITS = ("--cpu=60", f"--as={4 << 30}", f"--fsize={256 << 20}")
_MOST_VALUES = 200  # of each rank's buffers, for the replay of a fault
_PATIENCE = 20  # on a machine busier than this factor, time runs out anyway

# Each rank prints to a file of its own, so that another's chatter cannot split the answer's line.
# The tracer is preloaded last, to spare the shell from loading MPI.
_RANK_SCRIPT = """ulimit -v "$1"; rank=${PMI_RANK:-$OMPI_COMM_WORLD_RANK}
if [ "$rank" = 0 ] && [ "$2" ]; then exec <"./$2"; fi
shift 2
LD_PRELOAD=libmpilab_tracer.so exec "$@" >"$0.$rank" """
_CONTROL_SOURCE = b"""#define MPICH_SKIP_MPICXX 1
#include <mpi.h>
int main() { MPI_Init(0, 0); return MPI_Finalize(); }
"""
_CONTROL_PROJECT = Project({"control.cpp": _CONTROL_SOURCE}, BuildSpec(sources=["control.cpp"]))
# By default OpenMP starts a thread for each core, and a score must not depend on the machine.
_OPENMP_SETTINGS = {"OMP_NUM_THREADS": "2"}


class Interrupted(BaseException):
    """Unwinds a worker thread after Ctrl-C."""


class PastDeadline(Exception):
    """The time for all grading ran out, which says nothing about the run that it cut short."""


def _kill_strays(folder: Path) -> None:
    """Without a sandbox, a process can leave its job. It still has this run's folder as HOME."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get("HOME") == str(folder):
                process.kill()


@dataclass
class Runner:
    rubric: Rubric
    sandbox: Sandbox
    stop: threading.Event = field(default_factory=threading.Event)
    _tools_work: bool = False
    deadline: float = math.inf  # by time.monotonic(), when all grading must have ended
    launcher: launch.Launcher = launch.Launcher()  # for the runs that are timed by the clock

    def must_end(self) -> bool:
        return self.stop.is_set() or time.monotonic() > self.deadline

    def check_machine(self, folder: Path) -> None:
        """Ctrl-C, the deadline or a full disk would otherwise look like the submission's fault."""
        if self.must_end():
            raise Interrupted if self.stop.is_set() else PastDeadline
        if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
            temporary = tempfile.gettempdir()
            raise OSError(errno.ENOSPC, "too little space is left for grading", temporary)

    def prefix(self, writable: Path, readable: Sequence[Path], cwd: Path) -> list[str]:
        self.check_machine(writable)
        return self.sandbox.prefix(writable, readable, cwd, int(self.rubric.allowance.processes))

    def fill(self, folder: Path, files: Mapping[str, bytes]) -> None:
        write_directory(folder, files)
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)
            self.sandbox.give(path)

    def fill_for(self, folder: Path, case: Case) -> None:
        """Makes `work` in the folder, where the case runs."""
        output_folder = Path(case.output).parent
        (folder / "work" / ("" if "*" in str(output_folder) else output_folder)).mkdir(parents=True)
        self.fill(folder, {f"work/{name}": data for name, data in case.files.items()})

    def run_build_command(self, workspace: Path, command: Sequence[str]) -> Result:
        """Runs a build in the sandbox, where it may write only to `workspace`."""
        self.fill(workspace, {})
        cwd, watchdog = workspace / SOURCE_DIRECTORY, Watchdog(workspace, 1, _BUILD_ALLOWANCE, 0)
        result = run_process(
            [*self.prefix(workspace, [], cwd), *_COMPILER_LIMITS, *command],
            Limits(1200),
            cwd=cwd,
            watch=lambda: self.must_end() or watchdog(),
        )
        self.check_machine(workspace)
        if watchdog.fault:
            message = f"error: the build was stopped: {watchdog.fault.seen}"
            return replace(result, stdout="", stderr=message)
        return result

    def find_tool_problem(self, project: Project = _CONTROL_PROJECT) -> str | None:
        """Builds and traces a trivial MPI `project`, and returns why that failed, if it did."""
        with scratch_folder() as directory:
            builder = Builder(project, directory, self.rubric.build_policy)
            attempt = builder.build(CompileOptions(), self.run_build_command)
            if not attempt.executable:
                return builder.describe_failure(attempt).errors[0]
            executable = Path(shutil.copy(attempt.executable, directory / "control"))
            executable.chmod(0o755)
            case = Case("control", "", 2, [], {}, lambda _: None, 0)
            traced, _, _ = self._launch(executable, case, False)
        if not traced.result.ok:
            return failure_of(traced.result)
        return None if traced.trace.complete else "its trace is incomplete"

    def check_tools(self) -> None:
        """Before a submission is blamed for not building or starting, shows that another does."""
        if not self._tools_work and (problem := self.find_tool_problem()):
            raise InputError(
                f"even an empty MPI program cannot be built with {paths.MPICXX} and the rubric's "
                f"flags, and then traced: {problem}; try mpilab doctor"
            )
        self._tools_work = True

    def _launch(
        self, program: Path, case: Case, sync_sends: bool, allowance: Allowance | None = None
    ) -> tuple[TracedRun, Output, Fault | None]:
        allowance = allowance or self.rubric.allowance
        allowance = replace(allowance, seconds=allowance.seconds + case.seconds)
        log_bytes = case.most_calls * RECORD_BYTES
        most = int(allowance.output_mib * 2**20)
        with scratch_folder(program.parent) as folder:
            work, logs = folder / "work", folder / "logs"
            logs.mkdir()
            self.fill_for(folder, case)
            spare = sum(map(len, case.files.values())) + case.ranks * log_bytes
            watchdog = Watchdog(folder, case.ranks, allowance, spare)
            prefix = self.prefix(folder, [program], work)
            # The sanitizer reserves terabytes of addresses, so then the watchdog is the only limit.
            kibibytes = "unlimited" if case.checked else str(int(allowance.memory_mib * 1024))
            script = ["sh", "-c", _RANK_SCRIPT, str(folder / "printed"), kibibytes, case.stdin]
            job = launch.Job(
                case.ranks,
                [*script, program, *case.args],
                {
                    "LD_PRELOAD": "",
                    "MPILAB_TRACE_FINALIZE": str(int(case.finalizes)),
                    **_OPENMP_SETTINGS,
                },
                work,
                Limits(_PATIENCE * watchdog.seconds, most),
                prefix=[*prefix, f"--fsize={max(most, _LEAST_FILE_BYTES)}"],
            )
            tracing = Tracing(logs, None, program, sync_sends, log_bytes)
            tracing = replace(tracing, order=case.order, checked=case.checked, values=_MOST_VALUES)
            try:
                traced = run_traced(job, tracing, lambda: self.must_end() or watchdog())
            finally:
                if not self.sandbox.mounts:
                    _kill_strays(work)
            output = output_of(folder, case, most)
        self.check_machine(program.parent)
        return traced, output, _limit_passed(traced, output, watchdog, allowance)

    def attempt(
        self,
        program: Path,
        part: Part,
        case: Case,
        sync_sends: bool = False,
        allowance: Allowance | None = None,
    ) -> Attempt:
        try:
            traced, output, stopped = self._launch(program, case, sync_sends, allowance)
        except InputError as error:
            self.check_tools()
            return Attempt(case, None, Fault("unreadable trace", str(error)))
        if not stopped and any(rank.ending == "untraced" for rank in traced.trace.ranks):
            self.check_tools()
        run = Run(case, part.options, traced.trace, traced.findings, output)
        ending = stopped or ending_of(traced)
        return Attempt(case, run, ending, sync_sends, seconds=traced.result.seconds)


def runner_for(rubric: Rubric, confine: bool, hidden: Sequence[Path] = ()) -> Runner:
    """No submission can read the rubric's files, or those that are `hidden`."""
    inputs = [rubric.path.parent / name for name in rubric.inputs]
    inputs += [rubric.home.path] if rubric.home else []
    return Runner(rubric, open_sandbox(confine, [*hidden, rubric.path, *inputs]))


def stdin_script(case: Case) -> list[str]:
    """The words before a launcher that is to pass on the case's standard input."""
    return ["sh", "-c", 'exec "$@" <"./$0"', case.stdin] * bool(case.stdin)


def _limit_passed(
    traced: TracedRun, output: Output, watchdog: Watchdog, allowance: Allowance
) -> Fault | None:
    flooded = (
        traced.result.stopped == "output" or len(output.printed) > allowance.output_mib * 2**20
    )
    if flooded or any(rank.signal == signal.SIGXFSZ for rank in traced.trace.ranks):
        return too_much_output(allowance)
    fault = watchdog.out_of_time() if traced.result.stopped == "time" else watchdog.fault
    if fault is None:
        return None
    where = [line for each in traced.findings if each.kind == "stopped" for line in each.details]
    return Fault(fault.kind, "\n".join([fault.seen, *where[:8]]), fault.advice)
