"""Compares an answer with the right one, and shows the first difference in its context."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import zip_longest
from typing import NamedTuple

from mpilab.grading.assignments.model import Comparison
from mpilab.trace.wording import counted

# Fortran writes the exponent of a double with a D.
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][-+]?\d+)?"
_TOKEN = re.compile(rf"({_NUMBER})|([-+]?(?i:nan|infinity|inf)\b)|([^\W\d]+|\S)")
_WHOLE = re.compile(r"[-+]?\d+")
_MOST_DIGITS = 20  # a longer run of digits is a row of cells, and no number
_WIDTH = 100


class Line(NamedTuple):
    number: int
    text: str


class Token(NamedTuple):
    text: str
    value: float | None
    line: int  # an index into the lines
    column: int


def kept_lines(data: bytes, how: Comparison) -> list[Line]:
    """Empty lines and spaces at a line's end never matter."""
    text = data.decode("utf-8-sig", "replace")
    lines = (
        Line(number, reduce(lambda rest, mask: mask.sub("", rest), how.mask, line).rstrip())
        for number, line in enumerate(map(str.rstrip, re.split("\r\n?|\n", text)), 1)
        if not any(pattern.search(line) for pattern in how.ignore)
        and (not how.only or any(pattern.search(line) for pattern in how.only))
    )
    return [line for line in lines if line.text]


def _first_difference(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))


