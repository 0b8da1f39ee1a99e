"""The MPI calls that the tracer can see, read from its table."""

from collections.abc import Iterator
from functools import cache

from mpilab.trace.model import Tally, Trace
from tracer.wrappers.table import entries

WILDCARD = "MPI_ANY_SOURCE"  # the tracer counts a receive from it as a call


@cache
def known_calls() -> list[str]:
    return [*(f"MPI_{each.name}" for each in entries() if "silent" not in each.section), WILDCARD]


def calls_made(trace: Trace) -> Iterator[tuple[int, Tally]]:
    """Each rank with its calls, whether they made events or were only counted."""
    for rank in trace.ranks:
        yield from ((rank.number, Tally(e.call, e.site, e.calls)) for e in rank.events)
        yield from ((rank.number, tally) for tally in rank.tallies)
