"""Messages and requests that nobody finished, and a peer of -1, which often leaves some."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from mpilab.trace.columns import columns
from mpilab.trace.faults.kinds import Finding, finding, grouped, line_of
from mpilab.trace.model import ANY, NOBODY, Operation, Trace
from mpilab.trace.wording import counted, name_peer, name_ranks

_MOST_SUSPECTS = 200
_MOST_SOURCE_BYTES = 1 << 20


def by_site(operations: Iterable[Operation], fault: str) -> Iterator[str]:
    for same in grouped(operations, lambda each: (each.event.call, str(each.event.site))):
        event = same[0].event
        ranks = name_ranks(each.event.rank for each in same)
        yield f"{event.call}{event.site.at} on {ranks} {fault}"


def _awaiting(trace: Trace, sender: int) -> Iterator[Operation]:
    """The receives from a rank that were never matched."""
    waiting = [need.operation for wait in trace.waits for need in wait.needs]
    waiting += [each for rank in trace.ranks for each in rank.unfinished]
    return (each for each in waiting if each.role == "receive" and each.peer in (sender, ANY))


def _names_nobody(source: str) -> bool:
    with suppress(OSError, ValueError):
        if (path := Path(source)).is_file() and path.stat().st_size <= _MOST_SOURCE_BYTES:
            return bool(re.search(rb"(?i)PROC_NULL|Cart_shift|\.Shift\(", path.read_bytes()))
    return False


def _meant_wrap_around(
    operation: Operation, edges: Sequence[Operation], members: Sequence[int], trace: Trace
) -> bool:
    """-1 is MPI_PROC_NULL in MPICH and MPI_ANY_SOURCE in Open MPI, and may be meant as either."""
    others = [each for each in edges if each.event.rank != operation.event.rank]
    if operation.peer == NOBODY:
        # A chain that is meant to be open has MPI_PROC_NULL at its other end too, or says so.
        wraps = any(m.source == members[-1] and m.dest == members[0] for m in trace.unreceived)
        if operation.role == "send":
            wraps = any(each.event.rank == members[-1] for each in _awaiting(trace, members[0]))
        is_unmeant = wraps or not _names_nobody(operation.event.site.file)
        return is_unmeant and not any(each.peer == NOBODY for each in others)
    # A wildcard is a slip if all other ranks name their left neighbour in the same call, and it
    # hears only from the last rank.
    naming_left = {
        each.event.rank
        for each in others
        if each.event.site is operation.event.site and each.role == "receive" and each.peer >= 0
    }
    if operation.role == "send" or len(naming_left) != len(members) - 1:
        return operation.role == "send"
    here = operation.event.rank, operation.event.site
    routes = set(columns(trace.messages, "source", "dest", "posted.site"))
    return all(source == members[-1] for source, dest, site in routes if (dest, site) == here)


def _slip(operation: Operation) -> str:
    event, verb = operation.event, "sends to" if operation.role == "send" else "receives from"
    taken_for = f"which this MPI takes for {name_peer(operation.peer)}"
    return f"rank {event.rank} {verb} -1 in {event.call}{event.site.at}, {taken_for}"


def _minus_one(trace: Trace) -> Iterator[Finding]:
    edges = [operation for rank in trace.ranks for operation in rank.edge_peers]
    # Only the first rank of a communicator gets -1 from `rank - 1`.
    members = trace.communicators
    slips = [
        each
        for each in [each for each in edges if each.minus_one][:_MOST_SUSPECTS]
        if len(group := members[each.event.communicator]) > 1
        and each.event.rank == group[0]
        and _meant_wrap_around(each, edges, group, trace)
    ]
    if slips:
        yield finding(
            "peer-minus-one",
            "a peer of -1 does not wrap around to the last rank",
            (each.event.rank for each in slips),
            [*map(_slip, slips), "in a ring, the left neighbour is (rank + size - 1) % size"],
            lines=(line_of(each.event) for each in slips),
        )


def _meant_a_rank(trace: Trace) -> Iterator[Finding]:
    """The only -1 in a run, where a message with its tag is then left over or awaited."""
    edges = [each for rank in trace.ranks for each in rank.edge_peers if each.peer == NOBODY]
    for each in edges if len({each.event.rank for each in edges}) == 1 else ():
        rank = each.event.rank
        tags = [other.tag for other in _awaiting(trace, rank)]
        if each.role == "receive":
            tags = [lost.tag for lost in trace.unreceived[:_MOST_SUSPECTS] if lost.dest == rank]
        if each.minus_one and tags and (each.tag in (ANY, *tags) or ANY in tags):
            advice = "Nothing is then sent or received. Check how the rank is worked out."
            lines = [line_of(each.event)]
            yield finding(
                "bad-argument", _slip(each), [rank], advice=advice, lines=lines, mild=True
            )
            return


def _unfinished(trace: Trace) -> Iterator[Finding]:
    """Only of ranks that finalized: the others were cut short, and might have tidied up."""
    followed = all(rank.followed for rank in trace.ranks)
    done = [rank.ending == "finalized" and followed for rank in trace.ranks]
    if lost := [each for each in trace.unreceived if done[each.dest]]:
        yield finding(
            "unreceived-message",
            f"{counted(len(lost), 'message')} never received",
            (each.dest for each in lost),
            (
                f"rank {same[0].source} sent {counted(len(same), 'message')} with tag {same[0].tag}"
                f" to {name_ranks(each.dest for each in same)}{same[0].sent.site.at}"
                for same in grouped(lost, lambda each: (each.source, each.tag, each.sent.site))
            ),
            lines=(line_of(each.sent) for each in lost),
        )
    if requests := [each for rank in trace.ranks if done[rank.number] for each in rank.unfinished]:
        yield finding(
            "unwaited-request",
            "requests never waited for",
            (each.event.rank for each in requests),
            by_site(requests, "has no MPI_Wait, and no MPI_Test that succeeded"),
            lines=(line_of(each.event) for each in requests),
        )


def find(trace: Trace) -> list[Finding]:
    return [*(list(_minus_one(trace)) or _meant_a_rank(trace)), *_unfinished(trace)]
