"""Whether a run's messages form a shallow tree, or several of them one after the other."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import accumulate

from mpilab.trace.findings import grouped
from mpilab.trace.model import Message, Trace

Flaw = tuple[str, list[Message]]  # in words, and the messages to mark
Key = Callable[[Message], Hashable]


def _longest_path(links: Mapping[int, set[int]], start: int) -> int:
    distances, queue = {start: 0}, [start]
    for rank in queue:
        for other in links[rank] - distances.keys():
            distances[other] = distances[rank] + 1
            queue.append(other)
    return distances[queue[-1]]


def _unlike_a_tree(messages: Sequence[Message], ranks: int) -> Flaw | None:
    """A star and a chain have no cycle either, so its width and depth are bounded too."""
    links: dict[int, set[int]] = defaultdict(set)
    groups = {rank: {rank} for rank in range(ranks)}
    for same in grouped(messages, lambda each: frozenset(each[:2])):
        source, dest = same[0][:2]
        if groups[source] is groups[dest]:
            where = same[0].sent.site.at
            return f"the message from rank {source} to rank {dest}{where} closes a cycle", same
        groups |= dict.fromkeys(joined := groups[source] | groups[dest], joined)
        links[source].add(dest)
        links[dest].add(source)
    widest, deepest = max(3, math.ceil(math.log2(ranks))), 2 * int(math.log2(ranks))
    for rank in (rank for rank in links if len(links[rank]) > widest):
        own = [each for each in messages if rank in each[:2]]
        seen = f"rank {rank} talks to {len(links[rank])} ranks, first{own[0].sent.site.at}"
        return f"{seen}; in a tree of {ranks} ranks none needs more than {widest}", own
    for rank in links:
        if (length := _longest_path(links, rank)) > deepest:
            seen = f"the messages, the first{messages[0].sent.site.at}, form a chain of {length}"
            return f"{seen}; in a tree of {ranks} ranks none is over {deepest}", list(messages)
    return None


def _are_trees(messages: Sequence[Message], ranks: int, keys: Sequence[Key]) -> bool:
    """Each must reach every rank, or any messages could be cut up into small trees."""
    links = len({frozenset(each[:2]) for each in messages})
    if links < ranks:
        return links == ranks - 1 and not _unlike_a_tree(messages, ranks)
    splits = ((key, grouped(messages, key)) for key in keys)
    return any(
        all(_are_trees(part, ranks, [k for k in keys if k is not key]) for part in parts)
        for key, parts in splits
        if len(parts) > 1
    )


def unlike_trees(messages: Sequence[Message], trace: Trace) -> Flaw | None:
    """The way up may be another tree than the way down, and a harness may try several roots."""
    if not (flaw := _unlike_a_tree(messages, len(trace.ranks))):
        return None
    collectives = [list(accumulate(e.collective >= 0 for e in rank.events)) for rank in trace.ranks]
    keys: list[Key] = [
        lambda each: collectives[each.source][each.sent.position],
        lambda each: each.sent.site,
        lambda each: each.posted and each.posted.site,
        lambda each: each.tag,
        lambda each: each.source < each.dest,
        lambda each: each.digest,
    ]
    return None if _are_trees(messages, len(trace.ranks), keys) else flaw
