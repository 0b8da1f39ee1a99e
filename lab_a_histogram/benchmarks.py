"""Lab A at 2 ranks against Netpbm's pgmhist and its own scatter, as whole commands."""

from functools import partial
from pathlib import Path

from mpilab.measuring.benchmarking import Bench, Benchmark, Timed, run_command, run_lab
from timing.benchmarks import inputs

_PROGRAM = Path(__file__).parent.name


def _lab(bench: Bench, image: Path, *options: str) -> Timed:
    output = bench.folder / "histogram.txt"
    result = run_lab(_PROGRAM, 2, image, inputs.pair_network(bench), "0", output, *options)
    return Timed(result.seconds, output.read_text(encoding="ascii").split())


def _pgmhist(image: Path) -> Timed:
    result = run_command("pgmhist", "-machine", image)
    return Timed(result.seconds, result.stdout.split()[1::2])


def run(bench: Bench) -> None:
    for plain in (False, True):
        for pattern in ("waves", "noise"):
            image = inputs.image(bench, pattern, plain=plain)
            ours = partial(_lab, bench, image)
            bench.compare(f"{image.stem}, whole command", ours, "pgmhist", partial(_pgmhist, image))
    image = inputs.image(bench, "waves", plain=False)
    own, scatter = partial(_lab, bench, image, "--read", "own"), partial(_lab, bench, image)
    bench.compare(f"{image.stem}, --read own", own, "--read scatter", scatter)


BENCHMARKS = {"histogram": Benchmark("lab A against pgmhist, and its two ways to read", run)}
