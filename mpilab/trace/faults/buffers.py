"""Buffers that the program uses while MPI has them, or gives to MPI twice."""

import re

from mpilab.trace.faults.kinds import Words
from mpilab.trace.faults.phrases import call, other, size, where
from mpilab.trace.model import Observation, Trace

_ONE_SIDED = re.compile(r"MPI_(Put|Get|Accumulate|Get_accumulate|Fetch_and_op|Compare_and_swap)")


def _closer(seen: Observation) -> str:
    if _ONE_SIDED.fullmatch(seen.text("other")):
        return "the fence, unlock or flush that completes it"
    return "MPI_Wait"


def _pending(seen: Observation) -> str:
    deed = "sending" if seen.text("use") == "outgoing" else "receiving"
    return f"the {size(seen)} that {other(seen)} is still {deed}"


def _leave_alone(seen: Observation) -> str:
    return (
        f"The buffer belongs to MPI until {_closer(seen)}. Call that first, or use another buffer."
    )


def _changed(seen: Observation, _: Trace) -> Words:
    when = f"before {call(seen)}, " if seen.text("call") else where(seen)
    summary = f"{when}rank {seen.rank} writes to {_pending(seen)}"
    return Words("buffer-changed", summary, _leave_alone(seen))


def _read(seen: Observation, _: Trace) -> Words:
    if str(seen.site) == str(seen.other_site) and re.search(r"(?i)\.f\w*$", seen.site.file):
        summary = f"on rank {seen.rank}, {other(seen)} is given a copy of an array section, which "
        summary += "the compiler reads and frees before the message is there"
        return Words(
            "buffer-read", summary, "Receive into a whole array, or use a derived datatype."
        )
    summary = f"{where(seen)}rank {seen.rank} reads {_pending(seen)}"
    return Words("buffer-read", summary, f"The data is there only after {_closer(seen)}.")


def _shared(seen: Observation, _: Trace) -> Words:
    deed = "sends" if seen.text("mine") == "outgoing" else "receives into"
    summary = f"on rank {seen.rank}, {call(seen)} {deed} {_pending(seen)}"
    return Words("buffer-shared", summary, _leave_alone(seen))


def _is_attached(seen: Observation) -> bool:
    return seen.text("other").startswith("MPI_Buffer_attach")


def _freed(seen: Observation, _: Trace) -> Words:
    if _is_attached(seen):
        summary = f"{where(seen)}rank {seen.rank} frees the buffer that it gave to {other(seen)}"
        advice = "Call MPI_Buffer_detach first. It waits until the messages have left the buffer."
        return Words("buffer-freed", summary, advice, mild=True)
    if seen.text("use") == "window":
        summary = f"{where(seen)}rank {seen.rank} frees the memory of the window from {other(seen)}"
        return Words("buffer-freed", summary, "Call MPI_Win_free first.", mild=True)
    advice = f"Keep the buffer until after {_closer(seen)}."
    if not seen.site.file.lower().endswith((".c", ".f", ".f90")):
        advice += " A std::vector frees its items when it goes out of scope, and when it grows."
    return Words("buffer-freed", f"{where(seen)}rank {seen.rank} frees {_pending(seen)}", advice)


def _gone(seen: Observation, _: Trace) -> Words:
    if seen.text("use") == "window":
        summary = f"on rank {seen.rank}, the memory of {other(seen)} is a local variable that no "
        summary += f"longer exists in {call(seen)}"
        way = "malloc" if _is_attached(seen) else "MPI_Win_allocate"
        return Words("buffer-freed", summary, f"Use {way}, or memory that lives longer.")
    return Words(
        "buffer-freed",
        f"on rank {seen.rank}, the buffer of {other(seen)} is a local variable that no longer "
        f"exists when {call(seen)} completes it",
        f"Declare the buffer where it lives until after {_closer(seen)}.",
    )


def _aliased(seen: Observation, _: Trace) -> Words:
    is_exchange = "endrecv" in seen.text("call")
    way = "call MPI_Sendrecv_replace" if is_exchange else "pass MPI_IN_PLACE for one of them"
    return Words(
        "aliased-buffers",
        f"on rank {seen.rank}, the send and receive buffers of {call(seen)} share {size(seen)}",
        f"Use two separate buffers, and counts that fit them, or {way}.",
    )


def _written_twice(seen: Observation, _: Trace) -> Words:
    return Words(
        "aliased-buffers",
        f"on rank {seen.rank}, {call(seen)} receives into the same {size(seen)} more than once",
        "The blocks of a receive buffer must not overlap. Check the displacements or the stride.",
    )


def _in_place(seen: Observation, _: Trace) -> Words:
    which = "send" if seen.text("use") == "outgoing" else "receive"
    return Words(
        "in-place",
        f"rank {seen.rank} passes MPI_IN_PLACE as the {which} buffer of {call(seen)}",
        "MPI_IN_PLACE stands only for the send buffer of a gather, a reduction or an all-to-all, "
        "and for the receive buffer of a scatter. Pass a real buffer here.",
    )


def _off_root(seen: Observation, _: Trace) -> Words:
    return Words(
        "in-place",
        f"rank {seen.rank} passes MPI_IN_PLACE to {call(seen)}, but only the root, rank "
        f"{seen.number('root')}, may do that",
        "On the other ranks, pass the buffer with their own data in its place.",
    )


def _null(seen: Observation, trace: Trace) -> Words | None:
    """MPICH refuses most of these, and the error then says so. Others crash, or lose the data."""
    rank = trace.ranks[seen.rank]
    if rank.failure.get("class") in ("buffer", "argument"):
        return None
    use = {"outgoing": "to send", "incoming": "to receive"}.get(seen.text("use"), "of memory")
    return Words(
        "bad-argument",
        f"rank {seen.rank} gives {call(seen)} a null pointer for {size(seen)} {use}",
        "Allocate the buffer on every rank that uses it. An empty std::vector has no memory yet.",
        mild=rank.ending == "finalized",
    )


EXPLAINERS = {
    "null-buffer": _null,
    "pending-changed": _changed,
    "pending-written": _changed,
    "pending-read": _read,
    "pending-shared": _shared,
    "pending-freed": _freed,
    "pending-gone": _gone,
    "aliased": _aliased,
    "written-twice": _written_twice,
    "in-place": _in_place,
    "in-place-off-root": _off_root,
}
