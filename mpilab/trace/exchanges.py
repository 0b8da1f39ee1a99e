"""Names the patterns in which messages go both ways: halos, ping-pong, master and workers.

Their graphs do not settle it. A 2 x 2 grid is also a butterfly, and a task farm has the links of
a scatter and a gather. So the order of the calls, and their lines and tags, are evidence too.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from itertools import groupby, pairwise

from mpilab.trace.findings import grouped
from mpilab.trace.grids import is_grid
from mpilab.trace.model import Event
from mpilab.trace.samples import Sample, weight_of

HALO = "halo exchange"
PLAIN = "neighbour exchange"
PING_PONG = "ping-pong"
FARM = "master and workers"

_Links = dict[tuple[int, int], list[Sample]]


def line_of(event: Event) -> Hashable:
    """A compiler may copy a call, so its line says more than its address."""
    return (event.site.file, event.site.line) if event.site.line else event.site


def _links(messages: Sequence[Sample]) -> _Links:
    """The ranks are numbered anew from 0, because some may take no part."""
    links = {same[0].link: same for same in grouped(messages, lambda each: each.link)}
    place = {rank: n for n, rank in enumerate(sorted({rank for link in links for rank in link}))}
    return {(place[source], place[dest]): same for (source, dest), same in links.items()}


def _arrival(message: Sample) -> float:
    return message.received.position if message.received else math.inf


def _starters(links: _Links, neighbours: Sequence[set[int]]) -> int:
    """How many ranks send before they have heard from anyone. A token or a sweep has one."""
    return sum(
        min(links[rank, other][0].sent.position for other in others)
        <= min(_arrival(links[other, rank][0]) for other in others)
        for rank, others in enumerate(neighbours)
    )


def _in_turns(links: _Links, neighbours: Sequence[set[int]]) -> bool:
    """Whether each rank finishes its first swap with one partner before it starts with the next."""
    for rank, others in enumerate(neighbours):
        swaps = sorted(
            sorted((links[rank, other][0].sent.position, _arrival(links[other, rank][0])))
            for other in others
        )
        if any(later[0] <= earlier[1] < math.inf for earlier, later in pairwise(swaps)):
            return False
    return True


def _is_even(forth: Sequence[Sample], back: Sequence[Sample]) -> bool:
    """Whether about as much goes each way, unlike data and its acknowledgement."""
    counts = sorted(map(weight_of, (forth, back)))
    sizes = sorted(max(each.bytes for each in way) for way in (forth, back))
    return counts[1] < 2 * counts[0] and sizes[1] <= 2 * sizes[0]


def _tags_tell(links: _Links, direction: Callable[[int, int], int]) -> bool:
    """Whether each direction has a tag of its own."""
    firsts = {(direction(*link), same[0].tag) for link, same in links.items()}
    return len(firsts) == len(dict(firsts)) == len({tag for _, tag in firsts})


def _lines_tell(links: _Links, direction: Callable[[int, int], int]) -> bool:
    """Whether each direction has lines of its own."""
    uses = {(line_of(each.sent), direction(*link)) for link, same in links.items() for each in same}
    return len(uses) == len(dict(uses))


def _combines(links: _Links) -> bool:
    """Whether partners in a hypercube's first stage go on to send the same, as in an all-reduce."""
    own = sorted((same[0].sent.position, dest) for (rank, dest), same in links.items() if rank == 0)
    (_, partner), (_, second), *_ = own
    before = links[0, partner][0].digest, links[partner, 0][0].digest
    after = links[0, second][0].digest, links[partner, partner ^ second][0].digest
    return before[0] != before[1] and after[0] == after[1]


def _hypercube_name(links: _Links, neighbours: Sequence[set[int]], open_ended: bool) -> str | None:
    """A grid whose sides are all 2, unless it is a butterfly."""
    if open_ended or not _in_turns(links, neighbours):
        return HALO
    if _combines(links):
        return None
    if _tags_tell(links, lambda a, b: b - a) or _lines_tell(links, lambda a, b: b - a):
        return HALO
    # In a torus, one partner is the neighbour on both sides.
    own = [each for (rank, _), same in links.items() if rank == 0 for each in same]
    own.sort(key=lambda each: each.sent.position)
    runs = [list(run) for _, run in groupby(own, lambda each: (each.dest, each.bytes))]
    counts = {weight_of(same) for same in links.values()}
    if len(counts) == 1 and all(len(run) % 2 == 0 for run in runs):
        return HALO
    return PLAIN if _lines_tell(links, lambda a, b: a ^ b) else None


