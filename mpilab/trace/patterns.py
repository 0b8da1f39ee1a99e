"""Names the communication patterns in a trace, whether made by a collective or by hand.

Messages are named by the shape of their graph. A program has several phases, so the messages are
split in several ways (by line, tag, size or direction), and the split that explains most wins.
exchanges.py names those that the graph alone would get wrong.
"""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mpilab.trace import exchanges
from mpilab.trace.columns import columns
from mpilab.trace.findings import grouped
from mpilab.trace.model import NOBODY, Event, Trace
from mpilab.trace.samples import Sample, sampled, weight_of
from mpilab.trace.wording import counted

Edges = set[tuple[int, int]]

# The families that textbooks of parallel computing group the patterns into.
TEXTBOOK = {
    "broadcast": "one-to-all broadcast",
    "broadcast tree": "one-to-all broadcast",
    "reduction": "all-to-one reduction",
    "reduction tree": "all-to-one reduction",
    "all-gather": "all-to-all broadcast and reduction",
    "reduce-scatter": "all-to-all broadcast and reduction",
    "all-reduce": "all-reduce and prefix sum",
    "prefix sum": "all-reduce and prefix sum",
    "scatter": "scatter and gather",
    "scatter tree": "scatter and gather",
    "gather": "scatter and gather",
    "all-to-all": "all-to-all personalized",
}
_COLLECTIVES = {
    "barrier": "Barrier Ibarrier",
    "broadcast": "Bcast Ibcast",
    "scatter": "Scatter Scatterv Iscatter Iscatterv",
    "gather": "Gather Gatherv Igather Igatherv",
    "reduction": "Reduce Ireduce",
    "all-reduce": "Allreduce Iallreduce",
    "all-gather": "Allgather Allgatherv Iallgather Iallgatherv",
    "all-to-all": "Alltoall Alltoallv Alltoallw Ialltoall Ialltoallv Ialltoallw",
    "reduce-scatter": "Reduce_scatter Reduce_scatter_block Ireduce_scatter Ireduce_scatter_block",
    "prefix sum": "Scan Exscan Iscan Iexscan",
}
NAME_OF_CALL = {f"MPI_{c}": name for name, calls in _COLLECTIVES.items() for c in calls.split()}
_MOST_PHASES = 16


@dataclass(frozen=True)
class Pattern:
    name: str
    by_hand: bool
    root: int | None
    count: int  # of messages if by hand, and else of collective operations
    first: Event

    @property
    def textbook(self) -> str:
        return TEXTBOOK.get(self.name, "")

    @property
    def evidence(self) -> str:
        if self.by_hand:
            how = f"by hand, {counted(self.count, 'message')}"
        else:
            how = f"{counted(self.count, 'call')} of {self.first.call}"
        root = "" if self.root is None else f", root {self.root}"
        at = self.first.site.at
        return f"{how}{root}{at and (', first' if self.count > 1 else ',')}{at}"

    def __str__(self) -> str:
        family = f" ({self.textbook})" if self.textbook else ""
        return f"{self.name}{family}: {self.evidence}"


@dataclass(frozen=True)
class _Setting:
    members: int  # of the communicator
    open_ends: Collection[Hashable]  # the lines that send to MPI_PROC_NULL

    def is_most(self, ranks: int) -> bool:
        return 2 * ranks > self.members and ranks >= min(self.members, 3)


def _ranks_of(messages: Sequence[Sample]) -> set[int]:
    return {rank for each in messages for rank in each.link}


def _made_by(messages: Sequence[Sample], name: str, root: int | None = None) -> Pattern:
    return Pattern(name, True, root, weight_of(messages), messages[0].sent)


def _reaches_all(edges: Edges, start: int, ranks: int) -> bool:
    successors = {same[0][0]: same for same in grouped(edges, lambda edge: edge[0])}
    seen, frontier = {start}, [start]
    while frontier:
        new = {dest for _, dest in successors.get(frontier.pop(), ())} - seen
        seen |= new
        frontier += new
    return len(seen) == ranks


def _root_of_tree(edges: Edges, ranks: Sequence[int]) -> int | None:
    """The root, if the edges are a tree that points away from it."""
    roots = set(ranks) - {dest for _, dest in edges}
    is_tree = len(edges) == len(ranks) - 1 and len(roots) == 1
    return min(roots) if is_tree and _reaches_all(edges, min(roots), len(ranks)) else None


