"""Judges part A's output file. It says what is wrong with it; causes.py finds out why."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mpilab.grading.model import OUTPUT_FILE, Case, Fault, Output

from . import reference

IMAGE, MATRIX = "image.pgm", "network.txt"


def counts_in(output: Output) -> list[int] | Fault:
    if output.written is None:
        seen = f"nothing was written to {OUTPUT_FILE}, which the last argument names"
        return Fault("no output file", seen)
    lines = output.written.decode(errors="replace").strip().splitlines()
    advice = "Write exactly 256 lines, each with the count of one intensity, from 0 to 255."
    if len(lines) != 256:
        return Fault("wrong output format", f"the output has {len(lines)} lines, not 256", advice)
    for number, line in enumerate(lines, 1):
        if not re.fullmatch(r"\s*-?[0-9]{1,20}\s*", line):
            return Fault("wrong output format", f"line {number} is {line[:60]!r}", advice)
    return list(map(int, lines))


def _judge(expected: Sequence[int], ranks: int, output: Output) -> Fault | None:
    found, pixels = counts_in(output), sum(expected)
    if isinstance(found, Fault):
        return found
    wrong = [level for level in range(256) if found[level] != expected[level]]
    if not wrong:
        return None
    impossible = [level for level in wrong if not 0 <= found[level] <= ranks * pixels]
    level = (impossible or wrong)[0]
    seen = f"intensity {level} has the count {found[level]}, not {expected[level]}"
    if impossible:
        return Fault("garbage counts", f"{seen}, and the image has only {pixels} pixels")
    if sum(found) == pixels:
        return Fault("wrong counts", f"{seen}, though the counts add up to the {pixels} pixels")
    return Fault("wrong counts", f"{seen}; the counts add up to {sum(found)}, not {pixels}")


def with_image(case: Case, pgm: bytes) -> Case:
    expected = reference.histogram(pgm)
    judge = partial(_judge, expected, case.ranks)
    return replace(case, files={**case.files, IMAGE: pgm}, judge=judge, items=sum(expected))
