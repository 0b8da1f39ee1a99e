"""What the trace is missing, and why."""

from collections.abc import Iterator

from mpilab.trace.faults.kinds import MOST_DETAILS, Finding, Line, finding, grouped
from mpilab.trace.model import Trace
from mpilab.trace.wording import name_ranks

_DEATHS = ("crashed", "failed", "aborted", "exited")


def find(trace: Trace) -> Iterator[Finding]:
    unchecked = "hangs and lost messages were not checked"
    # When one rank dies, the launcher ends those that are still in MPI_Init.
    is_cut_short = any(rank.ending in _DEATHS for rank in trace.ranks)
    ranks = [rank.number for rank in trace.ranks if rank.ending == "untraced"]
    if ranks and not is_cut_short:
        why = "it must get through MPI_Init, and be linked dynamically to the MPI that mpilab uses"
        summary = f"not traced: the tracer could not enter the program on {name_ranks(ranks)}"
        yield finding("not-traced", summary, ranks, [why])
    for kind, flag, summary in (
        ("log-full", "truncated", "the log reached its size limit on {}; later calls are missing"),
        ("log-damaged", "damaged", "the log is damaged on {}; later calls are missing"),
        (
            "threads",
            "other_threads",
            "with MPI_THREAD_MULTIPLE on {}, only the main thread is traced",
        ),
    ):
        if ranks := [rank.number for rank in trace.ranks if getattr(rank, flag)]:
            yield finding(kind, summary.format(name_ranks(ranks)), ranks, [unchecked])
    spots = [(name, site, rank.number) for rank in trace.ranks for name, site in rank.blind_spots]
    for same in grouped(spots, lambda spot: spot[0])[:MOST_DETAILS]:
        name, site, _ = same[0]
        ranks = [number for _, _, number in same]
        if name.startswith("PMPI_"):
            summary = f"the program imports {name}, which bypasses the tracer"
            yield finding("pmpi-import", summary, ranks, [unchecked])
        else:
            summary = f"the tracer does not understand {name}{site.at}, on {name_ranks(ranks)}"
            blind = "calls on the communicator or request that it makes were not checked"
            lines = [Line(ranks[0], name, site)]
            yield finding("unsupported-call", summary, ranks, [blind], lines=lines)
