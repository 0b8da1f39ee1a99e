"""A class from its download to its upload, against the compiles and launches that it needs."""

import random
import shutil
import statistics
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from mpilab.basics import machine
from mpilab.basics.errors import InputError
from mpilab.basics.progress import with_progress
from mpilab.grading.rubric import read_rubric
from mpilab.measuring.benchmarking import Bench
from timing.benchmarks.grading import SLIPS, bare_seconds, graded_class, write_submission

SIZE = 120
_REPORT_BYTES = 200_000
# Of every six students, four are right, one loses points, and one is only warned.
_KINDS = ["", SLIPS["reduces on every rank"], "", "", SLIPS["adds a barrier"], ""]


def _write_download(zip_file: Path, submissions: list[Path]) -> None:
    """As Canvas names it."""
    rubric, uploads = read_rubric(None), iter(range(1000, 10**9))
    with zipfile.ZipFile(zip_file, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, folder in enumerate(submissions, 1):
            own = f"// Student {number}.\n".encode()
            files = {name: own + (folder / name).read_bytes() for name in rubric.sources}
            files |= dict.fromkeys(rubric.manual, random.Random(number).randbytes(_REPORT_BYTES))
            for name, contents in files.items():
                archive.writestr(f"student{number:04}_{number}_{next(uploads)}_{name}", contents)


def _bare_per_student(sample: list[Path], jobs: int, when: str) -> float:
    """What one student adds to the clock while every job is busy."""
    rubric = read_rubric(None)
    cases = {part.name: part.cases(0) for part in rubric.parts}
    with ThreadPoolExecutor(jobs) as pool:
        times = pool.map(partial(bare_seconds, rubric=rubric, cases=cases), sample)
        steps = with_progress(sample, f"bare, {when}", time_left=True)
        return statistics.mean([next(times) for _ in steps]) / jobs


def _check_scores(rows: list[dict[str, str]], size: int) -> None:
    is_full = [row["total"] == row["out_of"] for row in rows]
    if is_full != [kind != _KINDS[1] for kind in islice(cycle(_KINDS), size)]:
        raise InputError(f"the class got other scores than it should: {[r['total'] for r in rows]}")


def run(bench: Bench) -> None:
    size, folder = bench.scaled(SIZE), bench.folder.absolute() / "whole-class"
    jobs, download, out = min(machine.cores(), size), folder / "submissions.zip", folder / "grades"
    # Running every student bare would double the benchmark, and they are of a few kinds.
    sampled = min(size, len(_KINDS) * -(-jobs // len(_KINDS)))
    kinds = enumerate(islice(cycle(_KINDS), sampled))
    sample = [write_submission(folder / f"sample-{number}", kind) for number, kind in kinds]
    _write_download(download, list(islice(cycle(sample), size)))
    shutil.rmtree(out, ignore_errors=True)

    before = _bare_per_student(sample, jobs, "before")
    rows, seconds = graded_class(download, out, "--jobs", str(jobs))
    after = _bare_per_student(sample, jobs, "after")
    _check_scores(rows, size)
    _, again = graded_class(download, out)
    bare = size * (before + after) / 2
    print(f"A class of {size}, {jobs} at once, took {seconds:.0f} s, and {again:.1f} s unchanged.")
    print(
        f"Its bare compiles and launches take {bare:.0f} s, judging by {sampled} students "
        f"before ({size * before:.0f} s) and after ({size * after:.0f} s)."
    )
    print(f"Grading took {seconds / bare:.2f} times as long as those. The target is at most 1.2.")
