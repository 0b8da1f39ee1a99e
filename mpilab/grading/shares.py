"""The ways in which programs share items out, to tell from a wrong answer whose items it holds."""

from collections.abc import Iterator
from itertools import pairwise


def splits(items: int, ranks: int, unit: int = 1) -> Iterator[list[slice]]:
    """Each rank's items, under each usual way to deal out whole units, such as an image's rows."""
    units = items // unit
    each, left = divmod(units, ranks)
    for starts in (
        [rank * each + min(rank, left) for rank in range(ranks)],
        [rank * each for rank in range(ranks)],
        [rank * (each + bool(left)) for rank in range(ranks)],
        [rank * units // ranks for rank in range(ranks)],
    ):
        yield [slice(start * unit, end * unit) for start, end in pairwise([*starts, units])]
