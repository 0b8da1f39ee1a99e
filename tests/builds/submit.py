"""usage: submit.py ROOT TIMES busy|quiet. Runs ROOT/run_autograder for tests/builds/autograder."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

MOST_MB = 768


def megabytes(top: psutil.Process) -> float:
    """Of the whole tree, with each shared page counted once."""
    total = 0
    with suppress(psutil.Error):
        for process in [top, *top.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total / 1e6


def submit(root: Path, on_one_core: list[str]) -> bool:
    start, peak = time.monotonic(), 0.0
    with psutil.Popen([*on_one_core, root / "run_autograder"], stdout=subprocess.PIPE) as grader:
        os.set_blocking(grader.stdout.fileno(), False)
        printed = b""
        while grader.poll() is None:
            peak = max(peak, megabytes(grader))
            printed += grader.stdout.read() or b""
            time.sleep(0.05)
    results = json.loads((root / "results/results.json").read_bytes())
    worth = sum(test["max_score"] for test in results.get("tests", []))
    seconds = time.monotonic() - start
    print(f"{results['score']} of {worth} in {seconds:.0f} s and {peak:.0f} MB", flush=True)
    if not (full_marks := 0 < results["score"] == worth):
        print(printed.decode(errors="replace"), results["output"])
    return full_marks and peak < MOST_MB


def main(root: Path, times: int, busy: bool) -> int:
    on_one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]
    with ExitStack() as stack:
        if busy:
            loop = f"while kill -0 {os.getpid()}; do :; done"
            stack.callback(subprocess.Popen([*on_one_core, "sh", "-c", loop]).kill)
        passed = sum(submit(root, on_one_core) for _ in range(times))
    print(f"{passed} passed, {times - passed} failed")
    return int(passed < times)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3] == "busy"))
