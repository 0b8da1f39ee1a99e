"""Requests and other handles that are started, freed or forgotten at the wrong time."""

from mpilab.trace.faults.kinds import Words
from mpilab.trace.faults.phrases import call, other, where
from mpilab.trace.model import Observation, Trace
from mpilab.trace.wording import counted

_FREES = {
    "communicator": "MPI_Comm_free",
    "datatype": "MPI_Type_free",
    "operator": "MPI_Op_free",
    "group": "MPI_Group_free",
    "window": "MPI_Win_free",
    "file": "MPI_File_close",
    "request": "MPI_Request_free",
    "message": "MPI_Mrecv",
}


def _never_started(seen: Observation, trace: Trace) -> Words:
    """MPI allows it, so it is an error only where a message is then missing."""
    return Words(
        "request-not-started",
        f"rank {seen.rank} calls {call(seen)} on the request of {other(seen)}, which it has never "
        "started",
        f"{seen.text('other')} only prepares a request, and nothing happens until MPI_Start.",
        mild=not (trace.deadlocked or trace.unreceived),
    )


def _started_twice(seen: Observation, _: Trace) -> Words:
    return Words(
        "request-restarted",
        f"rank {seen.rank} calls {call(seen)} on a request that {other(seen)} has left active",
        "Call MPI_Wait before you start it again.",
    )


def _freed(seen: Observation, _: Trace) -> Words:
    """MPI allows it if a later message tells the rank that the operation is over."""
    receives = seen.text("use") == "incoming"
    unknown = "whether the message has arrived" if receives else "when it may use the buffer again"
    return Words(
        "request-freed",
        f"{where(seen)}rank {seen.rank} frees the request of {other(seen)} while it is still "
        f"active, so it cannot tell {unknown}",
        "Call MPI_Wait. That also frees the request, unless it is a persistent one.",
        mild=not receives or bool(seen.number("may_know")),
    )


def _collective_freed(seen: Observation, _: Trace) -> Words:
    summary = f"{where(seen)}rank {seen.rank} frees the request of {other(seen)}, a collective"
    return Words("request-freed", summary, "Such a request must be completed, with MPI_Wait.")


def _overwritten(seen: Observation, _: Trace) -> Words:
    return Words(
        "request-overwritten",
        f"on rank {seen.rank}, {call(seen)} stores its request in the variable that still holds "
        f"that of {other(seen)}, which can then never be waited for",
        "Give each call a request of its own, as in an array for MPI_Waitall.",
    )


def _leak(seen: Observation, _: Trace) -> Words:
    what, count = seen.text("what"), seen.number("count")
    verb = {"file": "closes", "message": "receives"}.get(what, "frees")
    return Words(
        "handle-leak",
        f"rank {seen.rank} never {verb} the {what if count == 1 else counted(count, what)} that "
        f"it gets from {call(seen)}",
        f"Call {_FREES.get(what, 'its free function')} before MPI_Finalize.",
    )


EXPLAINERS = {
    "never-started": _never_started,
    "started-twice": _started_twice,
    "freed-active": _freed,
    "collective-freed": _collective_freed,
    "request-overwritten": _overwritten,
    "leak": _leak,
}
