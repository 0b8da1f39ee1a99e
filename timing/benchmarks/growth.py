"""Time and peak memory of each lab at 2 ranks, on an input and on one a tenth of its size."""

import json
import statistics
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mpilab.basics import paths
from mpilab.measuring.benchmarking import Bench, run_job
from timing.benchmarks import inputs

# A lab's command, and the size of its input in bytes.
Workload = tuple[list[str | Path], int]


def _histogram(bench: Bench, plain: bool) -> Workload:
    image = inputs.image(bench, "waves", plain=plain)
    args = [image, inputs.pair_network(bench), "0", bench.folder / "histogram.txt"]
    return [paths.BIN / "lab_a_histogram", *map(str, args)], image.stat().st_size


def _wordfreq(bench: Bench) -> Workload:
    text = inputs.prose(bench)
    return [paths.BIN / "lab_b_wordfreq", text, "the", "b1"], text.stat().st_size


def _sort(bench: Bench) -> Workload:
    count = bench.scaled(inputs.VALUES)
    return [paths.BIN / "lab_mergesort", str(count), "--quiet"], 4 * count


def _reading_own(workload: Workload) -> Workload:
    command, size = workload
    return [*command, "--read", "own"], size


def _measure(bench: Bench, command: list[str | Path]) -> tuple[float, int]:
    """The median of the lab's own time, and the largest resident size of any rank."""
    peaks, timings = bench.folder / "peaks.txt", bench.folder / "timings.json"
    peaks.unlink(missing_ok=True)
    seconds = []
    for _ in range(bench.repeats):
        run_job(2, "time", "-f", "%M", "-a", "-o", peaks, *command, "--timings", timings)
        seconds.append(json.loads(timings.read_bytes())["seconds"])
    return statistics.median(seconds), 1024 * max(map(int, peaks.read_bytes().split()))


def run(bench: Bench) -> None:
    workloads: dict[str, Callable[[Bench], Workload]] = {
        "histogram, P5": lambda sized: _histogram(sized, plain=False),
        "histogram, own": lambda sized: _reading_own(_histogram(sized, plain=False)),
        "histogram, P2": lambda sized: _histogram(sized, plain=True),
        "word count": _wordfreq,
        "word count, own": lambda sized: _reading_own(_wordfreq(sized)),
        "sort": _sort,
    }
    for name, workload in workloads.items():
        smallest, _ = workload(replace(bench, scale=1e-9, text=None))
        if not (paths.SHARE / Path(smallest[0]).name).is_dir():  # the lab has been deleted
            continue
        _, own = _measure(bench, smallest)
        for scale in (bench.scale / 10, bench.scale):
            command, size = workload(replace(bench, scale=scale))
            seconds, peak = _measure(bench, command)
            print(
                f"{name:<15} {size / 1e6:7.1f} MB {seconds:7.4f} s {seconds / size * 1e9:6.3f} s/GB"
                f"   peak {(peak - own) / size:.2f}x the input, or {(peak - own) / 1e6:.0f} MB,"
                f" above MPI's {own / 1e6:.0f} MB",
                flush=True,
            )
