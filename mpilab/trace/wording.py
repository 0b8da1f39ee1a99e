"""Phrases that the findings, the patterns and the page share."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from mpilab.trace.model import ANY, INVALID, NOBODY


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def as_sentence(words: str) -> str:
    words = words.strip()
    return f"{words[:1].upper()}{words[1:]}."


def name_ranks(ranks: Iterable[int]) -> str:
    """`rank 3`, or `ranks 0, 1 and 4-9`."""
    numbers = sorted(set(ranks))
    parts: list[str] = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run)
    if len(parts) > 8:
        parts[7:] = ["more"]
    return f"{'rank' if len(numbers) == 1 else 'ranks'} {listed(parts)}"


def name_peer(peer: int) -> str:
    special = {ANY: "any rank", NOBODY: "no rank", INVALID: "a rank that does not exist"}
    return special.get(peer, f"rank {peer}")


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size * 0.9995:
            return (
                f"{seconds / size:.4g} {unit}" if seconds > 999 else f"{seconds / size:.3g} {unit}"
            )
    return f"{seconds * 1e6:.3g} µs"