def _triangle_name(links: _Links) -> str | None:
    """A ring of three, unless it is an all-to-all."""

    def way_round(source: int, dest: int) -> int:
        return (dest - source) % 3

    if _lines_tell(links, way_round):
        return HALO
    repeated = all(weight_of(same) > 2 for same in links.values())
    return PLAIN if repeated or _tags_tell(links, way_round) else None


def _passes_on(links: _Links, size: int) -> bool:
    """Whether each rank of a ring sends on what it has just got."""
    ring = [links.get((rank, (rank + 1) % size), [])[:2] for rank in range(size)]
    if any(len(firsts) < 2 for firsts in ring) or len({own[0].digest for own in ring}) == 1:
        return False
    return all(ring[rank][1].digest == ring[rank - 1][0].digest for rank in range(size))


def halo_name(messages: Sequence[Sample], open_ends: Collection[Hashable]) -> str | None:
    """HALO, or PLAIN if it could as well be something else.

    `open_ends` are the lines that send to MPI_PROC_NULL, as at the edge of a grid.
    """
    links = _links(messages)
    if not links or not all(
        (b, a) in links and _is_even(links[a, b], links[b, a]) for a, b in links
    ):
        return None
    size = 1 + max(links)[0]
    neighbours: list[set[int]] = [set() for _ in range(size)]
    for source, dest in links:
        neighbours[source].add(dest)
    open_ended = any(line_of(same[0].sent) in open_ends for same in links.values())
    if not (open_ended or _starters(links, neighbours) > 1) or not is_grid(neighbours):
        return None
    if size == 2:
        return HALO if open_ended else PLAIN
    if len(links) == size * (size - 1):
        return HALO if open_ended else _triangle_name(links) if size == 3 else None
    steps = [1 << bit for bit in range((size - 1).bit_length())]
    if all(own == {rank ^ step for step in steps} for rank, own in enumerate(neighbours)):
        return _hypercube_name(links, neighbours, open_ended)
    if len(links) == 2 * size and _passes_on(links, size):
        return None
    # An odd-even transposition sort swaps along a line in turns, in as many phases as ranks.
    counts = {weight_of(same) for same in links.values()}
    could_sort = len(links) == 2 * (size - 1) and counts == {size // 2, (size + 1) // 2}
    return PLAIN if could_sort and _in_turns(links, neighbours) else HALO


def _alternate(forth: Sequence[Sample], back: Sequence[Sample]) -> bool:
    """Whether each message is sent only when the one before it has come."""
    answers = (*zip(forth, back, strict=False), *zip(back, forth[1:], strict=False))
    return bool(back) and all(_arrival(one) < answer.sent.position for one, answer in answers)


def pair_name(messages: Sequence[Sample]) -> str | None:
    """PING_PONG, or FARM with its one worker, for the messages between two ranks."""
    forth = [each for each in messages if each.source == messages[0].source]
    back = [each for each in messages if each.source != messages[0].source]
    if not _alternate(forth, back):
        return None
    unanswered = weight_of(forth) - weight_of(back)
    if unanswered == 1 and weight_of(back) > 1 and forth[-1].tag not in {m.tag for m in forth[:-1]}:
        return FARM
    returned = {each.bytes for each in forth} == {each.bytes for each in back}
    return PING_PONG if returned and unanswered in (0, 1) else None


def master_of(messages: Sequence[Sample]) -> int | None:
    """The rank that answers each worker's result with more work, or in the end with a stop."""
    ends = Counter(rank for link in {each.link for each in messages} for rank in link)
    master = max(ends, key=ends.__getitem__)
    if len(ends) < 3 or any(master not in each.link for each in messages):
        return None
    orders = [each for each in messages if each.source == master]
    results = [each for each in messages if each.dest == master and each.received]
    workers = {each.source for each in results}
    if not workers or {each.dest for each in orders} != ends.keys() - {master}:
        return None

    # Rounds of scatter and gather hear from everybody before they send again.
    actions = [(each.sent.position, False, each.dest) for each in orders]
    actions += [(each.received.position, True, each.source) for each in results if each.received]
    runs = [[peer for *_, peer in run] for _, run in groupby(sorted(actions), lambda a: a[1])]
    runs = runs[not min(actions)[1] :]
    turns = list(zip(runs[::2], runs[1::2], strict=False))
    replies = [sent[0] in heard for heard, sent in turns if len(set(heard)) < len(ends) - 1]
    if any(replies) and 2 * sum(replies) >= len(replies):
        return master
    # With no more tasks than workers, only the empty stop messages show it.
    last = {each.dest: each for each in orders}.values()
    stops = all(each.bytes == 0 for each in last) and all(each.bytes for each in results)
    return master if stops and any(each.bytes for each in orders) else None
