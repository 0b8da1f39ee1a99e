"""Judges the arrays that the sort prints. It says what is wrong; causes.py finds out why."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import pairwise

from mpilab.grading.model import Case, Fault, Output

from . import reference

OTHER_VALUES = "not the sheet's values"
LOST = "values lost or changed"
_NUMBERS = r"(?:-?[0-9]{1,12}(?!\w|\.\d)[\s,]*)+"


def _values(numbers: str) -> list[int]:
    return list(map(int, re.findall(r"-?\d+", numbers)))


def array_under(printed: str, heading: str) -> list[int] | None:
    """The longest run of numbers after a heading, since ranks may print their chunks too."""
    rest_of_line = r"(?:[^\n]{0,80}:|[^\d\n]{0,80})[\s\[]{0,80}"
    runs = re.findall(rf"\b{heading}\b{rest_of_line}({_NUMBERS})", printed, re.IGNORECASE)
    return max(map(_values, reversed(runs)), key=len) if runs else None


def whole_arrays(printed: str, count: int) -> list[list[int]]:
    """Under any heading. One number of the line before or after may have run into them."""
    runs = [_values(run) for run in re.findall(rf"(?<![\w.]){_NUMBERS}", printed)]
    fitting = [run for run in runs if count <= len(run) <= count + 2]
    return [run[at : at + count] for run in fitting for at in range(len(run) - count, -1, -1)]


def shown_input(printed: str, count: int) -> list[list[int]]:
    """What it may have drawn. A program may seed rand() as it likes, if it shows the values."""
    named = array_under(printed, "unsorted")
    arrays = [named] if named and len(named) == count else whole_arrays(printed, count)[:3]
    return [array for array in arrays if array != sorted(array)]


def _judge(count: int, output: Output) -> Fault | None:
    found = array_under(output.printed, "sorted")
    if found is None:
        return Fault("wrong output format", "no values follow a line 'Sorted array is:'")
    result, shown = Counter(found), shown_input(output.printed, count)
    inputs = [Counter(values) for values in (*shown, reference.classic_values(count))]
    given = max(inputs, key=lambda values: (values & result).total())
    lost, extra = given - result, result - given
    plausible = len(found) == count and len(result) > count // 8 + 1 and found == sorted(found)
    if plausible and not shown and lost.total() > count * 0.9:
        seen = (
            f"it prints {count} values in order, but not the sheet's, and does not show its input"
        )
        advice = "Draw each value as rand() % 99999 + 1, or print the array before it is sorted."
        return Fault(OTHER_VALUES, seen, advice)
    if lost or extra:
        seen = f"the result lacks {lost.total()} of the {count} values, such as {min(lost or [0])}"
        others = f"{extra.total()} that should not be there, such as {min(extra or [0])}"
        seen = f"{seen}, and it has {others}" if lost and extra else seen
        return Fault(LOST, seen if lost else f"the result has {others}")
    for place, (value, following) in enumerate(pairwise(found), 1):
        if value > following:
            return Fault("not sorted", f"value {place} is {value}, but the next is {following}")
    return None


def sized(case: Case, ranks: int, count: int) -> Case:
    return replace(case, ranks=ranks, args=[str(count)], judge=partial(_judge, count), items=count)
