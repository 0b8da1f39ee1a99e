"""The bytes and messages that pass between ranks, and the bounds on them."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from mpilab.grading.model import Fault, Run, Verdict
from mpilab.trace.call_names import calls_made
from mpilab.trace.findings import grouped
from mpilab.trace.model import Event, Trace
from mpilab.trace.patterns import NAME_OF_CALL
from mpilab.trace.sites import Site

# For each rank, so that passing on a size or a time never decides the mark.
SLACK = {"bytes": 64, "messages": 2}
_ONE_SIDED = re.compile(r"(?i)MPI_(r?(put|get|(get_)?accumulate)|fetch_and_op|compare_and_swap)")
_UNMEASURED = ("MPI_File_", "MPI_Neighbor_", "MPI_Ineighbor_", "MPI_Win_shared")
# Their `bytes` are all that a rank receives, and not one block.
_SUMMED = ("MPI_Alltoallv", "MPI_Ialltoallv", "MPI_Alltoallw", "MPI_Ialltoallw")


class Transfer(NamedTuple):
    call: str
    site: Site
    bytes: int
    messages: float


def _copies(event: Event, members: int) -> float:
    """How often this rank's block must travel, in the plainest way to make the collective."""
    name = NAME_OF_CALL[event.call]
    if name in ("broadcast", "scatter", "gather", "reduction"):
        return event.rank != event.peer
    if name in ("all-reduce", "prefix sum"):
        return (2 if name == "all-reduce" else 1) * (members - 1) / members
    return members - 1


def transfers(trace: Trace) -> Iterator[Transfer]:
    for message in trace.between_ranks:
        yield Transfer(message.sent.call, message.sent.site, message.bytes, 1)
    for rank in trace.ranks:
        for event in (e for e in rank.events if NAME_OF_CALL.get(e.call, "barrier") != "barrier"):
            members = len(trace.communicators[event.communicator]) or 1
            copies = _copies(event, members)
            block = event.bytes / (members if event.call in _SUMMED else 1)
            yield Transfer(event.call, event.site, round(block * copies), copies)
        if len(trace.ranks) > 1:
            accesses = (event for event in rank.events if _ONE_SIDED.fullmatch(event.call))
            yield from (Transfer(event.call, event.site, event.bytes, 1) for event in accesses)


def talking_files(trace: Trace) -> set[str]:
    """The sources whose calls move data. Of `_UNMEASURED`, the tracer cannot say how much."""
    sites = {each.site for each in transfers(trace)}
    sites |= {tally.site for _, tally in calls_made(trace) if tally.call.startswith(_UNMEASURED)}
    return {PurePosixPath(site.file).name for site in sites}


def check(run: Run, unit: str, factor: float, reference: int) -> Verdict:
    """`unit` is bytes or messages."""
    moved = list(transfers(run.trace))
    total = round(sum(getattr(each, unit) for each in moved))
    if total <= factor * reference + SLACK[unit] * run.case.ranks:
        return None
    sums = [
        (round(sum(getattr(each, unit) for each in same)), same[0])
        for same in grouped(moved, lambda each: (each.call, each.site))
    ]
    sums.sort(key=lambda pair: -pair[0])
    times = f"{total / reference:.3g} times the reference's {reference:,}" if reference else ""
    lines = [
        f"{total:,} {unit} pass between the ranks, which is "
        + (f"{times}; the limit is {factor:g} times" if times else "more than the reference's 0"),
        *(
            f"{number:,} of them in {each.call}{each.site.at}"
            for number, each in sums[:3]
            if number
        ),
    ]
    marked = [each for each in run.trace.messages if each.sent.site is sums[0][1].site]
    if unit == "bytes":
        advice = "Send each rank only the data that it needs, and only when that has changed."
        return Fault("too much traffic", "\n".join(lines), advice, marked)
    advice = "Each message has a cost of its own, so send together what goes to the same rank."
    return Fault("too many messages", "\n".join(lines), advice, marked)
