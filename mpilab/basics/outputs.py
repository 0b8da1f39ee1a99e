"""Reads what programs print, in the forms that students really use."""

import re
from collections.abc import Iterable
from itertools import zip_longest

from mpilab.basics.process import Result

_COUNT = re.compile(r"word frequency\s*:\s*(\S+?)\s*->\s*(-?\d{1,30})\b", re.IGNORECASE)
_TIME = re.compile(r"\btime\s*:\s*(\d*\.?\d+(?:e[-+]?\d{1,2})?)", re.IGNORECASE)

# How a program says that a number is a time.
TIME_WORD = re.compile(r"(?i)\b(time|elapsed|seconds|secs?|took|wall|runtime|[mg]flop\w*)\b")
TIME_UNIT = re.compile(
    r"\.\d+(?:e[-+]\d+)? *([mnuµ]?s|[umn]?secs?|\w*seconds|(?i:[mg]flop\w*|[mg]B/s))\b"
)


def printed_count(stdout: str, word: str) -> int | None:
    """N in the last line `Word Frequency: WORD -> N`."""
    counts = [int(count) for printed, count in _COUNT.findall(stdout) if printed == word]
    return counts[-1] if counts else None


def printed_seconds(stdout: str) -> float | None:
    """The last time after `time:`, `Time:` or `MPI time:`."""
    times = _TIME.findall(stdout)
    return float(times[-1]) if times else None


def one_a_line(values: Iterable[int]) -> str:
    return "".join(f"{value}\n" for value in values)


def first_difference(expected: str, found: str) -> str | None:
    def shown(line: str | None) -> str:
        return "the end of the output" if line is None else repr(line[:200])

    lines = zip_longest(expected.splitlines(), found.splitlines())
    for number, (wanted, got) in enumerate(lines, 1):
        if wanted != got:
            return f"line {number}: expected {shown(wanted)}, found {shown(got)}"
    return None


def failure_of(result: Result) -> str:
    """One line on why a run is not `ok`."""
    if result.stopped == "time":
        return f"it was still running after {result.seconds:.0f} s"
    if result.stopped == "output":
        return "it printed too much"
    lines = (result.stderr or result.stdout).splitlines()
    said = next((line.strip() for line in lines if any(map(str.isalpha, line))), "")
    return f"it ended with status {result.status}" + (f", saying {said[:300]!r}" if said else "")
