"""Grades one class twice, the second time with a busy process on every core."""

import shutil
import subprocess
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from mpilab.basics import machine
from mpilab.basics.errors import InputError
from mpilab.measuring.benchmarking import Bench
from timing.benchmarks.grading import HANGS, SLIPS, graded_class, write_submission

_FAULTS = [
    "",
    *HANGS.values(),
    *SLIPS.values(),
    "#define MPI_Finalize() (rank == 4 ? __builtin_abort() : void(), MPI_Finalize())",
    "#define MPI_Send(data, n, ...) MPI_Send(data, (n) / 2, __VA_ARGS__)",
    "#define MPI_Waitall(...) (MPI_Waitall(__VA_ARGS__), MPI_Barrier(MPI_COMM_SELF))",
    "#error unfinished",
]


def _scores(folder: Path, out: Path) -> tuple[list[list[str]], float]:
    shutil.rmtree(out, ignore_errors=True)
    rows, seconds = graded_class(folder, out)
    return [[row[key] for key in ("a", "b1", "b2")] for row in rows], seconds


def run(bench: Bench) -> None:
    folder = bench.folder / f"class-of-{bench.scaled(30)}"
    for number, fault in zip(range(bench.scaled(30)), cycle(_FAULTS)):
        write_submission(folder / f"student-{number}", fault)
    calm, calm_seconds = _scores(folder, bench.folder / "grades")
    with ExitStack() as load:
        for _ in range(machine.cores()):
            spinner = load.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            load.callback(spinner.kill)
        loaded, loaded_seconds = _scores(folder, bench.folder / "grades")
    same = sum(first == second for first, second in zip(calm, loaded, strict=True))
    print(
        f"{same} of {len(calm)} submissions got the same scores in every part: "
        f"{calm_seconds:.0f} s at first, {loaded_seconds:.0f} s under load"
    )
    if same < len(calm):
        raise InputError("the load changed a score")
