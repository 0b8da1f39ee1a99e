"""Why a run did not come to a proper end. It advises only what the trace itself shows."""

import signal

from mpilab.grading.model import DEADLOCK, Fault
from mpilab.trace.call_names import calls_made
from mpilab.trace.faults.kinds import FAILURES, Finding
from mpilab.trace.model import Trace
from mpilab.trace.running import TracedRun

_SIGNALS: dict[int, str] = {
    signal.SIGSEGV: "This signal means that the rank used memory that is not its own, as happens "
    "past the end of an array, or in a vector that has not been given its size.",
    signal.SIGFPE: "This signal means that a whole number was divided by zero.",
}
_MPI_ERRORS = {
    "invalid rank": "The ranks of this run are 0 to {last}, and the call names another.",
    "truncated": "The message is longer than the count and datatype of its receive allow.",
}
_EVERY_RANK = "Every rank must make the same collective calls, in the same order."
_RECEIVE_AHEAD = ("MPI_Irecv", "MPI_Recv_init")
_SEND_FIRST = (
    "Each of these sends waits for a receive that its partner has not reached. MPI often stores "
    "short messages, which hides this. Let one side receive first, or use MPI_Sendrecv."
)
_ADVICE = {
    "not-finalized": "Every rank must call MPI_Finalize before it ends.",
    "exit-status": "Every rank must return 0 from main.",
    "collective-mismatch": _EVERY_RANK,
}


def _crash_advice(trace: Trace, found: Finding) -> str:
    crashed = trace.ranks[found.ranks[0]]
    for words, advice in _MPI_ERRORS.items():
        if words in crashed.error.lower():
            return advice.format(last=len(trace.ranks) - 1)
    return found.advice or _SIGNALS.get(crashed.signal, "")


def _all_send_first(trace: Trace) -> bool:
    """Whether blocking sends wait in a circle, on ranks that have never posted a receive ahead."""
    blocked = (wait.event for wait in trace.waits if wait.event.call in ("MPI_Send", "MPI_Ssend"))
    sends = {event.rank: event.peer for event in blocked}
    ahead = (rank for rank, made in calls_made(trace) if made.call in _RECEIVE_AHEAD)
    circle = set(sends).difference(ahead) if sends else set()
    while outside := {rank for rank in circle if sends[rank] not in circle}:
        circle -= outside
    return len(circle) > 1


def ending_of(traced: TracedRun) -> Fault | None:
    errors = [found for found in traced.findings if found.kind in FAILURES]
    if not errors:
        return None
    first = errors[0]
    lines = [first.summary.removeprefix("deadlock: "), *first.details[:10]]
    if first.kind == "deadlock":
        mismatched = any(found.kind == "collective-mismatch" for found in errors)
        advice = _EVERY_RANK if mismatched else _SEND_FIRST * _all_send_first(traced.trace)
        return Fault(DEADLOCK, "\n".join(lines), advice)
    if said := traced.result.stderr.strip():
        lines += [f"it said: {line[:200]}" for line in said.splitlines()[:2]]
    if first.kind in ("crash", "mpi-error"):
        return Fault("crash", "\n".join(lines), _crash_advice(traced.trace, first))
    return Fault("bad exit", "\n".join(lines), _ADVICE.get(first.kind, first.advice))
