"""How a solution's answers are best compared, given what varies in them from run to run."""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from mpilab.basics.outputs import TIME_UNIT, TIME_WORD
from mpilab.grading.assignments.comparing import kept_lines
from mpilab.grading.assignments.model import Comparison

_DIGITS = r"[\d.]+(e[-+]\d+)?"
_NUMBER = re.compile(r"[\d.]*\d(?:[eE][-+]?\d+)?")
_REAL = re.compile(r"\d+\.\d+(?:[eEdD][-+]?\d+)?")
_VERDICT = re.compile(r"(?i)\b(pass(ed)?|ok|correct|success\w*)\b")
_RANK = re.compile(r"(?i)(rank|proc|node|thread|core)\w*\W*\d+|\d+ *(rank|proc|node|thread|core)")
_MOST_ROUNDING, _MOST_SPREAD = 1e-4, 0.1


def _has_a_result(line: str) -> bool:
    """Beside its time, as in "pi is 3.14, time 0.2" and not in "4 ranks took 0.2 s"."""
    start = min(
        found.start() for found in (TIME_WORD.search(line), TIME_UNIT.search(line)) if found
    )
    before = _RANK.sub("", line[:start].rstrip("0123456789"))
    return bool(_VERDICT.search(line) or _NUMBER.search(before))


def _masks(line: str) -> Iterator[str]:
    units = [found[1] for found in TIME_UNIT.finditer(line)]
    yield from (rf"{_DIGITS} *{unit}\b" for unit in units)
    if not units:
        yield from (rf"{found[0]}\D*{_DIGITS}" for found in TIME_WORD.finditer(line))


def _line_pattern(line: str, answers: set[str]) -> str:
    word = (found := TIME_WORD.search(line)) and found[0]
    if word and not any(word.lower() in other.lower() for other in answers):
        return rf"\b[{word[0].upper()}{word[0].lower()}]{word[1:]}\b"
    return "^" + re.escape(_NUMBER.split(line)[0]).replace("\\ ", " ") + r"[\d.]"


def _without_times(texts: Sequence[list[str]]) -> dict[str, list[str]]:
    """A line such as "time step 3: 1.5" is an answer: it has more numbers, and never varies."""
    steady = set(texts[0]).intersection(*texts)
    timed = [line for line in chain(*texts) if TIME_WORD.search(line) or TIME_UNIT.search(line)]
    answers = {line for line in timed if line in steady and len(_NUMBER.findall(line)) != 1}
    timed = [line for line in timed if line not in answers and _NUMBER.search(line)]
    patterns = {
        "ignore": [_line_pattern(line, answers) for line in timed if not _has_a_result(line)],
        "mask": [mask for line in filter(_has_a_result, timed) for mask in _masks(line)],
    }
    return {key: list(dict.fromkeys(each)) for key, each in patterns.items() if each}


def _value(real: str) -> float:
    return min(float(re.sub("[dD]", "e", real)), sys.float_info.max)


def _spread(texts: Sequence[str]) -> float:
    """How far the real numbers lie apart, in the answers that have the same words."""
    alike = (text for text in texts if _REAL.sub("", text) == _REAL.sub("", texts[0]))
    columns = zip(*(map(_value, _REAL.findall(text)) for text in alike), strict=True)
    return max(((max(each) - min(each)) / max(1, min(each)) for each in columns), default=0)


def comparison(answers: Sequence[bytes], host: str = "") -> dict[str, Any]:
    """The first two answers are of one case. `host` is a name that other machines lack."""
    if b"\0" in answers[0] or "\ufffd" in answers[0].decode(errors="replace"):
        is_exact = len(set(answers)) == 1 or len(answers[0]) % 8
        return {"compare": "binary"} | ({} if is_exact else {"type": "float64", "tolerance": 1e-9})
    filters = _without_times([answer.decode(errors="replace").splitlines() for answer in answers])
    before_host = rf"(?m)(^|\S+ *)(?<![\w.-]){re.escape(host)}(?![\w-])"
    if host and (words := re.findall(before_host, answers[0].decode(errors="replace"))):
        masks = {(re.escape(word).replace("\\ ", " ") or "^") + r"[\w.-]+" for word in words}
        filters["mask"] = [*filters.get("mask", []), *sorted(masks)]
    patterns: dict[str, Any] = {key: [re.compile(p) for p in each] for key, each in filters.items()}
    kept = [[line.text for line in kept_lines(each, Comparison(**patterns))] for each in answers]
    texts = ["\n".join(lines) for lines in kept]
    settings: dict[str, Any] = {"compare": "text"}
    if _REAL.search(texts[0]):
        # Sums in another order differ in their last bits, and a random estimate by much more.
        spread = 5 * _spread(texts)
        spread *= spread <= (_MOST_ROUNDING if texts[0] == texts[1] else _MOST_SPREAD)
        # Below 1 a tolerance is absolute, and 0 must not pass for a small residual.
        largest = max(map(_value, _REAL.findall(texts[0]))) or 1
        least = min(5e-10, largest / 1000)
        tolerance = float(f"1e{math.ceil(math.log10(max(spread, least)))}")
        settings = {"compare": "numbers", "tolerance": tolerance, "rounding": True}
    if kept[0] != kept[1] and sorted(kept[0]) == sorted(kept[1]):
        settings["compare"] = "lines"
    return settings | filters