def _tree_shape(
    messages: Sequence[Sample], edges: Edges, ranks: Sequence[int]
) -> tuple[str, int | None] | None:
    source = _root_of_tree(edges, ranks)
    sink = _root_of_tree({(b, a) for a, b in edges}, ranks)
    if source is not None and sink is not None:
        return ("chain" if len(ranks) > 2 else "one-to-one"), None
    if sink is not None:
        return ("gather" if all(dest == sink for _, dest in edges) else "reduction tree"), sink
    if source is None:
        return None
    if all(sender == source for sender, _ in edges):
        return ("broadcast" if _same_for_all(messages) else "scatter"), source
    sizes = {max(m.bytes for m in same) for same in grouped(messages, lambda m: m.dest)}
    return ("broadcast tree" if len(sizes) == 1 else "scatter tree"), source


def _same_for_all(messages: Sequence[Sample]) -> bool:
    """Whether each sender gave all its destinations the same data."""
    by_link = grouped(messages, lambda each: (each.source, each.dest))
    contents = {(same[0].source, *((m.bytes, m.digest) for m in same)) for same in by_link}
    return len(contents) == len({same[0].source for same in by_link})


def _follows(one: Sample, then: Sample) -> bool:
    arrived = one.received is not None and one.received.position < then.sent.position
    return arrived and one.dest == then.source


def _shape(messages: Sequence[Sample], setting: _Setting) -> tuple[str, int | None] | None:
    """The name and root of the pattern, if the messages make one among most of the ranks."""
    edges = {(each.source, each.dest) for each in messages}
    ranks = sorted({rank for edge in edges for rank in edge})
    size = len(ranks)
    if not setting.is_most(size):
        return None
    if tree := _tree_shape(messages, edges, ranks):
        return tree
    if name := exchanges.halo_name(messages, setting.open_ends):
        return name, None
    if size == 2:
        name = exchanges.pair_name(messages)
        return (name, messages[0].source if name == exchanges.FARM else None) if name else None
    if (master := exchanges.master_of(messages)) is not None:
        return exchanges.FARM, master
    if len(edges) == size == len({a for a, _ in edges}) == len({b for _, b in edges}):
        return ("ring", None) if _reaches_all(edges, ranks[0], size) else None
    if len(edges) == weight_of(messages) and all(_follows(a, b) for a, b in pairwise(messages)):
        return "token traversal", messages[0].source
    if len(edges) == size * (size - 1):
        return ("all-gather" if _same_for_all(messages) else "all-to-all"), None
    steps = [1 << bit for bit in range((size - 1).bit_length())]
    for name, partners in (
        ("butterfly", lambda i: [i ^ step for step in steps]),
        ("prefix sum", lambda i: [i + step for step in steps if i + step < size]),
        ("dissemination", lambda i: [(i + step) % size for step in steps]),
        ("two-way ring", lambda i: [(i + 1) % size, (i - 1) % size]),
    ):
        pairs = [(i, j) for i in range(size) for j in partners(i)]
        if all(j < size for _, j in pairs) and edges == {(ranks[i], ranks[j]) for i, j in pairs}:
            return name, None
    return None


def _best_split(
    messages: Sequence[Sample], setting: _Setting
) -> tuple[list[Pattern], list[Sample]]:
    """The patterns, and the messages that they leave unexplained, in order."""
    opened_by: dict[frozenset[int], int] = {}
    for source, dest in dict.fromkeys((each.source, each.dest) for each in messages):
        opened_by.setdefault(frozenset((source, dest)), source)
    splits: list[Callable[[Sample], Hashable]] = [
        lambda each: 0,
        lambda each: each.sent.site,
        lambda each: each.tag,
        lambda each: each.posted and each.posted.site,
        lambda each: each.bytes,
        lambda each: opened_by[frozenset((each.source, each.dest))] == each.source,
    ]
    best: list[Pattern] = []
    rest = list(messages)
    for split in splits:
        phases = sorted(grouped(messages, split), key=weight_of, reverse=True)
        shapes = [_shape(phase, setting) for phase in phases[:_MOST_PHASES]]
        named = {index: shape for index, shape in enumerate(shapes) if shape}
        if sum(weight_of(phases[i]) for i in named) > weight_of(messages) - weight_of(rest):
            best = [_made_by(phases[index], *shape) for index, shape in named.items()]
            rest = [m for index, phase in enumerate(phases) if index not in named for m in phase]
        if not rest:
            break
    return best, sorted(rest, key=lambda each: each.sent.begin)


def _spreads_or_collects(messages: Sequence[Sample], setting: _Setting) -> bool:
    """Whether they make a tree with a root, which no direction of a halo does."""
    ranks = sorted(_ranks_of(messages))
    tree = _tree_shape(messages, {(each.source, each.dest) for each in messages}, ranks)
    return setting.is_most(len(ranks)) and tree is not None and tree[1] is not None


