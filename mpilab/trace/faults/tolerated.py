"""Wrong arguments and errors for which MPI did not end the job."""

from mpilab.trace.faults.kinds import Words
from mpilab.trace.faults.phrases import call, other
from mpilab.trace.model import Observation, Rank, Trace


def _colour(seen: Observation, _: Trace) -> Words:
    return Words(
        "bad-argument",
        f"rank {seen.rank} gives {call(seen)} the colour {seen.number('colour')}",
        "A colour must be 0 or more. To leave a rank out, give MPI_UNDEFINED.",
    )


def _returned(seen: Observation, trace: Trace) -> Words | None:
    """A program may well try whether a file exists, but not with a wrong argument."""
    calls = {each.text("call") for each in trace.observations if each.kind == seen.kind}
    only_tries = calls == {"MPI_File_open"} and seen.text("class") == "other"
    if only_tries and all(rank.ending == "finalized" for rank in trace.ranks):
        return None
    said = f" ({seen.text('said').strip()})" * bool(seen.text("said"))
    return Words(
        "error-returned",
        f"{call(seen)} returned the error '{seen.text('error').strip()}' on rank {seen.rank}{said}",
        "MPI did not end the job for it, so it is up to the program to test what the call returns.",
    )


def _subarray(seen: Observation, _: Trace) -> Words:
    return Words(
        "bad-argument",
        f"in dimension {seen.number('dimension')}, rank {seen.rank} gives {call(seen)} a part of "
        f"{seen.number('length')} from {seen.number('start')} on, in an array of "
        f"{seen.number('size')}",
        "The part must lie within the array. Starts count from 0.",
    )


def _rank_twice(seen: Observation, _: Trace) -> Words:
    summary = f"rank {seen.rank} lists rank {seen.number('twice')} twice in {call(seen)}"
    return Words("bad-argument", summary, "Each rank may be listed only once.")


def _logical(seen: Observation, _: Trace) -> Words:
    summary = f"rank {seen.rank} uses {seen.text('op')} on {seen.text('datatype')} in {call(seen)}"
    advice = "The logical operators are for integers and MPI_C_BOOL, and other MPIs refuse this."
    return Words("bad-argument", summary, advice, mild=True)


def _assertion(seen: Observation, _: Trace) -> Words:
    summary = f"rank {seen.rank} gives {call(seen)} the assertion {seen.number('value')}"
    advice = "Give 0, or any of MPI_MODE_NOSTORE, NOPUT, NOPRECEDE and NOSUCCEED."
    return Words("bad-argument", summary, advice)


def _hasty(seen: Observation, _: Trace) -> Words:
    return Words(
        "ready-send",
        f"rank {seen.rank} calls {call(seen)}, but nothing has told it that rank "
        f"{seen.other_rank} has posted {other(seen)}",
        "A ready send is wrong unless its receive is already waiting. Use MPI_Send, or let the "
        "receiver call MPI_Irecv and then say so.",
    )


def _died_there(seen: Observation, rank: Rank) -> bool:
    return rank.ending in ("failed", "crashed", "exited") and rank.call_site is seen.site


def _freed_handle(seen: Observation, trace: Trace) -> Words:
    """If the call survives, it may be an argument that MPI ignores on this rank."""
    return Words(
        "bad-argument",
        f"rank {seen.rank} gives {call(seen)} the {seen.text('what')} that {other(seen)} has "
        "already freed",
        "Copying a handle does not copy what it names. Free it once, after its last use.",
        mild=not any(_died_there(seen, rank) for rank in trace.ranks),
    )


def _unknown_request(seen: Observation, trace: Trace) -> Words | None:
    """It may also come from a call that the tracer does not know, so MPI must have failed on it."""
    rank = trace.ranks[seen.rank]
    if not _died_there(seen, rank) or rank.blind_spots or rank.failure.get("class") == "truncate":
        return None
    which = f"request {seen.number('index')}" if seen.number("count") > 1 else "the request"
    return Words(
        "bad-argument",
        f"{which} that rank {seen.rank} gives to {call(seen)} was never started, or has already "
        "been completed",
        "Give each call that starts a message a request of its own, and wait once for each. Set "
        "any that are left over to MPI_REQUEST_NULL.",
    )


def _wrong_thread(seen: Observation, _: Trace) -> Words:
    return Words(
        "wrong-thread",
        f"on rank {seen.rank}, {call(seen)} is not called by the thread that started MPI",
        "Leave MPI to the main thread, or ask MPI_Init_thread for MPI_THREAD_SERIALIZED.",
    )


EXPLAINERS = {
    "wrong-thread": _wrong_thread,
    "negative-colour": _colour,
    "bad-subarray": _subarray,
    "rank-twice": _rank_twice,
    "logical-on-reals": _logical,
    "bad-assertion": _assertion,
    "hasty-send": _hasty,
    "unknown-request": _unknown_request,
    "freed-handle": _freed_handle,
    "error-returned": _returned,
}
