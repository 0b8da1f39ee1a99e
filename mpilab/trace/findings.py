"""What went wrong in a traced job, in words."""

from mpilab.basics.process import Result
from mpilab.trace.faults import collectives, endings, gaps, hangs, leftovers, observed
from mpilab.trace.faults.kinds import (
    SEVERITIES,
    Finding,
    Item,
    Severity,
    finding,
    grouped,
    in_order,
)
from mpilab.trace.model import Trace

__all__ = [
    "SEVERITIES",
    "Finding",
    "Item",
    "Severity",
    "find_faults",
    "finding",
    "grouped",
    "in_order",
]
_OF_SIZES = ("size-mismatch", "collective-size", "truncation", "buffer-overflow", "wrong-c-type")


def find_faults(trace: Trace, result: Result) -> list[Finding]:
    """A race is no fault, so races.py has that note."""
    parts = (hangs, collectives, gaps, leftovers, observed)
    # Whatever MPI says of a freed handle's size is arbitrary.
    unsized = {each.site for each in trace.observations if each.kind == "freed-handle"}
    found = (
        each
        for part in parts
        for each in part.find(trace)
        if each.kind not in _OF_SIZES or unsized.isdisjoint(line.site for line in each.lines)
    )
    return in_order([*endings.find(trace, result), *found])
