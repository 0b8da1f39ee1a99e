"""What AddressSanitizer and the compiler know of a buffer, in a program that mpilab has built."""

import re

from mpilab.trace.faults.kinds import Words
from mpilab.trace.faults.phrases import call, size, where
from mpilab.trace.model import Observation, Trace
from mpilab.trace.wording import counted

_DATATYPES = {
    "unsigned": "MPI_UNSIGNED",
    "enum": "MPI_INT",
    "bool": "MPI_C_BOOL",
}
_ROWS = (
    "Rows that are allocated one by one do not follow each other in memory. Allocate the whole "
    "matrix as one block, or send one row at a time."
)
_SIZED_IN_BYTES = {"MPI_Win_create": "A window", "MPI_Buffer_attach": "An attached buffer"}
_RESIZE = "Give the vector its size with resize() first. reserve() makes no items."
_COUNT = (
    "A count is a number of items, not of bytes. Lower it, or make room for that many, as resize() "
    "does in C++. The whole array of a scatter or a gather needs count items for every rank."
)


def _allocation(seen: Observation) -> str:
    if seen.text("place") == "heap":
        verb = "freed" if seen.number("freed") else "allocated"
        return f"the memory that was {verb}{seen.other_site.at}"
    return f"the variable {seen.text('name')}" if seen.text("name") else "its buffer"


def _overflow(seen: Observation, trace: Trace) -> Words | None:
    beside = (o for o in trace.observations if o.rank == seen.rank and o.site is seen.site)
    if any(each.text("problem") in ("pointers", "container") for each in beside):
        return None  # which is the cause
    start = f"on rank {seen.rank}, {call(seen)} uses"
    if seen.number("freed"):
        advice = "Free a buffer only after its last use."
        return Words("buffer-overflow", f"{start} {_allocation(seen)}", advice)
    room, end = max(0, seen.number("room")), seen.number("end")
    buffer = seen.text("buffer") or "its buffer"
    if seen.text("place") == "heap" and 0 <= seen.number("bad") < room <= seen.number("size"):
        summary = f"{start} {counted(end, 'byte')} from {buffer}, but the vector's items fill only "
        return Words("buffer-overflow", summary + size(seen, "bad"), _RESIZE)
    if seen.number("begin") >= 0 and end <= room <= seen.number("size"):
        summary = f"{start} {_allocation(seen)}, which no longer exists"
        return Words("buffer-overflow", summary, "Declare it where it lives as long as it is used.")
    if end <= room or room > seen.number("size"):
        summary = f"{start} bytes before the start of {_allocation(seen)}"
        return Words("buffer-overflow", summary, "Check the index or the displacement.")
    sized = _SIZED_IN_BYTES.get(seen.text("call"))
    data = f" for {seen.text('data')}" * (seen.number("begin") == 0 and not sized)
    summary = (
        f"{start} {counted(end, 'byte')} from {buffer}{data}, but {_allocation(seen)} has only "
        f"{counted(room, 'byte')} from there on"
    )
    if sized:
        return Words("buffer-overflow", summary, f"{sized}'s size is that of its memory, in bytes.")
    is_row = re.fullmatch(r"&\(?[\w.>-]+\[.*\]\[0\]\)?|[\w.>-]+\[.*\](\.data\(\))?|\*\w+", buffer)
    is_row = is_row if seen.text("place") == "heap" else None
    return Words("buffer-overflow", summary, _ROWS if is_row else _COUNT)


