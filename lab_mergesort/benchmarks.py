"""The sort lab at 2 ranks against two peers, by the times that they print."""

import zlib
from pathlib import Path

from mpilab.basics import paths
from mpilab.basics.outputs import printed_seconds
from mpilab.basics.process import Result
from mpilab.measuring.benchmarking import Bench, Benchmark, Timed, run_command, run_job, run_lab
from timing.benchmarks import inputs

_PROGRAM = Path(__file__).parent.name


def run(bench: Bench) -> None:
    output = bench.folder / "sorted.txt"

    def timed(seconds: float) -> Timed:
        checksum = zlib.crc32(output.read_bytes())
        output.unlink()
        return Timed(seconds, checksum)

    def peer(result: Result) -> Timed:
        return timed(printed_seconds(result.stdout) or 0)

    def lab(*source: str | Path) -> Timed:
        printed = run_lab(_PROGRAM, 2, *source, "--quiet", "--output", output).stdout
        return timed(float(printed.split()[-2]))

    def highway(*source: str | Path) -> Timed:
        return peer(run_command(paths.PRIVATE / "highway_sort", *source, output))

    count = str(2 * bench.scaled(inputs.VALUES // 2))  # the classic program needs an even count
    work = f"{count} classic values, printed time"
    bench.compare(
        work,
        lambda: lab(count),
        "classic program",
        lambda: peer(run_job(2, paths.PRIVATE / "classic_sort", count, output)),
    )
    bench.compare(work, lambda: lab(count), "Highway, one core", lambda: highway(count))
    full_range = inputs.numbers(bench)
    bench.compare(
        f"{count} full-range values, printed time",
        lambda: lab("--input", full_range),
        "Highway, one core",
        lambda: highway("--input", full_range),
    )


BENCHMARKS = {
    "sort": Benchmark("the sort against the classic program and against Highway on one core", run)
}
