"""Whether two runs of a program gave the same result, though in another order.

Lines are compared by their form, which is a line without its numbers. Times, the order of lines,
and the rounding of a sum in another order are no difference.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from mpilab.basics.outputs import TIME_UNIT, TIME_WORD
from mpilab.trace.columns import columns
from mpilab.trace.model import Trace

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_TIME = re.compile(rf"(?i:{TIME_WORD.pattern[4:]})\D*{_NUMBER.pattern}|\d*{TIME_UNIT.pattern}")
_WHO = re.compile(r"(?i)\b(rank|worker|proc|slave|node|client)")
_STATISTIC = re.compile(
    r"(?i)\b(fastest|slowest|so far|rounds|clock|load|\w*balance|idle|st(eal|ole)\w*|polls)\b"
)
# Such a line is a result only if it is the last, and the work was shared out in the same way.
_ON_THE_WAY = re.compile(r"(?i)\b(first|last|by|from|messages|tasks|chunks|arriv\w*|received)\b")
_PLACED = re.compile(r"(?i)\[#\]\s*[=:]|\bsorted\b")  # a value's place is part of what it says
_ROUNDING = 1e-5


class Difference(NamedTuple):
    before: str  # a line of the first run, if it has one of that form
    after: str
    is_result: bool  # and not, as far as its words tell, progress or a statistic


def _by_form(output: str) -> dict[str, list[str]]:
    lines = defaultdict(list)
    for line in output.splitlines():
        lines[_NUMBER.sub("#", line := _TIME.sub("(time)", line).strip())].append(line)
    return lines


def _close(a: str, b: str) -> bool:
    if a == b or not re.search("[.eE]", a + b):
        return a == b
    digits, _, exponent = a.lower().partition("e")
    last_digit = float(f"1.5e{int(exponent[:5] or 0) - len(digits.partition('.')[2])}")
    return math.isclose(
        float(a), float(b), rel_tol=_ROUNDING, abs_tol=max(last_digit * ("." in a), 1e-9)
    )


def _same_values(before: Sequence[str], after: Sequence[str]) -> bool:
    ours, theirs = (sorted(_NUMBER.findall(" ".join(each)), key=float) for each in (before, after))
    return len(ours) == len(theirs) and all(map(_close, ours, theirs))


def _same_lines(before: Sequence[str], after: Sequence[str]) -> bool:
    def rows(lines: Sequence[str]) -> list[list[str]]:
        return sorted(map(_NUMBER.findall, lines), key=lambda row: list(map(float, row)))

    pairs = zip(chain(*rows(before)), chain(*rows(after)), strict=False)
    return len(before) == len(after) and all(_close(a, b) for a, b in pairs)


def _is_running_total(before: Sequence[str], after: Sequence[str]) -> bool:
    """Its last number only grows, or only shrinks, and ends the same."""
    totals = [[n for line in each for n in _NUMBER.findall(line)[-1:]] for each in (before, after)]
    steps = [float(b) - float(a) for each in totals for a, b in pairwise(each)]
    is_steady = bool(steps) and (min(steps) >= 0 or max(steps) <= 0)
    return is_steady and all(totals) and _close(totals[0][-1], totals[1][-1])


def varying_forms(one: str, other: str) -> set[str]:
    """Of two runs in the same order, which may print a process id or a random number."""
    ours, theirs = _by_form(one), _by_form(other)
    return {form for form in {*ours, *theirs} if sorted(ours[form]) != sorted(theirs[form])}


def workers_with_other_tasks(one: Trace, other: Trace) -> int:
    """All workers, if a master, the one rank to which messages race, shared out work otherwise."""
    masters = {race.wildcard.rank for race in one.races}
    handed_out = (
        Counter(
            row for row in columns(trace.messages, "source", "dest", "digest") if row[0] in masters
        )
        for trace in (one, other)
    )
    return (len(one.ranks) - 1) * (len(masters) == 1 and next(handed_out) != next(handed_out))


def _is_result(
    form: str, old: Sequence[str], new: Sequence[str], is_last: bool, workers: int
) -> bool:
    if _STATISTIC.search(form) or (_ON_THE_WAY.search(form) and (workers or not is_last)):
        return False
    if len(old) == len(new) and _same_values(old, new):
        return bool(_PLACED.search(form))
    return max(len(old), len(new)) == 1 or is_last


def differences(
    before: str, after: str, varying: Collection[str] = (), workers: int = 0
) -> Iterator[Difference]:
    """If so many `workers` got other tasks, what is said of each of them is no difference."""
    ours, theirs = _by_form(before), _by_form(after)
    words = [sorted(re.findall(r"\w+", " ".join(chain(*run.values())))) for run in (ours, theirs)]
    last_form = next((form for form in reversed(ours) if "#" in form), "")
    for form in dict.fromkeys([*ours, *theirs]):
        old, new = ours[form], theirs[form]
        is_about_workers = workers and (_WHO.search(form) or 1 < len(old) <= workers + 1)
        if form in varying or is_about_workers or _same_lines(old, new):
            continue
        if len(old) == len(new) and _is_running_total(old, new) and not _PLACED.search(form):
            continue
        is_result = _is_result(form, old, new, form == last_form, workers)
        is_result = is_result and (words[0] != words[1] or bool(_PLACED.search(form)))
        gone, come = Counter(old) - Counter(new), Counter(new) - Counter(old)
        yield Difference(next(iter(gone), ""), next(iter(come), ""), is_result)
