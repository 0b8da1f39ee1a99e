"""Judges the count that part B prints. It says what is wrong with it; causes.py finds out why."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache, partial

from mpilab.basics.outputs import printed_count
from mpilab.grading.model import Case, Fault, Output

from . import reference

TEXT = "text.txt"
SKELETON_WORDS = 130_000  # the course's skeleton keeps its words in an array of this many


def counts_in(output: Output, word: str) -> list[int]:
    """Ranks that chatter may print their own counts in the same form."""
    found = [printed_count(line, word) for line in output.printed.splitlines() if "->" in line]
    return [count for count in found if count is not None]


def _judge(word: str, expected: int, words: int, ranks: int, output: Output) -> Fault | None:
    if not (found := counts_in(output, word)):
        seen = f"no line reads 'Word Frequency: {word} -> COUNT'"
        return Fault("wrong output format", f"{seen}; it printed {output.printed.strip()[:200]!r}")
    if expected in (found[0], found[-1]):
        return None
    seen = f"it counted {found[0]}, not {expected}"
    if not 0 <= found[0] <= ranks * words:
        return Fault("garbage counts", f"{seen}, and the text has only {words} words")
    return Fault("wrong count", seen)


@lru_cache(maxsize=16)
def _counts(data: bytes, course: bool) -> Counter[str]:
    """Both parts have the same texts."""
    return reference.word_counts(data.decode("utf-8-sig", errors="replace"), course=course)


def with_text(case: Case, data: bytes, course: bool = True) -> Case:
    word, counts = case.args[1], _counts(data, course)
    judge = partial(_judge, word, counts[word], counts.total(), case.ranks)
    return replace(case, files={TEXT: data}, judge=judge, items=counts.total())
