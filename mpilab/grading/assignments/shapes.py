"""Whether every point-to-point message follows a link of the assignment's shape."""

import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from data.network import Network
from mpilab.basics.network import read_network
from mpilab.grading.assignments.trees import unlike_trees
from mpilab.grading.model import Case, Fault, Run, Verdict
from mpilab.trace.findings import grouped
from mpilab.trace.model import Message, Trace
from mpilab.trace.topology import topology_findings

Link = Callable[[int, int], bool]
MEANINGS = {
    "ring": "In a ring, rank r talks only to (r + size - 1) % size and (r + 1) % size.",
    "line": "In a line, rank r talks only to r - 1 and r + 1, and the two ends are not joined.",
    "grid": "In a grid, a rank talks only to those beside it, and the edges do not wrap round.",
    "torus": "In a torus, a rank talks only to those beside it, wrapping round at the edges.",
    "hypercube": "In a hypercube, two ranks talk only if their numbers differ in one bit.",
    "star": "In a star, every message goes to or comes from rank 0.",
    "matrix": "Send only along the links of the network's matrix.",
    "tree": "In a tree, each rank talks to its parent and a few children, and it is shallow.",
}


def _factorings(ranks: int, dimensions: int) -> list[tuple[int, ...]]:
    if dimensions == 1:
        return [(ranks,)]
    sides = (side for side in range(1, ranks + 1) if ranks % side == 0)
    return [(side, *rest) for side in sides for rest in _factorings(ranks // side, dimensions - 1)]


def network_in(data: bytes) -> Network:
    with tempfile.NamedTemporaryFile(prefix="matrix-") as file:
        Path(file.name).write_bytes(data)
        return read_network(Path(file.name))


@dataclass(frozen=True)
class Shape:
    shape: str
    dimensions: int = 2
    diagonals: bool = False
    strips: bool = False  # whether a side may be 1 where the ranks allow a better grid
    root_messages: int = 0  # that each rank may exchange with rank 0, on no link
    other_messages: int = 0  # that each rank may send to anyone
    every_link: bool = False  # whether each must carry a message
    networks: Mapping[str, Network] = field(default_factory=dict)  # for each case, by its name
    provided: Collection[str] = ()  # the course's own files

    def _in_a_grid(self, sides: Sequence[int]) -> Link:
        def linked(one: int, other: int) -> bool:
            steps = []
            for side in reversed(sides):
                (one, here), (other, there) = divmod(one, side), divmod(other, side)
                apart = abs(here - there)
                steps.append(min(apart, side - apart) if self.shape == "torus" else apart)
            return max(steps) == 1 and (self.diagonals or sum(steps) == 1)

        return linked

    def _layouts(self, case: Case) -> Iterator[tuple[str, Link]]:
        """Each way in which the ranks may make the shape, with its name."""
        if self.shape in ("grid", "torus"):
            every = _factorings(case.ranks, self.dimensions)
            fewest_ones = min(sides.count(1) for sides in every)
            for sides in (s for s in every if self.strips or s.count(1) == fewest_ones):
                yield f"a {self.shape} of {' x '.join(map(str, sides))}", self._in_a_grid(sides)
            return
        links: dict[str, Link] = {
            "ring": lambda one, other: abs(one - other) in (1, case.ranks - 1),
            "line": lambda one, other: abs(one - other) == 1,
            "hypercube": lambda one, other: (one ^ other).bit_count() == 1,
            "star": lambda one, other: 0 in (one, other),
            "matrix": lambda one, other: other in self.networks[case.name][one],
        }
        yield "the network" if self.shape == "matrix" else f"a {self.shape}", links[self.shape]

    def _excused(self, messages: Sequence[Message]) -> set[Message]:
        """Those with rank 0, of each rank that keeps within `root_messages`."""
        with_root = [each for each in messages if 0 in each[:2]]
        counts = Counter(max(each[:2]) for each in with_root)
        return {each for each in with_root if counts[max(each[:2])] <= self.root_messages}

    def _beyond_limit(self, strays: Sequence[Message]) -> list[Message]:
        counts = Counter(each.source for each in strays)
        return [each for each in strays if counts[each.source] > self.other_messages]

    def _as_trees(self, messages: Sequence[Message], trace: Trace) -> Verdict:
        excused = {
            each
            for same in grouped(messages, lambda each: each.sent.site)
            if set(same) == self._excused(same)
            for each in same
        }
        flaw = unlike_trees([each for each in messages if each not in excused], trace)
        return Fault("not a tree", flaw[0], MEANINGS["tree"], flaw[1]) if flaw else None

    def _unused(self, case: Case, messages: Sequence[Message]) -> Verdict:
        used = {tuple(sorted(each[:2])) for each in messages}
        pairs = [pair for pair in combinations(range(case.ranks), 2) if pair not in used]
        idle = ((name, [p for p in pairs if linked(*p)]) for name, linked in self._layouts(case))
        name, links = min(idle, key=lambda layout: len(layout[1]))
        if not links:
            return None
        seen = f"no message passes between ranks {links[0][0]} and {links[0][1]}"
        return Fault("link not used", f"{seen}, which are linked in {name}", "Use every link.")

    def check(self, run: Run) -> Verdict:
        messages = run.trace.between_ranks
        sites = {each.sent.site for each in messages}
        # A harness may collect the results in its own way.
        if own := {site for site in sites if Path(site.file).name not in self.provided}:
            messages = [each for each in messages if each.sent.site in own]
        if self.shape == "tree":
            return self._as_trees(messages, run.trace)
        strays = []
        for name, linked in self._layouts(run.case):
            off = {pair for pair in {each[:2] for each in messages} if not linked(*pair)}
            illegal = [each for each in messages if each[:2] in off]
            excused = self._excused(illegal)
            strays.append((name, self._beyond_limit([m for m in illegal if m not in excused])))
        name, illegal = min(strays, key=lambda pair: len(pair[1]))
        if not illegal:
            is_whole = all(rank.ending in ("finalized", "exited") for rank in run.trace.ranks)
            return self._unused(run.case, messages) if self.every_link and is_whole else None
        seen = f"{len(illegal):,} of {len(messages):,} messages follow no link of {name}"
        seen += ", which is the nearest fit" * (len(strays) > 1)
        lines = [seen, *topology_findings(illegal)[0].details[:4]]
        return Fault("send to a non-neighbour", "\n".join(lines), MEANINGS[self.shape], illegal)
