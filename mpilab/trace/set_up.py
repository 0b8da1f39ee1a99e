"""Where a program's set-up ends, and what it did afterwards."""

from collections.abc import Sequence

from mpilab.trace.columns import column, columns, where
from mpilab.trace.model import Event, Message, Trace
from mpilab.trace.patterns import NAME_OF_CALL


def _calls_by_rank(trace: Trace, *patterns: str) -> list[Sequence[Event]]:
    calls = {call for call, name in NAME_OF_CALL.items() if name in patterns or not patterns}
    return [where(r.events, map(calls.__contains__, column(r.events, "call"))) for r in trace.ranks]


def calls_of(trace: Trace, *patterns: str) -> list[Event]:
    """The collective calls with these names in patterns.py. Given none, all that communicate."""
    return [event for own in _calls_by_rank(trace, *patterns) for event in own]


def _set_up_ends(trace: Trace) -> list[int]:
    """At each rank's last scatter. A program that broadcasts instead pays for that only once."""
    scatters = _calls_by_rank(trace, "scatter")
    calls = scatters if any(scatters) else _calls_by_rank(trace, "broadcast")
    return [own[-1].position if own else -1 for own in calls]


def messages_after_set_up(trace: Trace) -> Sequence[Message]:
    ends = _set_up_ends(trace)
    sends = columns(trace.messages, "source", "sent.position")
    return where(trace.messages, (position > ends[source] for source, position in sends))


def calls_after_set_up(trace: Trace, *patterns: str) -> list[Event]:
    ends = _set_up_ends(trace)
    return [each for each in calls_of(trace, *patterns) if each.position > ends[each.rank]]
