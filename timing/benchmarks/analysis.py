"""The analysis at two sizes, ten times apart. Linear time is ten times as long."""

import statistics
import sys
import time

from mpilab.basics import paths
from mpilab.measuring.benchmarking import Bench, run_command
from mpilab.trace.running import Tracing, read_logs
from timing.benchmarks.tracing import PROGRAM, trace_calls

# A process learns only the peak of all its children so far, so each run gets a parent of its own.
_PEAK = """import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""


def _matching(bench: Bench, rounds: int) -> list[float]:
    tracing = Tracing(bench.folder / "logs")
    trace_calls(tracing, 2, "blocking", rounds)
    seconds = []
    for _ in range(bench.repeats):
        start = time.perf_counter()
        trace = read_logs(tracing, 2)
        seconds.append(time.perf_counter() - start)
        del trace  # not while the next run is timed
    return seconds


def _command(bench: Bench, rounds: int) -> tuple[float, float]:
    """Its seconds, and the peak MB of its largest process."""
    flags = ["-n", "2", "--out", str(bench.folder / "trace")]
    command = [str(paths.BIN / "mpilab"), "trace", *flags, str(PROGRAM), "blocking", str(rounds)]
    runs = [run_command(sys.executable, "-c", _PEAK, *command) for _ in range(bench.repeats)]
    peak_kib = max(int(each.stdout.split()[-1]) for each in runs)
    return statistics.median(each.seconds for each in runs), peak_kib * 1024 / 1e6


def run(bench: Bench) -> None:
    rounds = bench.scaled(50_000)  # of two messages each
    small, large = (statistics.median(_matching(bench, n)) for n in (rounds, 10 * rounds))
    print(
        f"{'reading and matching':<22} {2 * rounds:,} messages {small:6.2f} s, "
        f"{20 * rounds:,} messages {large:6.2f} s: {large / small:.1f} times as long",
        flush=True,
    )
    for count in (10 * rounds, 100 * rounds):
        seconds, megabytes = _command(bench, count)
        print(
            f"{'whole command':<22} {2 * count:,} messages {seconds:6.2f} s, "
            f"{megabytes:,.0f} MB in its largest process",
            flush=True,
        )
