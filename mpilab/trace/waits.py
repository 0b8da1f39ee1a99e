"""Says who waits for whom, where, and what the likely cause is."""

from collections.abc import Iterator, Sequence

from mpilab.trace.faults.kinds import grouped
from mpilab.trace.model import ANY, Message, Need, Operation, Trace, Wait
from mpilab.trace.wording import name_peer, name_ranks

_MOST_NEEDS = 4
FEW_RANKS = 8  # so many each get a line of their own


def _need(need: Need, wait: Wait) -> str:
    operation = need.operation
    if operation.is_signal:
        return f"for {name_ranks(need.peers)}"
    if operation.role == "lock":
        return f"for a lock that {name_ranks(need.peers)} asked for too"
    if operation.role == "collective":
        whom = f"for {name_ranks(need.peers)}" if need.peers else "with the others"
    else:
        whom = f"{'to' if operation.role == 'send' else 'from'} {name_peer(operation.peer)}"
    if operation.event.position >= wait.event.position:
        return whom
    line = f" ({operation.event.site})" if operation.event.site.line else ""
    return f"{operation.event.call} {whom}{line}"


def describe_wait(wait: Wait) -> str:
    """`rank 1 waits in MPI_Recv from any rank at main.cpp:57`"""
    needs = list(dict.fromkeys(_need(need, wait) for need in wait.needs))
    if len(needs) > _MOST_NEEDS:
        needs[_MOST_NEEDS - 1 :] = [f"{len(needs) - _MOST_NEEDS + 1} more"]
    on = "on " if needs[0].startswith("MPI_") else ""
    loop = "a loop of " if wait.polling else ""
    event = wait.event
    return f"rank {event.rank} waits in {loop}{event.call} {on}{' and '.join(needs)}{event.site.at}"


def _whom_each_awaits(waits: Sequence[Wait], ranks: int) -> str:
    peers = [(wait.event.rank, wait.needs[0].operation.peer) for wait in waits]
    if waits[0].needs[0].operation.role == "collective" or any(wait.needs[1:] for wait in waits):
        return ""
    if len({peer for _, peer in peers}) == 1:
        return f", each for {name_peer(peers[0][1])}"
    steps = {(peer - rank) % ranks if peer >= 0 else 0 for rank, peer in peers}
    if steps == {1}:
        return ", each for the next rank"
    return ", each for the rank before it" * (steps == {ranks - 1})


def describe_waits(waits: Sequence[Wait], ranks: int) -> Iterator[str]:
    """Of many ranks that wait on one line, the first stands for all."""
    if len(waits) <= FEW_RANKS:
        yield from map(describe_wait, waits)
        return
    for first, *others in grouped(waits, lambda wait: (wait.event.call, str(wait.event.site))):
        yield describe_wait(first)
        if len(others) > 1:
            who = name_ranks(wait.event.rank for wait in others)
            yield f"{who} wait there too{_whom_each_awaits(others, ranks)}"
        else:
            yield from map(describe_wait, others)


def near_misses(trace: Trace, waits: Sequence[Wait]) -> Iterator[tuple[Operation, Message]]:
    """A rank's receive, and a message from its sender with another tag or communicator."""
    unmatched: dict[tuple[int, int], Message] = {}
    for message in trace.unreceived:
        unmatched.setdefault((message.dest, message.source), message)
        unmatched.setdefault((message.dest, ANY), message)
    for wait in waits:
        for operation, _ in wait.needs:
            near = unmatched.get((wait.event.rank, operation.peer))
            if near is None or operation.role not in ("receive", "probe") or operation.is_signal:
                continue
            is_other_tag = operation.tag not in (ANY, near.tag)
            if is_other_tag or operation.event.communicator != near.communicator:
                yield operation, near
                break


def _wrong_envelopes(trace: Trace, waits: Sequence[Wait]) -> Iterator[str]:
    misses = list(near_misses(trace, waits))
    for operation, near in misses if len(misses) <= FEW_RANKS else misses[:2]:
        if operation.tag not in (ANY, near.tag):
            difference = f"tag {operation.tag}, but rank {near.source} sent it tag {near.tag}"
        else:
            difference = f"one communicator, but rank {near.source} sent on another"
        yield f"rank {near.dest} asks for {difference}{near.sent.site.at}"


def circle_of(waits: Sequence[Wait]) -> list[int]:
    """A circle of ranks in which each waits for the next, if there is one."""
    waiting = {wait.event.rank for wait in waits}
    successor = {
        wait.event.rank: peer
        for wait in waits
        for operation, peers in wait.needs
        if operation.role == "collective" or operation.peer != ANY
        for peer in reversed(peers)
        if peer in waiting
    }
    visited: set[int] = set()
    for rank in successor:
        path: list[int] = []
        while rank in successor and rank not in visited:
            visited.add(rank)
            path.append(rank)
            rank = successor[rank]
        if rank in path:
            return [*path[path.index(rank) :], rank]
    return []


def causes(trace: Trace, waits: Sequence[Wait]) -> Iterator[str]:
    """Why the deadlocked ranks' waits cannot end."""
    awaited = {peer for wait in waits for need in wait.needs for peer in need.peers}
    for ending, deed in (("finalized", "already called MPI_Finalize"), ("exited", "exited")):
        if gone := [rank for rank in awaited if trace.ranks[rank].ending == ending]:
            yield f"{name_ranks(gone)} {'has' if len(gone) == 1 else 'have'} {deed}"
    if cycle := circle_of(waits):
        steps = list(map(str, cycle))
        if len(steps) >= 10:
            steps[4:-1] = ["..."]
        yield "the waits form a circle: " + " -> ".join(steps)
    yield from _wrong_envelopes(trace, waits)