def _peeled(messages: Sequence[Sample], root: int) -> list[Sample]:
    """Without the first that `root` sends each rank, and the last that it gets from each.

    Its quietest links, which no halo uses, show how many those are.
    """
    links = {same[0].link: same for same in grouped(messages, lambda each: each.link)}
    others = _ranks_of(messages) - {root}
    out = min(len(links.get((root, rank), ())) for rank in others)
    back = min(len(links.get((rank, root), ())) for rank in others)
    peel = {each for rank in others for each in links.get((root, rank), [])[:out]}
    peel |= {each for rank in others for each in links.get((rank, root), [])[::-1][:back]}
    return [each for each in messages if each not in peel]


def _cores(messages: Sequence[Sample], setting: _Setting) -> Iterator[Sequence[Sample]]:
    """The messages, and what is left without those that may only spread and collect the data."""
    yield messages
    labels: list[Callable[[Sample], Hashable]] = [
        lambda each: exchanges.line_of(each.sent),
        lambda each: each.tag,
        lambda each: each.bytes,
        lambda each: (exchanges.line_of(each.sent), each.tag, each.bytes),
    ]
    for label in labels:
        phases = grouped(messages, label)
        if outer := {label(same[0]) for same in phases if _spreads_or_collects(same, setting)}:
            yield [each for each in messages if label(each) not in outer]
    edges = {(each.source, each.dest) for each in messages}
    degrees = Counter(rank for edge in sorted(edges) for rank in edge)
    yield _peeled(messages, max(degrees, key=degrees.__getitem__))
    yield [each for each in messages if (each.dest, each.source) in edges]


def _halo(messages: Sequence[Sample], setting: _Setting) -> tuple[list[Pattern], list[Sample]]:
    """It is sought before any split, which would take each of its directions for a chain."""
    for core in _cores(messages, setting):
        name = exchanges.halo_name(core, setting.open_ends)
        if name and setting.is_most(len(_ranks_of(core))):
            inner = set(core)
            return [_made_by(core, name)], [each for each in messages if each not in inner]
    return [], list(messages)


def _by_hand(messages: Sequence[Sample], setting: _Setting) -> Iterator[Pattern]:
    pairs = grouped(messages, lambda each: frozenset(each.link))
    apart = len(_ranks_of(messages)) == 2 * len(pairs)
    named, rest = _halo(messages, setting)
    if not named and apart and all(exchanges.pair_name(p) == exchanges.PING_PONG for p in pairs):
        named, rest = [_made_by(messages, exchanges.PING_PONG)], []
    yield from named
    for _ in range(2):  # what is left may come apart in another way
        named, rest = _best_split(rest, setting)
        yield from named
        if not named:
            break
    if rest:
        links = Counter(frozenset(edge) for edge in {(each.source, each.dest) for each in rest})
        yield _made_by(rest, exchanges.PLAIN if set(links.values()) == {2} else "point-to-point")


def _by_collectives(trace: Trace) -> Iterator[Pattern]:
    counts: Counter[Hashable] = Counter()
    firsts = []
    for calls in trace.collective_index.led:
        own = Counter(columns(calls, "call", "peer"))
        counts.update(own)
        unseen = {kind for kind in own if kind[0] in NAME_OF_CALL}
        for index, kind in enumerate(columns(calls, "call", "peer")):
            if not unseen:
                break
            if kind in unseen:
                unseen.remove(kind)
                firsts.append(calls[index])
    firsts.sort(key=lambda event: trace.collective_index.starts[event.collective])
    for first, *_ in grouped(firsts, lambda event: (event.call, event.peer)):
        root = first.peer if first.peer >= 0 else None
        yield Pattern(NAME_OF_CALL[first.call], False, root, counts[first.call, first.peer], first)


def find_patterns(trace: Trace) -> list[Pattern]:
    """In the order in which they first occur."""
    patterns = list(_by_collectives(trace))
    edges = (each for rank in trace.ranks for each in rank.edge_peers)
    to_nobody = (each for each in edges if each.role == "send" and each.peer == NOBODY)
    open_ends = {exchanges.line_of(each.event) for each in to_nobody}
    between_ranks = (each for each in sampled(trace.messages) if each.source != each.dest)
    for messages in grouped(between_ranks, lambda each: each.communicator):
        members = len(trace.communicators[messages[0].communicator])
        patterns += _by_hand(messages, _Setting(members, open_ends))
    return sorted(patterns, key=lambda pattern: pattern.first.begin)
