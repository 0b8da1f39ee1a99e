"""Follows chains of messages, in which each is sent after the one before it was received."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from mpilab.trace.model import Message


def link_bytes(messages: Iterable[Message]) -> Counter[tuple[int, int]]:
    loads: Counter[tuple[int, int]] = Counter()
    for message in messages:
        loads[message.source, message.dest] += message.bytes
    return loads


def on_heavy_links(messages: Sequence[Message], least_bytes: int) -> list[Message]:
    """Links are weighed, not messages, because a program may send its data in many pieces."""
    loads = link_bytes(messages)
    return [each for each in messages if loads[each.source, each.dest] >= least_bytes]


def parents_towards(
    root: int, messages: Sequence[Message], before: float = math.inf
) -> dict[int, int]:
    """For each rank with a chain to `root`, where the last message that starts one went.

    The chain must arrive `before` that position in the root's calls.
    """
    deadlines = {root: before}
    parents = {}
    for message in reversed(messages):
        arrives = message.received and message.received.position < deadlines.get(message.dest, -1)
        if arrives and message.source not in deadlines:
            deadlines[message.source] = message.sent.position
            parents[message.source] = message.dest
    return parents


def reached_from(root: int, messages: Sequence[Message]) -> set[int]:
    heard_at = {root: -1}
    for message in messages:
        if message.received and message.sent.position > heard_at.get(message.source, math.inf):
            position = message.received.position
            heard_at[message.dest] = min(position, heard_at.get(message.dest, position))
    return set(heard_at)


def depth_of(rank: int, parents: dict[int, int]) -> int:
    depth = 0
    while rank in parents:
        rank, depth = parents[rank], depth + 1
    return depth
