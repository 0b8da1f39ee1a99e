"""The input that this lab is timed on, and the check of its answer."""

from pathlib import Path

from mpilab.measuring.workloads import Request, Workload, output_checker

from . import reference

SORT_COUNT = 500_003


def sort(scratch: Path, count: int = SORT_COUNT) -> Workload:
    output = scratch / "sorted.txt"
    return Workload(
        f"{count:,} values",
        lambda _: {"count": count, "output": output},
        output_checker(output, sorted(reference.classic_values(count))),
    )


def workload(request: Request) -> Workload:
    return sort(request.scratch, request.size or SORT_COUNT)
