"""A deadlock, and the causes that the trace shows for it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from mpilab.trace.columns import column
from mpilab.trace.faults.kinds import Finding, finding, grouped, line_of
from mpilab.trace.faults.leftovers import by_site
from mpilab.trace.model import ANY, Event, Message, Operation, Trace, Wait
from mpilab.trace.waits import causes, describe_waits, near_misses
from mpilab.trace.wording import name_ranks

_FROM_ROOT = ("MPI_Bcast", "MPI_Ibcast", "MPI_Scatter", "MPI_Iscatter")
_TO_ROOT = ("MPI_Reduce", "MPI_Ireduce", "MPI_Gather", "MPI_Igather")
_MOST_LOOKED_AT = 64
_PARTNERS = {
    "MPI_Win_wait": "MPI_Win_start and then MPI_Win_complete",
    "MPI_Win_start": "MPI_Win_post",
    "MPI_Win_complete": "MPI_Win_post",
    "MPI_Intercomm_create": "MPI_Intercomm_create with the matching leader and tag",
}


def _sent_to_themselves(trace: Trace, waits: Sequence[Wait]) -> list[str]:
    """A rank from which a message is awaited has sent one to itself, perhaps in its place."""
    needs = [need for wait in waits for need in wait.needs][:_MOST_LOOKED_AT]
    awaited = {n.peers[0] for n in needs if n.operation.role == "receive" and len(n.peers) == 1}
    return [
        f"rank {rank} sent a message to itself{event.site.at}"
        for rank in sorted(awaited - set(trace.deadlocked))
        for event in trace.ranks[rank].events[-_MOST_LOOKED_AT:]
        if event.call in ("MPI_Send", "MPI_Isend") and event.peer == rank
    ][:1]


def _deadlock(trace: Trace, waits: Sequence[Wait]) -> Finding:
    stuck = trace.deadlocked
    details = [*describe_waits(waits, len(trace.ranks)), *causes(trace, waits)]
    details += _sent_to_themselves(trace, waits)
    signalled = (w.event.call for w in waits if any(n.operation.is_signal for n in w.needs))
    details += [
        f"{call} ends only when the other ranks have called {_PARTNERS[call]}"
        for call in dict.fromkeys(signalled)
        if call in _PARTNERS
    ]
    lines = [line_of(wait.event) for wait in waits]
    lines += [line_of(need.operation.event) for wait in waits for need in wait.needs]
    summary = f"deadlock: {name_ranks(stuck)} can never go on"
    return finding("deadlock", summary, stuck, details, lines=lines)


def _needs_buffering(sends: Sequence[Operation]) -> Finding:
    return finding(
        "needs-buffering",
        "if the program ends without --sync-sends, it does so only because sends are buffered",
        (send.event.rank for send in sends),
        [
            *by_site(sends, "cannot finish before its receive is posted"),
            "MPI need not buffer, and for long messages it does not",
        ],
        lines=(line_of(send.event) for send in sends),
    )


def _only_gives(event: Event) -> bool:
    """Such a rank need not wait for the others."""
    if event.call.startswith(("MPI_Scan", "MPI_Iscan", "MPI_Exscan", "MPI_Iexscan")):
        return True
    is_root = event.peer == event.rank
    return event.peer >= 0 and event.call.startswith(_FROM_ROOT if is_root else _TO_ROOT)


def _unsafe_order(waits: Sequence[Wait]) -> Iterator[Finding]:
    by_rank = {wait.event.rank: wait.event for wait in waits}
    for operation, peers in (need for wait in waits for need in wait.needs):
        held = operation.event
        late = next((by_rank[peer] for peer in peers if peer in by_rank), None)
        is_forced = operation.role == "collective" and operation.forced_sync
        if is_forced and late and late.collective != held.collective and _only_gives(held):
            details = [f"rank {late.rank} first waits in {late.call}{late.site.at}"]
            if late.call == "MPI_Recv" and _moves(held, held.rank, late.rank):
                details.append(
                    f"if that is meant to get the data of {held.call}, it must be {held.call} too, "
                    "because a collective never matches a receive"
                )
            yield finding(
                "unsafe-order",
                f"if the program ends without --sync-sends, it does so only because {held.call}"
                f"{held.site.at} lets rank {held.rank} go on before rank {late.rank} has called it",
                (held.rank, late.rank),
                details,
                advice="Any collective may wait for all of its ranks. Let every rank make its "
                "sends, receives and collectives in an order that works even then.",
                lines=map(line_of, (held, late)),
            )
            return


def _name_of(trace: Trace, communicator: int) -> str:
    if not (made := trace.made_by.get(communicator)):
        return "MPI_COMM_WORLD"
    if made.call.startswith("MPI_Init"):
        return "MPI_COMM_SELF"
    thing = "window" if "Win" in made.call else "file" if "File" in made.call else "communicator"
    return f"the {thing} from {made.call}{made.site.at}"


def _two_communicators(trace: Trace, a: Event, b: Event) -> Finding:
    first, second = _name_of(trace, a.communicator), _name_of(trace, b.communicator)
    return finding(
        "wrong-communicator",
        f"rank {a.rank} calls {a.call}{a.site.at} on {first}, but rank {b.rank} calls {b.call}"
        f"{b.site.at} on {'another one from the same line' if first == second else second}",
        (a.rank, b.rank),
        advice="Calls meet only on the same communicator, even if two have the same ranks. Give "
        "both calls the same one, and use several communicators in the same order on every rank.",
        lines=map(line_of, (a, b)),
    )


def _wrong_envelope(trace: Trace, operation: Operation, near: Message) -> Finding:
    asking = operation.event
    if operation.tag in (ANY, near.tag):
        return _two_communicators(trace, near.sent, asking)
    return finding(
        "wrong-tag",
        f"rank {near.source} sends tag {near.tag}{near.sent.site.at}, but {asking.call} on rank "
        f"{asking.rank} waits for tag {operation.tag}{asking.site.at}",
        (near.source, asking.rank),
        advice="A receive takes only a message with its own tag. Give both calls the same tag, or "
        "receive the messages in the order in which they are sent.",
        lines=map(line_of, (near.sent, asking)),
    )


def _unjoined(trace: Trace, waits: Sequence[Wait]) -> list[tuple[Event, Sequence[int]]]:
    """Calls of collectives, each with the ranks that never came."""
    needs = (need for wait in waits for need in wait.needs)
    calls = [(op.event, peers) for op, peers in needs if op.role == "collective"]
    calls += [(e, each.skipped_by) for each in trace.disagreements for e in each.calls[:2]]
    return [same[0] for same in grouped(calls, lambda c: (c[0].collective, c[0].call))]


def _collectives_apart(trace: Trace, waits: Sequence[Wait]) -> Iterator[Finding]:
    for (a, not_at_a), (b, not_at_b) in combinations(_unjoined(trace, waits)[:_MOST_LOOKED_AT], 2):
        is_alike = a.call == b.call and a.communicator != b.communicator
        if is_alike and b.rank in not_at_a and a.rank in not_at_b:
            yield _two_communicators(trace, a, b)
            return


def _moves(event: Event, source: int, dest: int) -> bool:
    """Whether it is a collective that takes data from the one rank to the other."""
    from_root = event.call.startswith(_FROM_ROOT) and event.peer == source
    return from_root or (event.call.startswith(_TO_ROOT) and event.peer == dest)


def _mixed_pairs(trace: Trace, waits: Sequence[Wait]) -> Iterator[tuple[Event, Event]]:
    """A collective, and the send or receive that a rank which did not call it made in its place."""
    held = {n.operation.event for w in waits for n in w.needs if n.operation.forced_sync}
    for operation, peers in [need for wait in waits for need in wait.needs][:_MOST_LOOKED_AT]:
        receiver = operation.event.rank
        if operation.role != "receive" or operation.is_signal:
            continue
        joined = set(column(trace.ranks[receiver].events, "collective"))
        for peer in peers[:_MOST_LOOKED_AT]:
            for event in trace.ranks[peer].events[-_MOST_LOOKED_AT:]:
                is_missed = event.collective >= 0 and event.collective not in joined
                is_missed = is_missed and event.communicator == operation.event.communicator
                if is_missed and event not in held and _moves(event, peer, receiver):
                    yield event, operation.event
    for call, absent in _unjoined(trace, waits)[:_MOST_LOOKED_AT]:
        for lost in trace.unreceived[:_MOST_LOOKED_AT]:
            is_alike = lost.sent not in held and lost.communicator == call.communicator
            if lost.source in absent and is_alike and _moves(call, lost.source, lost.dest):
                yield call, lost.sent


def _collective_as_message(call: Event, message: Event) -> Finding:
    return finding(
        "collective-as-message",
        f"rank {call.rank} calls {call.call}{call.site.at}, but rank {message.rank} calls "
        f"{message.call}{message.site.at}, and the two cannot meet",
        (call.rank, message.rank),
        advice=f"A collective never matches a send or a receive. Let every rank call {call.call} "
        "with the same root: that one call does both the sending and the receiving.",
        lines=map(line_of, (call, message)),
    )


def find(trace: Trace) -> Iterator[Finding]:
    stuck = set(trace.deadlocked)
    waits = [wait for wait in trace.waits if wait.event.rank in stuck]
    if stuck:
        yield _deadlock(trace, waits)
    forced = [n.operation for wait in waits for n in wait.needs if n.operation.forced_sync]
    if sends := [each for each in forced if each.role == "send"]:
        yield _needs_buffering(sends)
    yield from _unsafe_order(waits)
    yield from _collectives_apart(trace, waits)
    for operation, near in islice(near_misses(trace, waits), 1):
        # Under --sync-sends the awaited message may be the one that the sender never got to.
        if not any(each.event == near.sent for each in sends):
            yield _wrong_envelope(trace, operation, near)
    if stuck or trace.disagreements:
        yield from (_collective_as_message(*each) for each in islice(_mixed_pairs(trace, waits), 1))