def _addresses(seen: Observation, trace: Trace) -> Words | None:
    buffer, problem = seen.text("buffer"), seen.text("problem")
    start = f"on rank {seen.rank}, the buffer {buffer} of {call(seen)} points to"
    nothing = "An address means nothing on another rank."
    if problem == "container":
        is_string = seen.text("c_type") == "std::string"
        thing = "std::string" if is_string else "std::vector or another container"
        items = "characters" if is_string else "items"
        advice = f"The object holds only the address of its {items}. Pass its data() in place "
        advice += "of &. One that receives must first have the right size, from resize()."
        return Words("addresses-sent", f"{start} a {thing}, and not to its {items}", advice)
    if problem == "pointers":
        if re.fullmatch(r"&\s*\w+", buffer):
            advice = f"{buffer[1:].strip()} is a pointer already, so pass it without the &."
            return Words("addresses-sent", f"{start} a pointer, and not to the data", advice)
        advice = f"{nothing} Allocate the matrix as one block and pass the address of its first "
        advice += "item, or send one row at a time."
        return Words("addresses-sent", f"{start} a table of pointers, and not to the data", advice)
    # A plain struct may carry a pointer that the receiver never uses.
    is_used = any(rank.ending == "crashed" for rank in trace.ranks)
    is_used |= any(each.kind == "bad-access" for each in trace.observations)
    if problem == "member" and not is_used:
        return None
    member = (
        "an address, as a std::string or a std::vector in it does"
        if problem == "owner"
        else "a pointer"
    )
    advice = f"{nothing} Send what it points to in a message of its own."
    summary = f"{start} a struct that holds {member}"
    return Words("addresses-sent", summary, advice, mild=problem == "member")


def _c_type(seen: Observation, trace: Trace) -> Words | None:
    problem, c_type = seen.text("problem"), seen.text("c_type")
    if problem not in ("wrong", "loose", "extent"):
        return _addresses(seen, trace)
    start = f"on rank {seen.rank}, the buffer {seen.text('buffer')} of {call(seen)} holds"
    if problem == "extent":
        return Words(
            "wrong-c-type",
            f"{start} structs of {size(seen, 'c_size')}, but its datatype steps on by "
            f"{size(seen, 'extent')}",
            "List every member with its offsetof, and give the datatype the struct's sizeof with "
            "MPI_Type_create_resized.",
        )
    fitting = _DATATYPES.get(c_type) or f"MPI_{c_type.upper().replace(' ', '_')}"
    return Words(
        "wrong-c-type",
        f"{start} {c_type} ({size(seen, 'c_size')} each), but its datatype is "
        f"{seen.text('datatype')} ({size(seen, 'size')} each)",
        f"MPI does not convert. The datatype for {c_type} is {fitting}.",
        mild=problem == "loose",
    )


def _bad_access(seen: Observation, _: Trace) -> Words:
    deed = f"{where(seen)}rank {seen.rank} {'writes' if seen.number('writes') else 'reads'}"
    offset = seen.number("offset")
    if seen.number("twice"):
        summary = f"{where(seen)}rank {seen.rank} frees once more {_allocation(seen)}"
        return Words("bad-access", summary, "Free each allocation once.")
    if seen.text("place") not in ("stack", "global") and not seen.other_site.line:
        advice = "Check the pointer, the index, and the size that this rank has allocated."
        return Words("bad-access", f"{deed} memory that it has not allocated", advice)
    if (
        seen.text("place") == "heap"
        and not seen.number("freed")
        and 0 <= offset < seen.number("size")
    ):
        return Words("bad-access", f"{deed} an item past the end of a vector", _RESIZE)
    if seen.number("freed") or 0 <= offset < seen.number("size"):
        gone = ", which no longer exists" * (not seen.number("freed"))
        return Words("bad-access", f"{deed} {_allocation(seen)}{gone}", "Keep it while it is used.")
    return Words(
        "bad-access",
        f"{deed} byte {offset:,} of {_allocation(seen)}, which has only {size(seen, 'size')}",
        "Check the index, and the size that this rank has allocated.",
    )


def _short_array(seen: Observation, _: Trace) -> Words:
    what, count = seen.text("what"), seen.number("count")
    needed = f"{count:,} {what}" if count > 1 else "a request"
    advice = f"Pass an array of {count:,}."
    if what == "statuses":
        needed = needed if count > 1 else "a whole status"
        advice = "Pass an MPI_Status for each request; in Fortran, one is an array of "
        advice += "MPI_STATUS_SIZE integers. To do without, pass MPI_STATUSES_IGNORE."
    summary = f"on rank {seen.rank}, {call(seen)} needs {needed}, but the memory that it is "
    return Words("buffer-overflow", f"{summary}given has room for {seen.number('room'):,}", advice)


EXPLAINERS = {
    "short-array": _short_array,
    "overflow": _overflow,
    "c-type": _c_type,
    "bad-access": _bad_access,
}
