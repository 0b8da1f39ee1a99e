"""The numbers by which a run is compared with the reference's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from mpilab.grading.assignments.overlap import overlap_of, work_between
from mpilab.grading.assignments.traffic import talking_files, transfers
from mpilab.trace.call_names import calls_made
from mpilab.trace.findings import grouped
from mpilab.trace.model import Rank, Trace
from mpilab.trace.sites import STANDARD_HEADERS, Site


@dataclass(frozen=True)
class Figures:
    bytes: int
    messages: int
    point_to_point: int  # messages between different ranks
    calls: Sequence[str]
    talking_files: Sequence[str]
    overlap: float  # a share of the work
    early_overlap: float  # the same, with receives that are posted before the rank's own sends
    work: Sequence[int]  # for each rank
    memory: Sequence[int]
    # For each rank, in words that end a sentence.
    most_work: Sequence[str] = field(default=(), compare=False)
    most_memory: Sequence[str] = field(default=(), compare=False)

    @property
    def ranks(self) -> int:
        return len(self.work)


def _stretches(rank: Rank) -> Iterator[tuple[str, int]]:
    """The work between each two calls, with where that is."""
    pairs = grouped(pairwise(rank.events), lambda pair: (pair[0].site, pair[1].site))
    for (first, second), *rest in pairs:
        work = sum(work_between(*pair) for pair in ((first, second), *rest))
        yield f"between {first.call}{first.site.at} and {second.call}{second.site.at}", work
    if rank.events:
        first, last = rank.events[0], rank.events[-1]
        yield f"before {first.call}{first.site.at}", first.work
        yield f"after {last.call}{last.site.at}", max(0, rank.work - last.work)


def _own_line(site: Site | None) -> str:
    return site.at if site and STANDARD_HEADERS not in site.file else ""


def figures_of(trace: Trace) -> Figures:
    moved = list(transfers(trace))
    stretches = [list(_stretches(rank)) or [("", 0)] for rank in trace.ranks]
    return Figures(
        sum(each.bytes for each in moved),
        round(sum(each.messages for each in moved)),
        len(trace.between_ranks),
        sorted({tally.call for _, tally in calls_made(trace)}),
        sorted(talking_files(trace)),
        overlap_of(trace, early=False),
        overlap_of(trace, early=True),
        [sum(work for _, work in own) for own in stretches],
        [rank.memory for rank in trace.ranks],
        [max(own, key=lambda stretch: stretch[1])[0] for own in stretches],
        [_own_line(rank.memory_site) for rank in trace.ranks],
    )
