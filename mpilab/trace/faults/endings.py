"""How ranks ended that did not simply finalize and return 0."""

import re
import signal
from collections.abc import Iterator, Sequence

from mpilab.basics.process import Result
from mpilab.trace.faults.arguments import explain_failure
from mpilab.trace.faults.kinds import Finding, Line, finding, grouped
from mpilab.trace.model import Rank, Trace
from mpilab.trace.waits import FEW_RANKS, describe_waits
from mpilab.trace.wording import name_ranks

_OUTSIDE = {"before": "before MPI_Init", "after": "after MPI_Finalize"}
_INSIDE = "Call MPI_Init before any other MPI call, and MPI_Finalize after the last, each once."
_USES_ADDRESSES = re.compile(
    r"(?i)MPI_(Comm_(rank|size)|.?send|recv|bcast|(all)?(reduce|gather)|scatter|alltoall)"
)
_ADDRESSES = (
    "Check the addresses that this call gets. A single variable needs & in front of it, and an "
    "array or a vector must have room for all the items."
)


def _signal_name(number: int) -> str:
    try:
        return f"signal {number} ({signal.Signals(number).name})"
    except ValueError:
        return f"signal {number}"


def _last_call(rank: Rank) -> str:
    if rank.call and rank.call_site:
        return f" in {rank.call}{rank.call_site.at}"
    if not rank.events or rank.truncated:
        return ""
    event = rank.events[-1]
    return f" {'in' if rank.in_call else 'after'} {event.call}{event.site.at}"


def _last_line(rank: Rank) -> Line:
    if rank.call and rank.call_site:
        return Line(rank.number, rank.call, rank.call_site)
    if rank.ending == "crashed" or not rank.events:
        return Line(rank.number, "", rank.crash_site)
    return Line(rank.number, rank.events[-1].call, rank.events[-1].site)


def _own_ending(rank: Rank) -> tuple[str, str] | None:
    """The kind of finding, and what the rank did."""
    at = rank.call_site.at if rank.call_site else ""
    has_died = rank.ending in ("crashed", "failed", "exited") or rank.code != 0
    if rank.call and rank.phase in _OUTSIDE and has_died and rank.ending != "aborted":
        return "outside-init", f"called {rank.call}{at} {_OUTSIDE[rank.phase]}"
    if rank.call.startswith("MPI_Init") and has_died and rank.events and not rank.in_call:
        return "outside-init", f"called {rank.call} a second time{at}"
    if rank.ending == "crashed":
        where = _last_call(rank) if rank.call else rank.crash_site.at or _last_call(rank)
        return "crash", f"crashed with {_signal_name(rank.signal)}{where}"
    if rank.ending == "failed":
        return "mpi-error", f"met the MPI error '{rank.error}'{_last_call(rank)}"
    if rank.ending == "aborted":
        return "abort", f"called MPI_Abort with code {rank.code}{at}"
    if rank.call and (rank.ending == "exited" or (rank.ending == "finalized" and rank.code != 0)):
        return "mpi-error", f"met an error that MPI could not recover from{_last_call(rank)}"
    if rank.ending == "exited":
        return "not-finalized", f"exited with status {rank.code} and never called MPI_Finalize"
    if rank.ending == "finalized" and rank.code != 0:
        return "exit-status", f"exited with status {rank.code}"
    return None


def _fell_over_an_address(rank: Rank) -> bool:
    """In a call that uses its addresses at once, from a language in which a user writes them."""
    is_in_c = bool(rank.call_site and re.search(r"\.(c|cc|cpp|cxx)$", rank.call_site.file))
    return rank.signal == signal.SIGSEGV and is_in_c and bool(_USES_ADDRESSES.match(rank.call))


def _not_cut_off(ranks: Sequence[Rank]) -> Sequence[Rank]:
    """MPI_Finalize talks to the launcher, so it can fail once another rank has ended the job."""
    if not any(rank.ending in ("crashed", "failed", "aborted") for rank in ranks):
        return ranks
    return [
        rank
        for rank in ranks
        if (rank.call, rank.phase) != ("MPI_Finalize", "during")
        or rank.ending not in ("exited", "finalized")
    ]


def find(trace: Trace, result: Result) -> Iterator[Finding]:
    ranks_to_judge = _not_cut_off(trace.ranks)
    endings = [(rank.number, ending) for rank in ranks_to_judge if (ending := _own_ending(rank))]
    for same in grouped(endings, lambda pair: pair[1]):
        ranks = [number for number, _ in same]
        kind, deed = same[0][1]
        first = trace.ranks[ranks[0]]
        details, advice = ([], _INSIDE) if kind == "outside-init" else explain_failure(first, trace)
        advice = advice or _ADDRESSES * (kind == "crash" and _fell_over_an_address(first))
        summary = f"{name_ranks(ranks)} {deed}"
        lines = [] if kind == "exit-status" else [_last_line(first)]
        yield finding(kind, summary, ranks, details, advice=advice, lines=lines)

    killed = [rank for rank in trace.ranks if rank.ending == "killed"]
    if result.stopped and not trace.deadlocked:
        yield _stopped(trace, result, killed)
    elif result.stopped or endings:
        return  # which is why the other ranks were killed
    elif killed:
        yield _killed(killed, result.status)
    elif result.status != 0:
        yield finding("exit-status", f"the job ended with status {result.status}", ())


def _stopped(trace: Trace, result: Result, running: Sequence[Rank]) -> Finding:
    reasons = {"time": "ran out of time", "output": "wrote too much", "watch": "was interrupted"}
    numbers = {rank.number for rank in running}
    waits = [wait for wait in trace.waits if wait.event.rank in numbers]
    waiting = {wait.event.rank for wait in waits}
    busy = [
        f"{name_ranks(r.number for r in same)} {'were' if same[1:] else 'was'} running"
        + _last_call(same[0])
        for alike in grouped((r for r in running if r.number not in waiting), _last_call)
        for same in ([alike] if len(running) > FEW_RANKS else [[each] for each in alike])
    ]
    return finding(
        "stopped",
        f"the job {reasons[result.stopped or 'watch']} after {result.seconds:.1f} s",
        numbers,
        [*busy, *describe_waits(waits, len(trace.ranks))],
        lines=map(_last_line, running),
    )


def _killed(killed: Sequence[Rank], status: int) -> Finding:
    """The launcher kills the rest when one rank dies, so suspect those that were not waiting."""
    suspects = [rank for rank in killed if not rank.in_call] or killed
    numbers = [rank.number for rank in suspects]
    who = ("one of " if len(numbers) > 1 else "") + name_ranks(numbers)
    where = _last_call(suspects[0]) if len(suspects) == 1 else ""
    # MPICH's launcher exits with the signal's number, and Open MPI's with 128 more.
    if (number := abs(status) % 128) in (signal.SIGKILL, signal.SIGPIPE, signal.SIGTERM):
        return finding("crash", f"{who} was killed by {_signal_name(number)}{where}", numbers)
    return finding("not-finalized", f"{who} ended{where} and never called MPI_Finalize", numbers)
