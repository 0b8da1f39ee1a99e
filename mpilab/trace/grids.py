"""Whether links are those of a line, a ring, or a grid or torus of two or three dimensions."""

import math
from collections.abc import Iterator, Sequence
from itertools import product


def _layouts(size: int, dimensions: int = 3) -> Iterator[tuple[int, ...]]:
    """The lengths of the sides."""
    yield (size,)
    for side in range(2, size // 2 + 1):
        if dimensions > 1 and size % side == 0:
            yield from ((side, *rest) for rest in _layouts(size // side, dimensions - 1))


def _neighbours(place: int, sides: Sequence[int], wraps: Sequence[bool], reach: int) -> set[int]:
    """Those that differ in at most `reach` coordinates: 1 for faces alone, and more for corners."""
    moves = []
    for axis, (side, wrap) in enumerate(zip(sides, wraps, strict=True)):
        stride = math.prod(sides[:axis])
        at = place // stride % side
        near = {to % side for to in (at - 1, at, at + 1) if wrap or 0 <= to < side}
        moves.append([(to - at) * stride for to in near])
    return {place + sum(move) for move in product(*moves) if 0 < sum(map(bool, move)) <= reach}


def is_grid(neighbours: Sequence[set[int]]) -> bool:
    """Given each place's neighbours, with places numbered by rows or by columns."""
    return any(
        all(own == _neighbours(place, sides, wraps, reach) for place, own in enumerate(neighbours))
        for sides in _layouts(len(neighbours))
        for wraps in product((False, True), repeat=len(sides))
        for reach in range(1, len(sides) + 1)
    )
