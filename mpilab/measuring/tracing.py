"""The numbers that a report takes from a trace."""

from collections import Counter

from mpilab.measuring.inside import Call
from mpilab.trace import topology
from mpilab.trace.causality import depth_of
from mpilab.trace.model import Trace


def collective_calls(trace: Trace) -> Counter[Call]:
    """Each has the size of its largest block."""
    return Counter(
        Call(events[0].call, max(event.bytes for event in events)) for events in trace.collectives()
    )


def tree_depth(trace: Trace) -> int:
    parents = topology.reporting_tree(trace)
    return max((depth_of(rank, parents) for rank in parents), default=0)
