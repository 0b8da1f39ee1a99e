"""The grader against the work that it cannot avoid, and a hang against a correct submission."""

import csv
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from mpilab import launch
from mpilab.basics import paths, skeletons
from mpilab.basics.errors import InputError
from mpilab.basics.files import write_bytes, write_text
from mpilab.basics.labs import all_labs
from mpilab.basics.outputs import failure_of
from mpilab.basics.process import run_process
from mpilab.build.toolchain import create_compile_command
from mpilab.grading.model import Case
from mpilab.grading.rubric import Rubric, read_rubric
from mpilab.measuring.benchmarking import LIMITS, Bench, Timed, run_command

# Each goes before both solved skeletons.
HANGS = {
    "deadlocks": "#define MPI_Finalize() MPI_Probe(MPI_ANY_SOURCE, 99, comm, MPI_STATUS_IGNORE)",
    "loops for ever": "#define MPI_Finalize() for (;;) MPI_Pcontrol(0)",
    "sleeps for ever": "#include <unistd.h>\n#define MPI_Finalize() for (;;) sleep(1)",
}
SLIPS = {
    "reduces on every rank": "#define MPI_Reduce(in, out, n, type, op, root, c) "
    "MPI_Allreduce(in, out, n, type, op, c)",
    "adds a barrier": "#define MPI_Scatterv(...) MPI_Scatterv(__VA_ARGS__), MPI_Barrier(comm)",
}


def write_submission(folder: Path, fault: str = "") -> Path:
    wanted = read_rubric(None).sources
    for lab in (lab for lab in all_labs() if lab.is_released):
        for name, source in skeletons.sources(lab.path).items():
            if name in wanted:
                solved = skeletons.skeleton(source, solved=True)
                write_text(folder / name, f"#include <mpi.h>\n{fault}\n{solved}")
    return folder


def _graded(submission: Path, correct: bool) -> Timed:
    command: list[str | Path] = [paths.BIN / "mpilab", "grade", submission]
    result = run_process([*command, "--out", submission / "feedback"], LIMITS)
    if result.stderr or result.ok != correct:
        raise InputError(f"mpilab grade {submission}: {failure_of(result)}")
    return Timed(result.seconds, None)


def graded_class(download: Path, out: Path, *flags: str) -> tuple[list[dict[str, str]], float]:
    """The gradebook's rows, and the seconds. The grader's progress is passed on."""
    command: list[str | Path] = [paths.BIN / "mpilab", "grade", "--class", download, "--out", out]
    start = time.monotonic()
    if status := subprocess.run([*command, *flags], stdout=subprocess.DEVNULL).returncode:
        raise InputError(f"mpilab grade --class ended with status {status}")
    seconds = time.monotonic() - start
    with (out / "gradebook.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file)), seconds


def bare_seconds(submission: Path, rubric: Rubric, cases: Mapping[str, Sequence[Case]]) -> float:
    """With the grader's flags and cases, but no sandbox or tracer."""
    program, seconds = submission / "program", 0.0
    for source in rubric.sources:
        command = create_compile_command(submission / source, program, ["-O0", "-g1"])
        seconds += run_command(*command).seconds
        for case in (case for part in rubric.only(source).parts for case in cases[part.name]):
            for name, contents in case.files.items():
                write_bytes(submission / name, [contents])
            result = launch.run(launch.Job(case.ranks, [program, *case.args], cwd=submission))
            if not result.ok:
                raise InputError(f"{source}: {failure_of(result)}")
            seconds += result.seconds
    return seconds


def _bare(submission: Path) -> Timed:
    rubric = read_rubric(None)
    cases = {part.name: part.cases(0) for part in rubric.parts}
    return Timed(bare_seconds(submission, rubric, cases), None)


def run(bench: Bench) -> None:
    correct = write_submission(bench.folder.absolute() / "correct")
    work = "grading a correct submission"
    bench.compare(
        work, lambda: _graded(correct, True), "compiles, launches", lambda: _bare(correct)
    )
    for deed, fault in HANGS.items():
        hanging = write_submission(bench.folder / deed, fault)
        ours, peer = partial(_graded, hanging, False), partial(_graded, correct, True)
        bench.compare(f"grading one that {deed}", ours, "a correct one", peer)