def _excerpt(text: str, column: int) -> str:
    start = max(0, min(column - _WIDTH // 2, len(text) - _WIDTH))
    return "..." * bool(start) + text[start : start + _WIDTH] + "..." * (len(text) > start + _WIDTH)


def _context(
    right: Sequence[Line], found: Sequence[Line], at: tuple[int, int], columns: tuple[int, int]
) -> list[str]:
    def shown(lines: Sequence[Line], index: int, column: int) -> str:
        return _excerpt(lines[index].text, column) if index < len(lines) else "(the end)"

    before = found[max(0, at[1] - 2) : at[1]]
    return [
        *(f"{f'line {line.number}':<9} {_excerpt(line.text, columns[1])}" for line in before),
        f"expected  {shown(right, at[0], columns[0])}",
        f"found     {shown(found, at[1], columns[1])}",
    ]


def _as_text(right: Sequence[Line], found: Sequence[Line], where: str) -> list[str]:
    for index, (wanted, got) in enumerate(zip_longest(right, found)):
        if wanted and got and wanted.text == got.text:
            continue
        column = 0
        if not got:
            said = f"{where} ends after {counted(len(found), 'line')} of {len(right):,}"
        elif not wanted:
            said = f"{where} should end before line {got.number}"
        else:
            column = _first_difference(wanted.text, got.text)
            said = f"line {got.number} of {where} differs at column {column + 1}"
        return [said, *_context(right, found, (index, index), (column, column))]
    return []


def _tokens(lines: Sequence[Line], how: Comparison) -> Iterator[Token]:
    for index, line in enumerate(lines):
        for found in _TOKEN.finditer(line.text):
            text = found[0]
            is_cells = text.isdigit() and len(text) > _MOST_DIGITS
            if found[3] is None and not is_cells:
                yield Token(text, float(re.sub("[dD]", "e", text)), index, found.start())
            elif how.words or is_cells:
                yield Token(text, None, index, found.start())


def _leeway(wanted: Token, how: Comparison) -> float:
    """For a finite real number."""
    leeway = how.tolerance * max(1, abs(wanted.value or 0))
    digits, _, exponent = re.sub("[dDE]", "e", wanted.text).partition("e")
    if how.rounding and "." in digits and (wanted.value or not exponent):
        leeway += float(f"0.{'0' * len(digits.partition('.')[2])}1e{exponent or 0}") * 10
    return leeway


def _agree(wanted: Token, got: Token, how: Comparison) -> bool:
    if wanted.text == got.text:
        return True
    if wanted.value is None or got.value is None:
        return False
    if _WHOLE.fullmatch(wanted.text) and _WHOLE.fullmatch(got.text):
        is_short = max(len(wanted.text), len(got.text)) <= _MOST_DIGITS + 1
        return is_short and abs(int(wanted.text) - int(got.text)) <= how.tolerance
    if not math.isfinite(wanted.value):
        return str(wanted.value) == str(got.value)
    # The factor keeps a difference of exactly the tolerance from failing by rounding.
    return abs(wanted.value - got.value) <= _leeway(wanted, how) * (1 + 1e-6)


def _as_numbers(
    right: Sequence[Line], found: Sequence[Line], how: Comparison, where: str
) -> list[str]:
    for wanted, got in zip_longest(_tokens(right, how), _tokens(found, how)):
        if wanted and got and _agree(wanted, got, how):
            continue
        if not got:
            said = f"{where} ends where {_excerpt(wanted.text, 0)} should come"
        elif not wanted:
            said = f"{where} should end before {_excerpt(got.text, 0)}"
            said += f" in line {found[got.line].number}"
        else:
            said = f"line {found[got.line].number} of {where} has {_excerpt(got.text, 0)} "
            said += f"in place of {_excerpt(wanted.text, 0)}"
            if (
                "." in wanted.text
                and None not in (wanted.value, got.value)
                and _leeway(wanted, how)
            ):
                said += f"; a difference of at most {_leeway(wanted, how):.2g} is allowed"
        at = (wanted.line if wanted else len(right), got.line if got else len(found))
        columns = (wanted.column if wanted else 0, got.column if got else 0)
        if wanted and got and wanted.value is None and got.value is None:
            offset = _first_difference(wanted.text, got.text)
            columns = (columns[0] + offset, columns[1] + offset)
        return [said, *_context(right, found, at, columns)]
    return []


def _in_any_order(
    right: Sequence[Line], found: Sequence[Line], how: Comparison, where: str
) -> list[str]:
    def by_value(line: Line) -> list[tuple[str, float]]:
        tokens = _tokens([line], how)
        return [(each.text, 0) if each.value is None else ("", each.value) for each in tokens]

    if how.tolerance or how.rounding or not how.words:
        return _as_numbers(sorted(right, key=by_value), sorted(found, key=by_value), how, where)
    wanted, got = (Counter(line.text for line in lines) for lines in (right, found))
    missing, extra = wanted - got, got - wanted
    if not (missing or extra):
        return []
    faults = [f"lacks {counted(missing.total(), 'line')}"] * bool(missing)
    faults += [f"has {counted(extra.total(), 'line')} that should not be there"] * bool(extra)
    said = f"{where} {' and '.join(faults)}; the order of the lines does not matter"
    strays = (line for line in found if line.text in extra)
    return [
        said,
        *(f"missing   {_excerpt(text, 0)}" for text in list(missing)[:3]),
        *(f"{f'line {line.number}':<9} {_excerpt(line.text, 0)}" for line in list(strays)[:3]),
    ]


def _as_binary(right: bytes, found: bytes, how: Comparison, where: str) -> list[str]:
    import numpy  # slow to import, and most gradings compare no binary values

    if len(right) != len(found):
        return [f"{where} has {counted(len(found), 'byte')} in place of {len(right):,}"]
    if right[: how.skip] != found[: how.skip]:
        return [f"the header of {where}, its first {counted(how.skip, 'byte')}, is not right"]
    size = numpy.dtype(how.type).itemsize
    start = min(how.skip, len(right))
    count = (len(right) - start) // size
    wanted, got = (numpy.frombuffer(data, how.type, count, start) for data in (right, found))
    with numpy.errstate(all="ignore"):
        scale = numpy.maximum(1, abs(wanted) * ("float" in how.type))
        gap = numpy.maximum(wanted, got).astype(float) - numpy.minimum(wanted, got)
        close = (gap <= how.tolerance * scale) & numpy.isfinite(gap) & bool(how.tolerance)
        wrong = ~(close | (wanted == got) | (numpy.isnan(wanted) & numpy.isnan(got)))
    if not wrong.any():
        rest = start + count * size
        return [f"the last bytes of {where} are not right"] * (right[rest:] != found[rest:])
    first = int(wrong.argmax())
    near = slice(max(0, first - 2), first + 3)
    return [
        f"value {first:,} of {where}, at byte {start + first * size:,}, is {got[first]} in place "
        f"of {wanted[first]}; {int(wrong.sum()):,} of its {count:,} values differ",
        f"from value {near.start:,} on:",
        f"expected  {' '.join(map(str, wanted[near]))}",
        f"found     {' '.join(map(str, got[near]))}",
    ]


def difference(right: bytes, found: bytes, how: Comparison, where: str) -> str:
    """Empty if `found`, which is `where`, is as good as `right`."""
    if right == found:
        return ""
    if how.compare == "binary":
        return "\n".join(_as_binary(right, found, how, where))
    wanted, got = kept_lines(right, how), kept_lines(found, how)
    if not (as_text := _as_text(wanted, got, where)) or how.compare == "text":
        return "\n".join(as_text)
    compared = _as_numbers if how.compare == "numbers" else _in_any_order
    return "\n".join(compared(wanted, got, how, where))


def is_empty(answer: bytes, how: Comparison) -> bool:
    """Whether a program that gives nothing would match it."""
    if how.compare == "binary":
        return not answer
    return not any(_tokens(kept_lines(answer, how), how))
