"""Data that does not fit where it goes: another type, size or operator."""

import re

from mpilab.trace.faults.kinds import Words
from mpilab.trace.faults.phrases import call, other, size
from mpilab.trace.model import Observation, Trace

_AGREED = {"MPI_Cart_create": "dimensions or periods", "MPI_File_open": "modes"}
_PICKLED = "The lower-case methods of mpi4py pickle. Match send with recv, and Send with Recv."
_SAME_TYPE = "MPI does not convert between types. Use the same datatype on both sides."
_LOOSE = (
    "The bytes arrive unchanged on this machine, but MPI asks for the same datatype on both sides."
)
_EXACTLY = "In a collective, what one rank sends must be exactly what the other receives. "
_PER_RANK = "A count is that of one rank's block, and not the total, and every rank must know it."
_ARRAYS = "Check that the ranks' arrays of counts agree."


def _ends(seen: Observation, sent: str, taken: str) -> str:
    if seen.rank == seen.other_rank and seen.number("collective"):
        return f"in {call(seen)}, rank {seen.rank} sends {sent} to itself, but expects {taken}"
    return (
        f"rank {seen.other_rank} sends {sent} in {other(seen)}, but rank {seen.rank} expects "
        f"{taken} in {call(seen)}"
    )


def _with_bytes(seen: Observation, data: str, name: str) -> str:
    words = seen.text(data)
    return words if words.endswith(("bytes", "nothing")) else f"{words} ({size(seen, name)})"


def _sizes(seen: Observation, _: Trace) -> Words:
    summary = _ends(seen, _with_bytes(seen, "sent", "bytes"), _with_bytes(seen, "taken", "room"))
    has_arrays = re.search("(v|w|Reduce_scatter|reduce_scatter)(_init)?$", seen.text("call"))
    return Words("size-mismatch", summary, _EXACTLY + (_ARRAYS if has_arrays else _PER_RANK))


def _types(seen: Observation, _: Trace) -> Words:
    loose = bool(seen.number("loose"))
    summary = _ends(seen, _with_bytes(seen, "sent", "bytes"), _with_bytes(seen, "taken", "room"))
    if seen.site.file.endswith(".py") and "MPI_BYTE" in summary:
        return Words("type-mismatch", summary, _PICKLED, loose)
    return Words("type-mismatch", summary, _LOOSE if loose else _SAME_TYPE, loose)


def _truncation(seen: Observation, _: Trace) -> Words:
    return Words(
        "truncation",
        f"rank {seen.other_rank} sends {_with_bytes(seen, 'sent', 'bytes')} in {other(seen)}, but "
        f"{call(seen)} on rank {seen.rank} has room for only {_with_bytes(seen, 'taken', 'room')}",
        "A receive's count must be at least that of the send. If the length varies, find it with "
        "MPI_Probe and MPI_Get_count.",
    )


def _operators(seen: Observation, _: Trace) -> Words:
    return Words(
        "operator-mismatch",
        f"rank {seen.other_rank} gives {seen.text('other_op')} to {other(seen)}, but rank "
        f"{seen.rank} gives {seen.text('op')} to {call(seen)}",
        "All ranks of a reduction must give the same operator.",
    )


def _arguments(seen: Observation, _: Trace) -> Words:
    ranks = seen.rank, seen.other_rank
    if what := _AGREED.get(seen.text("call")):
        summary = f"ranks {ranks[1]} and {ranks[0]} give {call(seen)} different {what}"
        return Words("bad-argument", summary, "Every rank must give the same.")
    does, does_not = ranks if seen.number("digest") else ranks[::-1]
    summary = f"rank {does} passes MPI_IN_PLACE to {call(seen)}, but rank {does_not} does not"
    return Words("in-place", summary, "In this call, either all ranks use it or none.", mild=True)


def _access(seen: Observation, _: Trace) -> Words:
    source = seen.text("source")
    summary = (
        f"in {call(seen)} on rank {seen.rank}, the {source}'s data is {seen.text('sent')}, but "
        f"the {'target' if source == 'origin' else 'origin'}'s is {seen.text('taken')}"
    )
    advice = "Give the origin and the target the same count and datatype."
    kind = "type-mismatch" if seen.kind == "access-type" else "size-mismatch"
    return Words(kind, summary, advice, bool(seen.number("loose")))


EXPLAINERS = {
    "sizes": _sizes,
    "types": _types,
    "truncation": _truncation,
    "operators": _operators,
    "arguments": _arguments,
    "access-size": _access,
    "access-type": _access,
}
