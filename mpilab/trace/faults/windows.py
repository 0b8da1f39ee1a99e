"""One-sided calls outside their epochs, outside their windows, or at the same time."""

from mpilab.trace.faults.kinds import Words
from mpilab.trace.faults.phrases import call, other, size
from mpilab.trace.model import Observation, Trace

_CLOSERS = {
    "MPI_Win_lock": "MPI_Win_unlock",
    "MPI_Win_lock_all": "MPI_Win_unlock_all",
    "MPI_Win_start": "MPI_Win_complete",
    "MPI_Win_post": "MPI_Win_wait",
}
_DEEDS = {"load": "reads", "store": "writes", "get": "reads", "put": "writes"}


def _no_epoch(seen: Observation, _: Trace) -> Words:
    return Words(
        "epoch",
        f"rank {seen.rank} calls {call(seen)} while no epoch is open for rank "
        f"{seen.number('target')}",
        "An epoch is the time in which a window may be accessed: between two calls of "
        "MPI_Win_fence, the first without MPI_MODE_NOSUCCEED, or between MPI_Win_lock and "
        "MPI_Win_unlock of that rank.",
    )


def _not_open(seen: Observation, _: Trace) -> Words:
    opener = seen.text("opener")
    summary = f"rank {seen.rank} calls {call(seen)}, but has no such epoch open"
    return Words(
        "epoch", summary, f"Call {opener} first, on the same window and for the same rank."
    )


def _still_open(seen: Observation, _: Trace) -> Words:
    summary = f"rank {seen.rank} calls {call(seen)} while the epoch of {other(seen)} is still open"
    return Words("epoch", summary, f"Close it first, with {_CLOSERS.get(seen.text('other'))}.")


def _unfinished(seen: Observation, _: Trace) -> Words:
    summary = f"rank {seen.rank} calls {call(seen)}, but no fence has completed {other(seen)}"
    return Words("epoch", summary, "Let every rank call MPI_Win_fence again after the accesses.")


def _false_assertion(seen: Observation, _: Trace) -> Words:
    summary = (
        f"rank {seen.rank} promises with MPI_MODE_NOPRECEDE that {call(seen)} completes nothing, "
        f"but {other(seen)} comes before it"
    )
    return Words("epoch", summary, "Pass 0 as the assertion.")


def _broken_promise(seen: Observation, _: Trace) -> Words:
    summary = (
        f"rank {seen.other_rank} promises with MPI_MODE_NOPUT in {other(seen)} that nobody will "
        f"change its window, but rank {seen.rank} does so in {call(seen)}"
    )
    return Words("epoch", summary, "Pass 0 as the assertion.")


def _range(seen: Observation, _: Trace) -> Words:
    return Words(
        "window-range",
        f"{call(seen)} on rank {seen.rank} reaches bytes {seen.number('begin'):,} to "
        f"{seen.number('end') - 1:,} of the window of rank {seen.other_rank}, but {other(seen)} "
        f"gave that only {size(seen, 'size')}",
        f"A window's size is in bytes. The displacement, here {seen.number('displacement'):,}, "
        f"counts units of {size(seen, 'unit')}.",
    )


def _conflict(seen: Observation, _: Trace) -> Words:
    def deed(effect: str, with_call: str, at: str) -> str:
        how = at if effect in ("load", "store") else f" in {with_call}"
        return f"{_DEEDS.get(effect, 'updates')}{how}"

    advice = "Put a fence between the two, take an exclusive lock for each, or use MPI_Accumulate."
    if seen.text("effect") == seen.text("other_effect") == "accumulate":
        advice = "Updates may overlap only if they use the same operator."
    elif seen.rank == seen.other_rank:
        advice = "Complete the first with a fence, a flush or an unlock before you make the second."
    first = deed(seen.text("other_effect"), other(seen), seen.other_site.at)
    second = deed(seen.text("effect"), call(seen), seen.site.at)
    return Words(
        "window-conflict",
        f"byte {seen.number('offset'):,} of the window of rank {seen.number('target')} is used "
        f"twice in no fixed order: rank {seen.other_rank} {first}, and rank {seen.rank} {second}",
        f"The result is undefined. {advice}",
    )


EXPLAINERS = {
    "no-epoch": _no_epoch,
    "epoch-not-open": _not_open,
    "epoch-still-open": _still_open,
    "access-unfinished": _unfinished,
    "false-assertion": _false_assertion,
    "broken-promise": _broken_promise,
    "window-range": _range,
    "window-conflict": _conflict,
}
