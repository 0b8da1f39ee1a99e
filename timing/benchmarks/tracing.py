"""The same job with and without the tracer."""

import statistics
import time
from functools import partial

from mpilab import launch
from mpilab.basics import paths
from mpilab.basics.errors import InputError
from mpilab.measuring.benchmarking import LIMITS, Bench, Timed, run_job
from mpilab.trace.running import TracedRun, Tracing, run_traced

PROGRAM = paths.PRIVATE / "repeat_calls"


def trace_calls(tracing: Tracing, ranks: int, kind: str, rounds: int) -> TracedRun:
    run = run_traced(launch.Job(ranks, [PROGRAM, kind, str(rounds)], limits=LIMITS), tracing)
    if [found.kind for found in run.findings] != (["deadlock"] if kind == "deadlock" else []):
        raise InputError(f"repeat_calls {kind}: the findings are {run.findings}")
    return run


def _pairs(tracing: Tracing, kind: str, rounds: int, runs: int) -> list[tuple[float, float]]:
    """The microseconds of a call, without and with the tracer."""
    return [
        (
            1e6 * float(run_job(2, PROGRAM, kind, str(rounds)).stdout),
            1e6 * float(trace_calls(tracing, 2, kind, rounds).result.stdout),
        )
        for _ in range(runs)
    ]


def _share_added(bench: Bench, tracing: Tracing, kind: str, rounds: int) -> None:
    """Two launches differ by more than the tracer adds, so this takes many."""
    pairs = _pairs(tracing, kind, bench.scaled(rounds), max(bench.scaled(12 * bench.repeats), 2))
    added = [100 * (traced / bare - 1) for bare, traced in pairs]
    low, median, high = statistics.quantiles(added, method="inclusive")
    print(
        f"{kind + ' messages':<20} {median:+.1f}% traced"
        f"  ({low:+.1f} to {high:+.1f} in the middle half of {len(pairs)} runs)",
        flush=True,
    )


def _call_cost(bench: Bench, tracing: Tracing, kind: str) -> None:
    pairs = _pairs(tracing, kind, bench.scaled(50_000), bench.repeats)
    bare, traced = map(statistics.median, zip(*pairs, strict=True))
    added = [with_tracer - without for without, with_tracer in pairs]
    print(
        f"{kind + ' calls':<20} {bare:5.2f} µs bare, {traced:5.2f} µs traced:"
        f" {statistics.median(added):+.2f} µs a call  ({min(added):+.2f} to {max(added):+.2f})",
        flush=True,
    )


def _launch(tracing: Tracing | None, kind: str) -> Timed:
    start = time.perf_counter()
    if tracing:
        trace_calls(tracing, 8, kind, 1)
    else:
        run_job(8, PROGRAM, kind, "1")
    return Timed(time.perf_counter() - start, None)


def run(bench: Bench) -> None:
    tracing = Tracing(bench.folder / "logs")
    for kind in ("blocking", "non-blocking", "collective", "polling"):
        _call_cost(bench, tracing, kind)
    for kind, rounds in (("256-kB", 8000), ("1-MB", 2000), ("4-MB", 400)):
        _share_added(bench, tracing, kind, rounds)
    bare = partial(_launch, None, "blocking")
    for work, kind in (("a short job", "blocking"), ("a deadlock", "deadlock")):
        traced = partial(_launch, tracing, kind)
        bench.compare(f"{work} of 8 ranks, traced and explained", traced, "bare short job", bare)
