"""Runs a job with the recorder preloaded and the analyser watching."""

import errno
import mmap
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import psutil

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.basics.process import Result
from mpilab.launch.simulator.job import deadlocked
from mpilab.trace.findings import Finding, find_faults
from mpilab.trace.model import ANY, Order, Trace
from mpilab.trace.reading import parse_report

DEFAULT_LOG_BYTES = 288 << 20
_DEFAULT_JOB_LOG_BYTES = 2048 << 20
_OUT_OF_MEMORY = 3  # the analyser's status
RECORD_BYTES = 72  # of one call
_NETWORK_DISKS = ("nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "cifs", "smb3", "fuse.sshfs")

# The recorder makes MPICH 4 yield. These do it for the others, also with a core for each rank,
# because idling is how a rank shows that it is stuck.
_YIELD_WHEN_IDLE = {
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE": "1",
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT": "64",
}
# A rank with a thread of its own is never taken to be stuck, and importing NumPy would start some.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": os.environ.get("OPENBLAS_NUM_THREADS", "1")}
# The program goes on as it would without the sanitizer, and the tracer does the reporting. Its
# variables must stay on the real stack, where the tracer looks whether a polling loop moves.
_QUIET_SANITIZER = (
    "halt_on_error=0 detect_leaks=0 symbolize=0 handle_segv=0 handle_sigbus=0 handle_sigfpe=0 "
    "use_sigaltstack=0 allocator_may_return_null=1 alloc_dealloc_mismatch=0 abort_on_error=1 "
    "new_delete_type_mismatch=0 check_malloc_usable_size=0 detect_odr_violation=0 "
    "max_malloc_fill_size=0 detect_stack_use_after_return=0"
)
# Open MPI overwrites the start of mmap and its neighbours, for which the sanitizer's are too short.
_NO_MEMORY_PATCHER = {"OMPI_MCA_memory": "^patcher"}


@dataclass(frozen=True)
class Tracing:
    logs: Path  # a folder that the ranks can write to, for this job alone
    logs_in_sandbox: str | None = None  # the same folder as the ranks see it, if that differs
    # Where to look up lines. It must still be there when a Site is first read. A sandboxed job
    # has lines only from this file, because the paths in its logs cannot be trusted.
    program: Path | None = None
    sync_sends: bool = False
    log_bytes: int = DEFAULT_LOG_BYTES  # for each rank
    sync_collectives: bool = False
    order: Order = Order()
    checked: bool = False  # mpilab has built the program with its memory checks
    values: int = 0  # of so many buffers, each rank keeps the first few for the replay


@dataclass(frozen=True)
class TracedRun:
    result: Result  # `stopped` is "watch" after a deadlock
    trace: Trace
    findings: list[Finding]  # the gravest first


def default_log_bytes(ranks: int) -> int:
    """For each rank. Few ranks get more, so that the job has room for ten million messages."""
    return max(DEFAULT_LOG_BYTES, _DEFAULT_JOB_LOG_BYTES // ranks)


def recorder_environment(tracing: Tracing) -> dict[str, str]:
    return {
        "MPILAB_TRACE_DIR": tracing.logs_in_sandbox or str(tracing.logs.resolve()),
        "MPILAB_TRACE_LIMIT": str(tracing.log_bytes),
        "MPILAB_TRACE_SYNC_SENDS": str(int(tracing.sync_sends)),
        "MPILAB_TRACE_SYNC_COLLECTIVES": str(int(tracing.sync_collectives)),
        "MPILAB_TRACE_VALUES": str(tracing.values),
    }


@dataclass(frozen=True)
class _Analyser:
    """It reports when it has proven a deadlock, or when its input is closed."""

    process: "subprocess.Popen[bytes]"
    report: IO[bytes]  # a file, so that a long report can be mapped

    def has_finished_watching(self) -> bool:
        return os.fstat(self.report.fileno()).st_size > 0 or self.process.poll() is not None

    def collect(self, program: Path | None, trust_paths: bool) -> Trace:
        _, complaint = self.process.communicate()
        status = self.process.returncode
        if status == _OUT_OF_MEMORY:
            raise MemoryError
        if status != 0:
            killed = "it was killed, probably for lack of memory" * (status == -signal.SIGKILL)
            reason = complaint.decode(errors="replace").strip() or killed or f"status {status}"
            raise InputError(f"the trace could not be analysed: {reason}")
        try:
            report = mmap.mmap(self.report.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            if error.errno == errno.ENOMEM:
                raise MemoryError from error
            raise
        return parse_report(report, program, trust_paths)


@contextmanager
def _analysing(tracing: Tracing, ranks: int, stuck: bool = False) -> Iterator[_Analyser]:
    command = [paths.PRIVATE / "analyse_trace", tracing.logs, ranks, tracing.log_bytes]
    command += ["deadlocked"] * stuck
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as report,
        subprocess.Popen(
            list(map(str, command)), stdin=pipe, stdout=report, stderr=pipe, start_new_session=True
        ) as process,
    ):
        try:
            yield _Analyser(process, report)
        finally:
            process.kill()


def read_logs(tracing: Tracing, ranks: int, stuck: bool = False) -> Trace:
    """The trace of a job that has ended, and may be known to have been `stuck`."""
    with _analysing(tracing, ranks, stuck) as analyser:
        return analyser.collect(tracing.program, trust_paths=True)


def _run_unwatched(job: launch.Job, tracing: Tracing, interrupted: Callable[[], bool]) -> TracedRun:
    result = launch.run(job, watch=interrupted)
    stuck = deadlocked(result)
    trace = read_logs(tracing, job.ranks, stuck)
    if stuck and trace.deadlocked:
        result = replace(result, stopped="watch")
    return TracedRun(result, trace, find_faults(trace, result))


def _on_network_disk(folder: Path) -> bool:
    mounts = [m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)]
    return max(mounts, key=lambda mount: len(mount.mountpoint)).fstype in _NETWORK_DISKS


def run_traced(
    job: launch.Job, tracing: Tracing, interrupted: Callable[[], bool] = lambda: False
) -> TracedRun:
    """Runs the job until it ends, deadlocks, passes a limit or is `interrupted`."""
    tracing.logs.mkdir(parents=True, exist_ok=True)
    for pattern in ("rank-*.log", "lists-*.log", "values-*.log", "order-*"):
        for stale in tracing.logs.glob(pattern):
            stale.unlink()
    for rank, senders in enumerate(tracing.order.senders):
        favoured = (
            tracing.order.favoured[1:] if tracing.order.favoured[:1] == (rank,) else (-1, ANY)
        )
        order = tracing.logs / f"order-{rank}"
        order.write_text(" ".join(map(str, (*favoured, *senders))), encoding="ascii")
        order.chmod(0o644)
    if job.launcher.cluster:  # the simulator has the recorder built in, and finds deadlocks itself
        recorded = replace(job, env=recorder_environment(tracing) | dict(job.env))
        return _run_unwatched(recorded, tracing, interrupted)
    env = _YIELD_WHEN_IDLE | _ONE_THREAD | launch.preloading("libmpilab_tracer.so")
    env["UCX_ERROR_SIGNALS"] = ""  # its own report of a crash would pass for the program's words
    env["ASAN_OPTIONS"] = _asan_options(tracing)
    env |= _NO_MEMORY_PATCHER if tracing.checked else {}
    job = replace(job, env=env | recorder_environment(tracing) | dict(job.env))
    if not job.launcher.is_local and _on_network_disk(tracing.logs.resolve()):
        # Other hosts' logs arrive late, and a stale one could look like a deadlock.
        return _run_unwatched(job, tracing, interrupted)

    with _analysing(tracing, job.ranks) as analyser:
        result = launch.run(job, watch=lambda: analyser.has_finished_watching() or interrupted())
        trace = analyser.collect(tracing.program, trust_paths=not job.prefix)
    return TracedRun(result, trace, find_faults(trace, result))


def _asan_options(tracing: Tracing) -> str:
    """A program built with AddressSanitizer refuses to start behind a preload without the first."""
    logs = recorder_environment(tracing)["MPILAB_TRACE_DIR"]
    ours = f'{_QUIET_SANITIZER} log_path="{logs}/sanitizer"'
    theirs = os.environ.get("ASAN_OPTIONS", "")
    return f"verify_asan_link_order=0:{ours if tracing.checked else theirs}"
